/* A checked copy of a weir_fetch: how libcurl is told of it, and how its failures are worded. */
#pragma once

#include "fetch/engine.h"

typedef struct weir_fetch_recipe {
    weir_flux flux; /* its source is the body, if that is a stream */
    weir_http_client *client;
    char *url, *method;
    struct curl_slist *headers;
    weir_buffer content;
    void (*on_response)(void *context, const weir_fetched *response);
    void *context;
} weir_fetch_recipe;

extern const weir_operator weir_fetch_operator;

/* Its `release` hook. */
void weir_fetch_release(weir_flux *flux);

/* A handle with all but its callbacks set. The caller frees it, and then `*headers`. */
CURL *weir_fetch_prepare(const weir_fetch_recipe *recipe, const weir_context *context,
                         struct curl_slist **headers);

/* Whether `url` is on another host, and the request has a header that may be a secret. */
bool weir_fetch_would_leak_to(const weir_fetch_recipe *recipe, const char *url);

/* An error that names the URL, less its password and query. */
weir_error *weir_fetch_error(const weir_fetch_recipe *recipe, weir_code code, const char *cause);
weir_code weir_code_of_curl(CURLcode result);
weir_code weir_code_of_status(int status);

/* Whether the request may be sent twice: its method allows that, and its body is not a stream. */
bool weir_fetch_is_idempotent(const weir_fetch_recipe *recipe);

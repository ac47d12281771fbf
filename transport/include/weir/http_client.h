/* An HTTP/1.1 client. Link weir::http_client, which brings in libcurl.
 *
 * It reuses connections, verifies certificates and names, and reads a body only as fast as it is
 * consumed. Any thread may share a client: a request from another loop crosses to the client's. */
#pragma once

#include <weir/flux.h>

WEIR_BEGIN

typedef struct weir_http_client weir_http_client;

/* Zero means the default, given in brackets. */
typedef struct weir_http_client_options {
    weir_time connect_timeout; /* [10 s] */
    weir_time idle_timeout;    /* how long a server may keep a request waiting at a time [30 s] */
    size_t most_requests;      /* in progress; more are WEIR_RESOURCE_EXHAUSTED [16,384] */
    const char *authority;     /* a PEM file of whom to trust [the system's roots] */
} weir_http_client_options;

/* With a `scope`, call this on its loop: the client lives there, and is freed when the scope is
 * released. With NULL, it lives on weir_loop_shared(), and the caller frees it, from any thread.
 * `options`, which may be NULL, is copied. */
weir_http_client *weir_http_client_new(weir_scope *scope, const weir_http_client_options *options);

/* Only for a client with no scope. Requests in progress finish; later ones are unavailable. */
void weir_http_client_free(weir_http_client *client);

/* The head of a response. It, and its text, are valid during `on_response`. */
typedef struct weir_fetched weir_fetched;

int weir_fetched_status(const weir_fetched *response);
const char *weir_fetched_header(const weir_fetched *response, const char *name); /* or NULL */

typedef struct weir_fetch {
    const char *url;            /* http:// or https://; see weir_url_escape() */
    const char *method;         /* [GET, or POST if there is a body] */
    const char *const *headers; /* name, value, name, value, NULL; see WEIR_FETCH_HEADERS */

    /* The body: all at once, or as a stream of bytes or strings, which is sent in chunks. */
    weir_bytes content;
    weir_flux *stream;

    /* Runs on the client's loop before the first item, and may call weir_fail(). Without it, a
     * status outside 200..299 is an error, with the nearest code. */
    void (*on_response)(void *context, const weir_fetched *response);
    void *context;
} weir_fetch;

#define WEIR_FETCH_HEADERS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The response's body, as bytes in pieces of up to about 256 KiB. Each subscription makes the
 * request again. `request` is copied, and its `stream` consumed. Any thread.
 *
 * A request with no body follows up to 10 redirects, never from https to http. A method or header
 * that could split the request is WEIR_INVALID_ARGUMENT, a refused certificate is
 * WEIR_UNAUTHENTICATED, and a failed or cut connection is WEIR_UNAVAILABLE. */
weir_flux *weir_http_fetch(weir_http_client *client, const weir_fetch *request);
weir_flux *weir_http_get(weir_http_client *client, const char *url);

/* `text` made safe for one path segment or query value. It lasts as long as `scope`. */
const char *weir_url_escape(weir_scope *scope, const char *text);

WEIR_END

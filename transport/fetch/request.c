#include "fetch/request.h"

#include "core/trace.h"
#include "http/syntax.h"

#include <weir/operators.h>
#include <weir/threads.h>

enum {
    MOST_REDIRECTS = 10
};

/* ---- Checking and copying ---- */

static weir_error *check(const weir_fetch *request)
{
    if (!request->url)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "an HTTP request needs a URL");
    if (request->method && !weir_http_is_token(request->method))
        return weir_error_new(WEIR_INVALID_ARGUMENT, "\"%s\" is no HTTP method", request->method);
    if (request->stream && request->content.size)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "give `content` or `stream`, not both");
    for (const char *const *pair = request->headers; pair && *pair; pair += 2) {
        if (!weir_http_is_token(pair[0]))
            return weir_error_new(WEIR_INVALID_ARGUMENT, "\"%s\" is no header's name", pair[0]);
        if (!pair[1] || !weir_http_is_value(pair[1]))
            return weir_error_new(WEIR_INVALID_ARGUMENT, "the header %s has %s", pair[0],
                                  pair[1] ? "a line break or another control character"
                                          : "no value");
    }
    return NULL;
}

/* To libcurl, "Name:" removes a header, and "Name;" sends it empty. */
static struct curl_slist *add_header(struct curl_slist *list, const char *name, const char *value)
{
    char *line = weir_format("%s%s%s", name, value[strspn(value, " \t")] ? ": " : ";", value);
    list = curl_slist_append(list, line);
    weir_free(line);
    return list;
}

weir_flux *weir_http_fetch(weir_http_client *client, const weir_fetch *request)
{
    weir_error *error = check(request);
    if (error) {
        weir_flux_unref(request->stream);
        return weir_flux_error_with(error);
    }
    weir_fetch_recipe *self = weir_recipe_new(&weir_fetch_operator, sizeof *self, request->stream);
    bool has_body = request->stream || request->content.size;

    weir_references_add(&client->references);
    self->client = client;
    self->url = weir_strdup(request->url);
    self->method = weir_strdup(request->method ? request->method : has_body ? "POST" : "GET");
    for (const char *const *pair = request->headers; pair && *pair; pair += 2)
        self->headers = add_header(self->headers, pair[0], pair[1]);
    if (request->content.size)
        weir_buffer_append(&self->content, request->content.data, request->content.size);
    self->on_response = request->on_response;
    self->context = request->context;
    return weir_flux_subscribe_on(&self->flux, client->loop);
}

weir_flux *weir_http_get(weir_http_client *client, const char *url)
{
    return weir_http_fetch(client, &(weir_fetch){.url = url});
}

void weir_fetch_release(weir_flux *flux)
{
    weir_fetch_recipe *self = (weir_fetch_recipe *)flux;
    weir_buffer_free(&self->content);
    curl_slist_free_all(self->headers);
    weir_free(self->method);
    weir_free(self->url);
    weir_http_client_unref(self->client);
}

const char *weir_url_escape(weir_scope *scope, const char *text)
{
    char *escaped = curl_easy_escape(NULL, text, 0);
    const char *copy = weir_scope_format(scope, "%s", escaped);
    curl_free(escaped);
    if (strcmp(copy, ".") == 0 || strcmp(copy, "..") == 0) /* would move along the path */
        return copy[1] ? "%2E%2E" : "%2E";
    return copy;
}

/* ---- Telling libcurl ---- */

static struct curl_slist *all_headers(const weir_fetch_recipe *recipe, const weir_context *context)
{
    struct curl_slist *list = curl_slist_append(NULL, "Expect:");
    char traceparent[WEIR_TRACEPARENT_SIZE + 1] = "";
    bool has_type = false;

    for (const struct curl_slist *header = recipe->headers; header; header = header->next) {
        list = curl_slist_append(list, header->data);
        has_type |= strncasecmp(header->data, "Content-Type:", strlen("Content-Type:")) == 0;
    }
    if (!has_type) /* or libcurl would call any body a form */
        list = curl_slist_append(list, "Content-Type:");
    if (weir_traceparent_write(&context->trace, traceparent))
        list = add_header(list, "traceparent", traceparent);
    return list;
}

static void set_method_and_body(CURL *easy, const weir_fetch_recipe *recipe)
{
    bool is_head = strcmp(recipe->method, "HEAD") == 0;

    if (recipe->flux.source) {
        curl_easy_setopt(easy, CURLOPT_UPLOAD, 1L);
    } else if (recipe->content.size || !(is_head || strcmp(recipe->method, "GET") == 0)) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)recipe->content.size);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS,
                         recipe->content.size ? (char *)recipe->content.data : "");
    } else {
        curl_easy_setopt(easy, CURLOPT_NOBODY, (long)is_head);
        curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L);
        curl_easy_setopt(easy, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
        return;
    }
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, recipe->method);
}

CURL *weir_fetch_prepare(const weir_fetch_recipe *recipe, const weir_context *context,
                         struct curl_slist **headers)
{
    const weir_http_client_options *options = &recipe->client->options;
    CURL *easy = curl_easy_init();

    *headers = all_headers(recipe, context);
    curl_easy_setopt(easy, CURLOPT_URL, recipe->url);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, *headers);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS,
                     (long)(options->connect_timeout / WEIR_MS(1)));
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); /* a cancel does not wait for DNS */
    /* A paused HTTP/2 stream is buffered, up to its whole window. */
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    if (options->authority) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, options->authority);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    }
    set_method_and_body(easy, recipe);
    return easy;
}

/* ---- Redirects ---- */

/* Where the host starts, after any scheme and password. */
static const char *host_in(const char *url)
{
    const char *scheme_end = strstr(url, "://");
    const char *host = scheme_end ? scheme_end + 3 : url;
    const char *at = memrchr(host, '@', strcspn(host, "/?#"));
    return at ? at + 1 : host;
}

/* libcurl itself keeps the last two from other hosts. */
static bool may_be_secret(const char *header)
{
    static const char *const harmless[] = {"Accept",
                                           "User-Agent:", "Range:", "Authorization:", "Cookie:"};
    for (size_t i = 0; i < WEIR_COUNT(harmless); i++)
        if (strncasecmp(header, harmless[i], strlen(harmless[i])) == 0)
            return false;
    return true;
}

bool weir_fetch_would_leak_to(const weir_fetch_recipe *recipe, const char *url)
{
    const char *first = host_in(recipe->url), *next = host_in(url);
    size_t length = strcspn(first, "/?#");
    if (length == strcspn(next, "/?#") && strncasecmp(first, next, length) == 0)
        return false;

    for (const struct curl_slist *header = recipe->headers; header; header = header->next)
        if (may_be_secret(header->data))
            return true;
    return false;
}

/* ---- Failures ---- */

bool weir_fetch_is_idempotent(const weir_fetch_recipe *recipe)
{
    static const char *const methods[] = {"GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE"};

    for (size_t i = 0; i < WEIR_COUNT(methods); i++)
        if (strcmp(recipe->method, methods[i]) == 0)
            return !recipe->flux.source;
    return false;
}

weir_error *weir_fetch_error(const weir_fetch_recipe *recipe, weir_code code, const char *cause)
{
    const char *host = host_in(recipe->url);
    return weir_error_new(code, "%s %.*s: %s", recipe->method, (int)strcspn(host, "?#"), host,
                          cause);
}

weir_code weir_code_of_curl(CURLcode result)
{
    switch (result) {
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_SSL_CACERT_BADFILE:
        return WEIR_INVALID_ARGUMENT;
    case CURLE_PEER_FAILED_VERIFICATION:
        return WEIR_UNAUTHENTICATED;
    case CURLE_OPERATION_TIMEDOUT:
        return WEIR_DEADLINE_EXCEEDED;
    case CURLE_TOO_MANY_REDIRECTS:
        return WEIR_FAILED_PRECONDITION;
    default:
        return WEIR_UNAVAILABLE;
    }
}

weir_code weir_code_of_status(int status)
{
    static const struct {
        int status;
        weir_code code;
    } codes[] = {
        {400, WEIR_INVALID_ARGUMENT},   {401, WEIR_UNAUTHENTICATED},
        {403, WEIR_PERMISSION_DENIED},  {404, WEIR_NOT_FOUND},
        {408, WEIR_DEADLINE_EXCEEDED},  {409, WEIR_ABORTED},
        {410, WEIR_NOT_FOUND},          {412, WEIR_FAILED_PRECONDITION},
        {413, WEIR_RESOURCE_EXHAUSTED}, {429, WEIR_RESOURCE_EXHAUSTED},
        {500, WEIR_INTERNAL},           {501, WEIR_UNIMPLEMENTED},
        {502, WEIR_UNAVAILABLE},        {503, WEIR_UNAVAILABLE},
        {504, WEIR_DEADLINE_EXCEEDED},
    };
    for (size_t i = 0; i < WEIR_COUNT(codes); i++)
        if (codes[i].status == status)
            return codes[i].code;
    return WEIR_UNKNOWN;
}

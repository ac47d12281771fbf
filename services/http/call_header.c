#include "http/exchange.h"
#include "http/site.h"

#include <ctype.h>

#define BEARER "Bearer "
#define LONGEST_TIMEOUT_MS INT64_C(9999999999) /* Connect's ten digits */

static weir_span span_of(const char *text)
{
    return (weir_span){text, text ? strlen(text) : 0};
}

/* Metadata passes down a chain of services, so credentials and HTTP's own affairs stay out. */
static bool is_metadata(const char *name)
{
    static const char *const prefixes[] = {"content-", "accept", "connect-",
                                           "sec-",     "proxy-", "if-"};
    static const char *const names[] = {
        "host",          "user-agent",    "connection",
        "authorization", "traceparent",   "transfer-encoding",
        "cookie",        "origin",        "referer",
        "expect",        "keep-alive",    "te",
        "upgrade",       "trailer",       "pragma",
        "priority",      "cache-control", "http2-settings",
    };
    int first = tolower((unsigned char)name[0]);

    for (size_t i = 0; i < WEIR_COUNT(prefixes); i++) {
        if (first == prefixes[i][0] && strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return false;
    }
    for (size_t i = 0; i < WEIR_COUNT(names); i++) {
        if (first == names[i][0] && strcasecmp(name, names[i]) == 0)
            return false;
    }
    return true;
}

static weir_span in_lower_case(weir_scope *scope, const char *name)
{
    size_t size = strlen(name);
    char *copy = weir_scope_alloc(scope, size);

    for (size_t i = 0; i < size; i++)
        copy[i] = (char)tolower((unsigned char)name[i]);
    return (weir_span){copy, size};
}

static weir_error *read_metadata(weir_http_exchange *exchange, weir_call_header *header)
{
    weir_http_fields fields = exchange->fields;
    weir_call_entry *entries = NULL;

    for (size_t i = 0; i < fields.count; i++) {
        if (!is_metadata(fields.each[i].name))
            continue;
        if (header->metadata_count == WEIR_CALL_METADATA_MAX)
            return weir_http_error(exchange, 431, WEIR_RESOURCE_EXHAUSTED,
                                   "a call may have %d headers of metadata",
                                   WEIR_CALL_METADATA_MAX);
        if (!entries)
            entries = weir_scope_alloc(&exchange->scope, (fields.count - i) * sizeof *entries);
        entries[header->metadata_count++] = (weir_call_entry){
            in_lower_case(&exchange->scope, fields.each[i].name), span_of(fields.each[i].value)};
    }
    header->metadata = entries;
    return NULL;
}

static weir_error *read_timeout(const weir_http_exchange *exchange, weir_call_header *header)
{
    const char *text = weir_http_get_header(exchange, "Connect-Timeout-Ms");
    int64_t milliseconds = text ? weir_http_read_number(text) : 0;

    if (text && (milliseconds <= 0 || milliseconds > LONGEST_TIMEOUT_MS))
        return weir_error_new(WEIR_INVALID_ARGUMENT,
                              "Connect-Timeout-Ms is a number above 0, of up to 10 digits");
    header->timeout = WEIR_MS(milliseconds);
    return NULL;
}

static bool is_json(const char *type)
{
    static const char *const types[] = {
        "application/json",
        "application/x-ndjson",
        "application/ndjson",
        "application/jsonl",
        "application/x-www-form-urlencoded", /* which is what `curl -d` says of anything */
    };
    for (size_t i = 0; type && i < WEIR_COUNT(types); i++) {
        if (weir_http_list_has(type, types[i]))
            return true;
    }
    return !type;
}

static weir_error *read_encoding(weir_http_exchange *exchange, weir_shape shape,
                                 weir_call_header *header)
{
    const char *type = weir_http_get_header(exchange, "Content-Type");
    const char *compression = weir_http_get_header(exchange, "Content-Encoding");
    bool streams = weir_shape_streams_requests(shape) || weir_shape_streams_replies(shape);

    if (compression && strcasecmp(compression, "identity") != 0)
        return weir_error_new(WEIR_UNIMPLEMENTED, "the only Content-Encoding is identity");
    if (is_json(type) || shape == WEIR_BIDI_STREAM)
        return NULL;
    header->encoding = WEIR_PROTOBUF;
    if (!streams && weir_http_list_has(type, "application/proto"))
        return NULL;
    return weir_http_error(exchange, 415, WEIR_INVALID_ARGUMENT,
                           "this method takes application/json%s, not %.100s",
                           streams ? "" : " or application/proto", type);
}

weir_error *weir_http_read_call_header(weir_http_exchange *exchange, const weir_method *method,
                                       weir_call_header *header)
{
    const char *authorization = weir_http_get_header(exchange, "Authorization");
    weir_error *error = NULL;

    *header = (weir_call_header){
        .method = span_of(exchange->path + 1),
        .encoding = WEIR_JSON,
        .traceparent = span_of(weir_http_get_header(exchange, "traceparent")),
    };
    if (authorization && strncasecmp(authorization, BEARER, strlen(BEARER)) == 0) {
        const char *token = authorization + strlen(BEARER);
        header->token = span_of(token + strspn(token, " "));
    }
    if (method && !(error = read_encoding(exchange, method->shape, header)) &&
        !(error = read_timeout(exchange, header)))
        error = read_metadata(exchange, header);
    return error;
}

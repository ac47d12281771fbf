#include "http/router.h"

#include "http/exchange.h"

#include <weir/mono.h>

#define REST "...}"

static bool is_route(const weir_http_route *routes, size_t index)
{
    return index < WEIR_HTTP_ROUTES_MAX && routes[index].pattern;
}

static const char *path_of(const char *pattern)
{
    return pattern + strcspn(pattern, "/");
}

static size_t method_size(const char *pattern)
{
    return strcspn(pattern, " /");
}

/* A segment starts after a slash. */
static size_t segment_size(const char *segment)
{
    return strcspn(segment, "/");
}

static bool takes_rest(const char *segment, size_t size)
{
    return size > strlen(REST) && strncmp(segment + size - strlen(REST), REST, strlen(REST)) == 0;
}

/* ---- Checking ---- */

static const char *check_segment(const char *segment, size_t size)
{
    size_t plain = strcspn(segment, "{}/");

    if (plain == size)
        return memchr(segment, '?', size) ? "a query is no part of a pattern" : NULL;
    if (plain > 0 || segment[0] != '{' || size < 3 || strcspn(segment + 1, "{}") != size - 2 ||
        segment[size - 1] != '}')
        return "a parameter is a whole segment, as in /users/{id}";
    return takes_rest(segment, size) && segment[size] ? "only the last segment can take the rest"
                                                      : NULL;
}

static const char *check_route(const weir_http_route *route)
{
    const char *pattern = route->pattern, *path = path_of(pattern);
    size_t capitals = strspn(pattern, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-");
    const char *fault = route->handler ? NULL : "it has no handler";

    if (!*path || path != pattern + capitals + (capitals > 0) ||
        (capitals > 0 && pattern[capitals] != ' '))
        return "write \"GET /path\" or \"/path\"";
    for (; *path && !fault; path += 1 + segment_size(path + 1))
        fault = check_segment(path + 1, segment_size(path + 1));
    return fault;
}

weir_error *weir_http_routes_check(const weir_http_route *routes)
{
    for (size_t i = 0; is_route(routes, i); i++) {
        const char *fault = check_route(&routes[i]);
        if (fault)
            return weir_error_new(WEIR_INVALID_ARGUMENT, "bad route \"%s\": %s", routes[i].pattern,
                                  fault);
    }
    return NULL;
}

/* ---- Matching ---- */

/* Returns how many parameters it has, or -1. They go to `found`, unless that is NULL. */
static int match_path(const char *pattern, const char *path, weir_scope *scope,
                      weir_http_field *found)
{
    int count = 0;

    while (*pattern && *path) {
        size_t wanted = segment_size(++pattern), given = segment_size(++path);
        bool is_parameter = pattern[0] == '{';
        bool is_rest = is_parameter && takes_rest(pattern, wanted);

        if (is_rest)
            given = strlen(path);
        if (is_parameter ? given == 0 && !is_rest
                         : !weir_http_decodes_to(path, given, pattern, wanted))
            return -1;
        if (is_parameter && found)
            found[count] = (weir_http_field){
                weir_http_decode(scope, pattern + 1, wanted - 1 - (is_rest ? strlen(REST) : 1),
                                 false),
                weir_http_decode(scope, path, given, false)};
        count += is_parameter;
        pattern += wanted;
        path += given;
    }
    return *pattern || *path ? -1 : count;
}

static bool match_method(const char *pattern, const char *method)
{
    size_t size = method_size(pattern);

    return size == 0 || (strncmp(pattern, method, size) == 0 && !method[size]) ||
           (strncmp(pattern, "GET ", 4) == 0 && strcmp(method, "HEAD") == 0);
}

static void read_parameters(weir_http_exchange *exchange, const char *pattern, size_t count)
{
    weir_http_field *each = weir_scope_alloc(&exchange->scope, count * sizeof *each);

    match_path(pattern, exchange->path, &exchange->scope, each);
    exchange->parameters = (weir_http_fields){each, count};
}

bool weir_http_routes_run(const weir_http_route *routes, void *context,
                          weir_http_exchange *exchange, weir_mono **response)
{
    const char *allowed = NULL;

    for (size_t i = 0; is_route(routes, i); i++) {
        const char *pattern = routes[i].pattern;
        int count = match_path(path_of(pattern), exchange->path, NULL, NULL);

        if (count < 0)
            continue;
        if (match_method(pattern, exchange->method)) {
            if (count > 0)
                read_parameters(exchange, path_of(pattern), (size_t)count);
            *response = routes[i].handler(context, exchange);
            return true;
        }
        allowed = weir_scope_format(&exchange->scope, "%s%s%.*s", allowed ? allowed : "",
                                    allowed ? ", " : "", (int)method_size(pattern), pattern);
    }
    if (allowed)
        *response = weir_http_refuse_method(exchange, allowed);
    return allowed != NULL;
}

weir_mono *weir_http_refuse_path(weir_http_exchange *exchange)
{
    return weir_mono_error_with(
        weir_error_new(WEIR_NOT_FOUND, "there is nothing at %.200s", exchange->path));
}

weir_mono *weir_http_refuse_method(weir_http_exchange *exchange, const char *allowed)
{
    exchange->special.field = (weir_http_field){"Allow", allowed};
    return weir_mono_error_with(weir_http_error(exchange, 405, WEIR_UNIMPLEMENTED,
                                                "%.200s takes %s, not %.20s", exchange->path,
                                                allowed, exchange->method));
}

#include "http/origin.h"

#include <arpa/inet.h>
#include <string.h>

typedef struct span {
    const char *text;
    size_t size;
} span;

static span whole(const char *text)
{
    return (span){text, strlen(text)};
}

static bool same(span left, span right)
{
    return left.size == right.size && strncasecmp(left.text, right.text, left.size) == 0;
}

/* What follows "://" in an origin; empty if it has none, as "null" has not. */
static span authority_of(span origin)
{
    const char *mark = memmem(origin.text, origin.size, "://", 3);
    return mark ? (span){mark + 3, origin.size - (size_t)(mark + 3 - origin.text)} : whole("");
}

/* Without its port or brackets. */
static span host_of(span authority)
{
    size_t opening = authority.size > 0 && authority.text[0] == '[';
    const char *start = authority.text + opening;
    const char *end = memchr(start, opening ? ']' : ':', authority.size - opening);

    return end ? (span){start, (size_t)(end - start)} : authority;
}

/* Takes the next of a list with commas. False at its end. */
static bool take_origin(const char **list, span *origin)
{
    if (!*list)
        return false;
    *list += strspn(*list, ", ");
    *origin = (span){*list, strcspn(*list, ", ")};
    *list += origin->size;
    if (origin->size > 0 && origin->text[origin->size - 1] == '/')
        origin->size--;
    return origin->size > 0;
}

static bool is_loopback(span host)
{
    span suffix = whole(".localhost");
    char number[INET_ADDRSTRLEN] = "";
    struct in_addr address;

    if (host.size < sizeof number)
        memcpy(number, host.text, host.size);
    if (inet_pton(AF_INET, number, &address) == 1)
        return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
    return same(host, whole("localhost")) || same(host, whole("::1")) ||
           (host.size > suffix.size &&
            same((span){host.text + host.size - suffix.size, suffix.size}, suffix));
}

static bool listens_on_loopback(const weir_url *url)
{
    return !(url->plaintext || weir_url_is_secure(url)) || is_loopback(whole(url->host));
}

static bool is_our_host(const weir_url *url, span host)
{
    if (same(host, whole(url->host)) || is_loopback(host) ||
        (url->name && same(host, whole(url->name))))
        return true;
    const char *list = url->origins;
    for (span allowed; take_origin(&list, &allowed);) {
        if (host.size > 0 && same(host, host_of(authority_of(allowed))))
            return true;
    }
    return !listens_on_loopback(url);
}

static bool is_allowed_origin(const weir_url *url, span origin, const char *host)
{
    /* A plain listener may be behind a proxy that speaks TLS for it, but not the other way round.
     */
    bool downgrades = weir_url_is_secure(url) && strncasecmp(origin.text, "https:", 6) != 0;

    if (host && *host && !downgrades && same(authority_of(origin), whole(host)))
        return true;
    const char *list = url->origins;
    for (span allowed; take_origin(&list, &allowed);) {
        if (same(allowed, origin) || same(allowed, whole("*")))
            return true;
    }
    return false;
}

weir_error *weir_http_check_origin(const weir_url *url, weir_http_fields fields)
{
    const char *host = weir_http_fields_find(fields, "Host");
    const char *origin = weir_http_fields_find(fields, "Origin");

    if (host && !url->admin && !is_our_host(url, host_of(whole(host))))
        return weir_error_new(WEIR_PERMISSION_DENIED,
                              "this listener is on loopback, and is not %.200s; add ?name=NAME to "
                              "its address to let it answer to that",
                              host);
    if (origin && !is_allowed_origin(url, whole(origin), host))
        return weir_error_new(WEIR_PERMISSION_DENIED,
                              "the origin %.200s is not allowed; add it to ?origins= in the "
                              "listener's address",
                              origin);
    return NULL;
}

weir_error *weir_http_check_origins_setting(const weir_url *url)
{
    const char *list = url->origins;

    for (span origin; take_origin(&list, &origin);) {
        span authority = authority_of(origin);
        bool is_origin = authority.size > 0 && !memchr(authority.text, '/', authority.size) &&
                         !memchr(authority.text, '*', authority.size);
        if (!is_origin && !same(origin, whole("*")) && !same(origin, whole("null")))
            return weir_error_new(WEIR_INVALID_ARGUMENT,
                                  "\"%.*s\" is not an origin, such as https://example.com:8443",
                                  (int)origin.size, origin.text);
    }
    return NULL;
}

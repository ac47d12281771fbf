/* Where a host listens. Each URL scheme has a kind of listener, which passes what it accepts to
 * weir_host_assign(). */
#include "host/host.h"

#include "http/site.h"
#include "link/link.h"
#include "rsocket/responder.h"

#include <utlist.h>

typedef struct listener_kind {
    /* `*bound` is the real address, which lasts as long as the listener. */
    weir_error *(*open)(weir_host *host, const char *url, void **listener, const char **bound);
    void (*close)(void *listener);
} listener_kind;

struct weir_listening {
    struct weir_listening *next;
    const listener_kind *kind;
    void *listener;
    const char *bound;
    char url[];
};

/* ---- RSocket over a link ---- */

static void serve_link(weir_server *server, void *link)
{
    weir_responder_start(server, link);
}

static void link_accepted(void *host, weir_link *link)
{
    weir_host_assign(host, serve_link, link);
}

static weir_error *open_links(weir_host *host, const char *url, void **listener, const char **bound)
{
    weir_listener *opened;
    weir_error *error = weir_listen(host->scope.loop, url, link_accepted, host, &opened);
    if (error)
        return error;
    *listener = opened;
    *bound = weir_listener_url(opened);
    return NULL;
}

static void close_links(void *listener)
{
    weir_listener_free(listener);
}

static const listener_kind links = {open_links, close_links};

/* ---- HTTP ---- */

static void serve_http(weir_server *server, void *arrival)
{
    weir_http_site_serve(server, arrival);
}

static void http_arrived(void *host, weir_http_arrival *arrival)
{
    weir_host_assign(host, serve_http, arrival);
}

static weir_error *open_http(weir_host *host, const char *url, void **listener, const char **bound)
{
    weir_scope *opened = NULL;
    weir_error *error = weir_http_listen(&host->scope, url, http_arrived, host, &opened, bound);

    *listener = opened;
    return error;
}

static void close_http(void *listener)
{
    weir_stage_cancel(listener);
}

static const listener_kind http = {open_http, close_http};

/* ---- By scheme ---- */

static const listener_kind *const kinds[] = {
    [WEIR_SCHEME_IPC] = &links, [WEIR_SCHEME_SHM] = &links, [WEIR_SCHEME_TCP] = &links,
    [WEIR_SCHEME_TLS] = &links, [WEIR_SCHEME_HTTP] = &http, [WEIR_SCHEME_HTTPS] = &http,
    [WEIR_SCHEME_WS] = &links,  [WEIR_SCHEME_WSS] = &links,
};

static weir_error *open_address(weir_host *host, struct weir_listening *address)
{
    if (host->scope.stage.ended || host->failure) {
        return weir_error_new(WEIR_UNAVAILABLE, "cannot listen on %s: the service is stopping",
                              address->url);
    }
    weir_url *parsed;
    weir_error *error = weir_url_parse(address->url, &parsed);
    if (error)
        return error;
    parsed->plaintext = parsed->plaintext || (host->plaintext && parsed->host);
    char *url = weir_url_format(parsed);

    address->kind = kinds[parsed->scheme];
    error = address->kind->open(host, url, &address->listener, &address->bound);
    weir_free(url);
    weir_url_free(parsed);
    return error;
}

weir_error *weir_host_listen(weir_host *host, const char *url, const char **bound)
{
    struct weir_listening *address = weir_alloc(sizeof *address + strlen(url) + 1);
    stpcpy(address->url, url);

    weir_loop_enter(host->scope.loop);
    weir_error *error = open_address(host, address);
    if (error) {
        weir_free(address);
    } else {
        LL_APPEND(host->addresses, address);
        if (bound)
            *bound = address->bound;
    }
    weir_loop_leave(host->scope.loop);
    return error;
}

static void close_address(weir_host *host, struct weir_listening *address)
{
    LL_DELETE(host->addresses, address);
    address->kind->close(address->listener);
    weir_free(address);
}

void weir_host_unlisten(weir_host *host, const char *url)
{
    struct weir_listening *address = host->addresses;
    while (address && strcmp(url, address->url) != 0 && strcmp(url, address->bound) != 0)
        address = address->next;
    if (!address)
        return;

    weir_loop_enter(host->scope.loop);
    close_address(host, address);
    weir_loop_leave(host->scope.loop);
}

void weir_host_unlisten_all(weir_host *host)
{
    while (host->addresses)
        close_address(host, host->addresses);
}

#include "http/listener.h"

#include "http/library.h"
#include "http/origin.h"
#include "io/descriptor.h"
#include "net/accept.h"

#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MOST_UNSENT = 128 * 1024, /* in the kernel, so that a stalled reader is soon felt */
    QUIET_BEFORE_PROBES = 60, /* seconds; a peer that has vanished is then found out */
    BETWEEN_PROBES = 5,
};

struct listener {
    weir_scope scope;
    weir_http_arrived_fn *arrived;
    void *context;
    const char *url;
    weir_listener *secure;
};

void weir_http_arrival_free(weir_http_arrival *arrival)
{
    if (arrival->fd >= 0)
        close(arrival->fd);
    weir_link_free(arrival->link);
    weir_free(arrival->identity);
    weir_url_free(arrival->url);
    weir_free(arrival);
}

static void arrive(struct listener *self, int fd, weir_link *link, const char *peer)
{
    weir_http_arrival *arrival = weir_alloc(sizeof *arrival);
    const char *identity = link ? weir_link_get_peer(link)->identity : NULL;

    *arrival = (weir_http_arrival){
        .fd = fd, .link = link, .identity = identity ? weir_strdup(identity) : NULL};
    snprintf(arrival->peer.text, sizeof arrival->peer.text, "%s", peer);
    weir_error_unref(weir_url_parse(self->url, &arrival->url)); /* it has parsed before */
    self->arrived(self->context, arrival);
}

static void socket_accepted(weir_stage *stage, int fd, const weir_inet *peer)
{
    setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){MOST_UNSENT}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){QUIET_BEFORE_PROBES}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPINTVL, &(int){BETWEEN_PROBES}, sizeof(int));
    arrive((struct listener *)stage, fd, NULL, weir_inet_format(peer).text);
}

static void link_accepted(void *self, weir_link *link)
{
    arrive(self, -1, link, weir_link_get_peer(link)->address);
}

static void listener_stop(weir_stage *stage)
{
    weir_listener_free(((struct listener *)stage)->secure);
}

/* These leave the real port in `url`. */

static weir_error *bind_plain(struct listener *self, weir_url *url)
{
    weir_addresses addresses;
    weir_inet bound;
    weir_error *error = weir_addresses_to_bind(url, &addresses);

    if (error)
        return weir_error_wrap(error, "cannot listen on %s", self->url);
    int failure =
        weir_inet_accept(&self->scope.stage, &addresses, url->port, socket_accepted, &bound);
    weir_free(addresses.each);
    if (failure)
        return weir_error_of_errno(failure, "cannot listen on %s", self->url);
    url->port = ntohs(bound.v4.sin_port);
    return NULL;
}

static weir_error *bind_secure(struct listener *self, weir_url *url)
{
    weir_error *error =
        weir_listen(self->scope.loop, self->url, link_accepted, self, &self->secure);

    if (!error)
        url->port = weir_listener_port(self->secure);
    return error;
}

static weir_error *check(const weir_url *url)
{
    if (url->scheme != WEIR_SCHEME_HTTP && url->scheme != WEIR_SCHEME_HTTPS)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "it must start with http:// or https://");
    if (strcmp(url->path, "/") != 0)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "an HTTP listener takes no path");
    weir_error *error = weir_http_check_origins_setting(url);
    return error ? error : weir_mhd_load();
}

static weir_error *bind_url(struct listener *self, weir_url *url, const char **bound)
{
    weir_error *error = self->scope.stage.ended
                            ? weir_error_new(WEIR_CANCELLED, "its scope has ended")
                            : check(url);
    if (error)
        return weir_error_wrap(error, "cannot listen on %s", self->url);
    error = weir_url_is_secure(url) ? bind_secure(self, url) : bind_plain(self, url);
    if (error)
        return error;
    char *text =
        weir_url_format(&(weir_url){.scheme = url->scheme, .host = url->host, .port = url->port});
    weir_scope_defer(&self->scope, weir_free, text);
    *bound = text;
    return NULL;
}

weir_error *weir_http_listen(weir_scope *owner, const char *url, weir_http_arrived_fn *arrived,
                             void *context, weir_scope **listener, const char **bound)
{
    static const weir_operator listener_operator = {
        .name = "http_listener", .size = sizeof(struct listener), .stop = listener_stop};
    weir_url *parsed;
    weir_error *error = weir_url_parse(url, &parsed);
    if (error)
        return error;
    struct listener *self = weir_member_new(&owner->stage, &listener_operator);

    self->arrived = arrived;
    self->context = context;
    self->url = weir_scope_format(&self->scope, "%s", url);
    error = bind_url(self, parsed, bound);
    weir_url_free(parsed);
    if (error)
        weir_stage_cancel(&self->scope.stage);
    else
        *listener = &self->scope;
    return error;
}

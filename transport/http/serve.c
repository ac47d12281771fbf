/* A server of routes alone: a listener and an engine in one scope. */
#include "http/engine.h"
#include "http/router.h"

#include <weir/log.h>

enum {
    MOST_BUFFERED = 1 << 30 /* in all connections */
};

struct server {
    weir_scope scope;
    weir_http_server settings;
    weir_http_engine *engine;
    size_t connections;
    size_t buffered;
};

static weir_error *on_opened(void *context, weir_http_connection *connection)
{
    struct server *self = context;

    if (self->connections == self->engine->limits.connections)
        return weir_error_new(WEIR_UNAVAILABLE, "the server is at its limit of %zu connections",
                              self->connections);
    self->connections++;
    return NULL;
}

static void on_buffered(void *context, weir_http_connection *connection, size_t before)
{
    struct server *self = context;

    self->buffered += connection->buffered - before;
    if (self->buffered <= MOST_BUFFERED ||
        connection->buffered <= MOST_BUFFERED / self->connections)
        return;
    weir_log(NULL, WEIR_WARNING, "closing %s: connections are buffering over %d bytes",
             connection->arrival->peer.text, MOST_BUFFERED);
    weir_stage_cancel(&connection->scope.stage);
}

static void on_closed(void *context, weir_http_connection *connection)
{
    struct server *self = context;

    self->connections--;
    self->buffered -= connection->buffered;
}

static weir_mono *handle(void *context, weir_http_exchange *exchange)
{
    const weir_http_server *settings = &((struct server *)context)->settings;
    weir_mono *response;

    return weir_http_routes_run(settings->routes, settings->context, exchange, &response)
               ? response
               : weir_http_refuse_path(exchange);
}

static void on_arrived(void *context, weir_http_arrival *arrival)
{
    weir_http_engine_serve(((struct server *)context)->engine, arrival);
}

static weir_error *open_server(struct server *self, const char **bound_url)
{
    static const weir_http_site site = {on_opened, on_buffered, on_closed, handle};
    weir_scope *listener;
    weir_error *error =
        weir_http_listen(&self->scope, self->settings.url, on_arrived, self, &listener, bound_url);

    if (error)
        weir_stage_cancel(&self->scope.stage);
    else
        self->engine = weir_http_engine_new(&self->scope, &site, self, &self->settings.limits);
    return error;
}

static weir_error *check_url(const char *text)
{
    weir_url *url;
    weir_error *error = weir_url_parse(text ? text : "", &url);

    if (!error && url->admin)
        error = weir_error_new(WEIR_INVALID_ARGUMENT, "cannot listen on %s: ?admin is for services",
                               text);
    weir_url_free(url);
    return error;
}

weir_error *weir_http_serve(weir_scope *scope, const weir_http_server *server,
                            const char **bound_url)
{
    static const weir_operator server_operator = {.name = "http_serve",
                                                  .size = sizeof(struct server)};
    weir_error *error;
    const char *unused;

    if ((error = check_url(server->url)) || (error = weir_http_routes_check(server->routes)))
        return error;
    weir_loop_enter(scope->loop);
    struct server *self = weir_member_new(&scope->stage, &server_operator);
    self->settings = *server;
    error = open_server(self, bound_url ? bound_url : &unused);
    weir_loop_leave(scope->loop);
    return error;
}

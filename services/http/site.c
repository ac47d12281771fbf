/* Each instance gets an engine with its first HTTP connection. The engine outlasts the server's
 * scope, so that the errors of the last calls are still written. */
#include "http/site.h"

#include "http/exchange.h"
#include "http/router.h"

#include <weir/metrics.h>
#include <weir/mono.h>

/* ---- Connections ---- */

static void on_drain(void *connection)
{
    weir_http_connection_drain(connection);
}

static void on_abort(void *connection, const weir_error *reason)
{
    weir_stage_cancel(connection);
}

static const weir_connection_ops connection_ops = {on_drain, on_abort};

static weir_error *on_opened(void *server, weir_http_connection *connection)
{
    weir_peer peer = {connection->arrival->peer.text, connection->arrival->identity, -1, -1};
    weir_connection *registration = NULL;
    weir_error *error =
        weir_connection_open(server, &peer, &connection_ops, connection, &registration);

    connection->registration = registration;
    return error;
}

static void on_buffered(void *server, weir_http_connection *connection, size_t before)
{
    weir_connection_set_buffered(connection->registration, connection->buffered);
}

static void on_closed(void *server, weir_http_connection *connection)
{
    weir_connection_close(connection->registration);
}

/* ---- Requests ---- */

static weir_mono *get_liveness(void *server, weir_http_exchange *exchange)
{
    return weir_mono_just(weir_string("ok\n"));
}

static weir_mono *get_readiness(void *context, weir_http_exchange *exchange)
{
    const weir_server *server = context;

    return server->phase == WEIR_PHASE_SERVING ? get_liveness(context, exchange)
                                               : weir_mono_error_with(weir_server_refusal(server));
}

static weir_mono *get_metrics(void *server, weir_http_exchange *exchange)
{
    weir_buffer text = {0};

    weir_metrics_write_prometheus(&text);
    weir_http_set_header(exchange, "Content-Type", WEIR_PROMETHEUS_CONTENT_TYPE);
    weir_mono *body = weir_mono_just(WEIR_BYTES(text.data, text.size));
    weir_buffer_free(&text);
    return body;
}

static bool looks_like_a_call(const weir_http_exchange *exchange)
{
    const char *slash = strchr(exchange->path + 1, '/');
    return strcmp(exchange->method, "POST") == 0 && slash && !strchr(slash + 1, '/');
}

static weir_mono *handle_own(weir_server *server, weir_http_exchange *exchange)
{
    weir_mono *response;

    if (server->phase != WEIR_PHASE_SERVING)
        return weir_mono_error_with(weir_server_refusal(server));
    if (weir_http_routes_run(server->service->routes, server->state, exchange, &response))
        return response;
    return looks_like_a_call(exchange)
               ? weir_http_site_call(exchange->connection->registration, NULL, exchange)
               : weir_http_refuse_path(exchange);
}

static weir_mono *handle(void *context, weir_http_exchange *exchange)
{
    static const weir_http_route probes[] = {
        {"GET /livez", get_liveness},
        {"GET /readyz", get_readiness},
        {"GET /metrics", get_metrics},
        {0},
    };
    weir_server *server = context;
    weir_span name = {exchange->path + 1, strlen(exchange->path + 1)};
    bool is_admin = exchange->connection->arrival->url->admin;
    const weir_route *route = is_admin ? NULL : weir_routes_find(&server->routes, name);
    weir_mono *response;

    if (route)
        return weir_http_site_call(exchange->connection->registration, route, exchange);
    if (weir_http_routes_run(probes, server, exchange, &response))
        return response;
    return is_admin ? weir_http_refuse_path(exchange) : handle_own(server, exchange);
}

/* ---- The engine ---- */

struct keeper {
    weir_scope scope;
    weir_http_engine *engine;
};

/* The service's own routes fail with the server, as its calls do. */
static void fail_routes(const weir_server *server)
{
    for (const weir_connection *each = server->connections; each; each = each->next) {
        weir_http_exchange *exchange =
            each->ops == &connection_ops ? ((weir_http_connection *)each->context)->exchange : NULL;
        if (exchange && !exchange->is_patient)
            weir_http_exchange_fail(exchange,
                                    weir_error_new(WEIR_UNAVAILABLE, "the service stopped"));
    }
}

static void keeper_stop(weir_stage *stage)
{
    weir_http_engine *engine = ((struct keeper *)stage)->engine;

    fail_routes(engine->context);
    weir_http_engine_finish(engine);
}

static weir_http_engine *start_engine(weir_server *server)
{
    static const weir_http_site site = {on_opened, on_buffered, on_closed, handle};
    static const weir_operator keeper_operator = {
        .name = "http_site", .size = sizeof(struct keeper), .stop = keeper_stop};
    struct keeper *keeper = weir_member_new(&server->scope->stage, &keeper_operator);
    weir_http_limits limits = {
        .body_bytes = server->limits.message_bytes,
        .headers = server->limits.greeting,
        .silence = server->limits.silence,
        .answer = server->limits.deadline,
    };

    keeper->engine = weir_http_engine_new(server->scope, &site, server, &limits);
    weir_member_shield(&keeper->engine->scope);
    return keeper->engine;
}

void weir_http_site_serve(weir_server *server, weir_http_arrival *arrival)
{
    if (server->phase == WEIR_PHASE_CLOSED) {
        weir_http_arrival_free(arrival);
        return;
    }
    if (!server->http)
        server->http = start_engine(server);
    weir_http_engine_serve(server->http, arrival);
}

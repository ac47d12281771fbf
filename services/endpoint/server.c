/* A server's phases. Connections hear of each from a task or timer of the server's own, so a
 * handler may start a drain without re-entering its binding. */
#include "endpoint/server.h"

#include "metrics/registry.h"

#include <weir/log.h>

/* How long the connections of a closed server get to write their last frames. */
#define LAST_WRITES WEIR_SECONDS(1)

struct server_scope {
    weir_scope scope;
    weir_server *server;
};

static weir_server *server_of(weir_stage *stage)
{
    return ((struct server_scope *)stage)->server;
}

static void server_pump(weir_stage *stage)
{
    weir_server *server = server_of(stage);

    weir_connections_evict(server);
    weir_connections_release(server);
    if (server->phase != WEIR_PHASE_DRAINING)
        return;
    weir_connections_drain(server);
    if (server->calls + server->streams == 0 && !server->connections)
        weir_stage_cancel(stage);
}

static void abort_connections(weir_timer *timer)
{
    weir_connections_abort(WEIR_CONTAINER(timer, weir_server, timer));
}

static void dismiss_connections(weir_timer *timer)
{
    weir_server *server = WEIR_CONTAINER(timer, weir_server, timer);

    weir_timer_start(server->loop, timer, LAST_WRITES, abort_connections);
    weir_connections_drain(server);
}

static void server_stop(weir_stage *stage)
{
    weir_server *server = server_of(stage);

    server->phase = WEIR_PHASE_CLOSED;
    weir_timer_start(server->loop, &server->timer, 0, dismiss_connections);
}

static void server_destroy(weir_stage *stage)
{
    weir_server *server = server_of(stage);

    weir_timer_stop(server->loop, &server->timer);
    weir_pool_unref(server->decoders);
    weir_routes_free(&server->routes);
    weir_census.instances--;
    server->scope = NULL;
    server->stopped(server);
}

static const weir_operator server_operator = {
    .name = "server",
    .size = sizeof(struct server_scope),
    .pump = server_pump,
    .stop = server_stop,
    .destroy = server_destroy,
};

#define OR_DEFAULT(field, fallback) .field = given->field ? given->field : (fallback)

static weir_limits with_defaults(const weir_limits *given)
{
    return (weir_limits){
        OR_DEFAULT(calls, 16384),
        OR_DEFAULT(streams, 262144),
        OR_DEFAULT(connections, 32768),
        OR_DEFAULT(message_bytes, 32 << 20),
        OR_DEFAULT(request_bytes, 1 << 30),
        OR_DEFAULT(buffered_bytes, 1 << 30),
        OR_DEFAULT(greeting, WEIR_SECONDS(10)),
        OR_DEFAULT(silence, WEIR_SECONDS(15)),
        OR_DEFAULT(deadline, WEIR_SECONDS(30)),
        OR_DEFAULT(grace, WEIR_SECONDS(10)),
    };
}

static void take_interceptors(weir_server *server, const weir_service *service)
{
    server->interceptors = service->interceptors;
    for (size_t i = 0; i < WEIR_SERVICE_INTERCEPTORS_MAX; i++) {
        const weir_server_interceptor *interceptor = &service->interceptors[i];
        if (interceptor->admit || interceptor->wrap || interceptor->ended)
            server->interceptor_count = (uint8_t)(i + 1);
        server->wraps = server->wraps || interceptor->wrap;
    }
}

void weir_server_init(weir_server *server, weir_scope *owner, const weir_service *service,
                      void *state, void (*stopped)(weir_server *server))
{
    assert(!owner->stage.ended);
    struct server_scope *scope = weir_member_new(&owner->stage, &server_operator);

    scope->server = server;
    server->loop = owner->loop;
    server->scope = &scope->scope;
    server->stopped = stopped;
    server->limits = with_defaults(&service->limits);
    server->service = service;
    server->state = state;
    server->routes.loop = server->loop;
    server->unknown = weir_meter_find(server->loop, NULL, "unknown");
    server->logs_calls = weir_log_shows(WEIR_DEBUG);
    weir_census.instances++;
    if (service->decoders > 0) /* admission bounds its queue */
        server->decoders = weir_pool_new("decoder", service->decoders, UINT32_MAX);
    take_interceptors(server, service);
    for (size_t i = 0; i < WEIR_SERVICE_ENDPOINTS_MAX; i++) {
        if (service->endpoints[i].interface)
            weir_routes_add(&server->routes, (weir_mount){service->endpoints[i], state});
    }
}

void weir_server_open(weir_server *server)
{
    if (server->phase == WEIR_PHASE_STARTING)
        server->phase = WEIR_PHASE_SERVING;
}

static void grace_over(weir_timer *timer)
{
    weir_server *server = WEIR_CONTAINER(timer, weir_server, timer);

    weir_connections_drain(server);
    weir_stage_cancel(&server->scope->stage);
}

void weir_server_drain(weir_server *server, weir_time grace)
{
    if (server->phase == WEIR_PHASE_CLOSED)
        return;
    weir_time due = weir_time_after(weir_now(server->loop), grace);

    if (!weir_timer_running(&server->timer) || due < server->timer.due)
        weir_timer_start_at(server->loop, &server->timer, due, grace_over);
    server->phase = WEIR_PHASE_DRAINING;
    weir_server_review(server);
}

void weir_server_review(weir_server *server)
{
    weir_stage_schedule(&server->scope->stage);
}

weir_loop *weir_server_loop(const weir_server *server)
{
    return server->loop;
}

const weir_limits *weir_server_limits(const weir_server *server)
{
    return &server->limits;
}

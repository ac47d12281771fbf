#include "http/exchange.h"

#include <fcntl.h>
#include <limits.h>
#include <utlist.h>

#define LAST_WRITES WEIR_SECONDS(2)

/* ---- The library's callbacks ---- */

/* A request takes five callbacks in a row, and one review after them all will do. */
static void attend_to(weir_http_engine *self, weir_http_connection *connection)
{
    if (self->attended && self->attended != connection)
        weir_http_connection_review(self->attended);
    self->attended = connection;
}

static weir_http_connection *connection_of(weir_http_engine *self, struct MHD_Connection *handle)
{
    const union MHD_ConnectionInfo *info =
        weir_mhd.get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT);

    self->worked = true;
    attend_to(self, info->socket_context);
    return info->socket_context;
}

static void on_connection(void *context, struct MHD_Connection *handle, void **connection,
                          enum MHD_ConnectionNotificationCode code)
{
    weir_http_engine *self = context;

    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        weir_http_connection_detach(*connection);
        return;
    }
    int fd = weir_mhd.get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    weir_http_arrival *arrival = self->arriving->prev;

    while (arrival->fd !=
           fd) /* the newest first, as one that was refused may have had this number */
        arrival = arrival->prev;
    DL_DELETE(self->arriving, arrival);
    *connection = weir_http_connection_attach(self, arrival, handle);
}

static void *on_target(void *context, const char *target, struct MHD_Connection *handle)
{
    weir_http_connection *connection = connection_of(context, handle);

    connection->target.size = 0;
    if (target)
        weir_buffer_append(&connection->target, target, strlen(target));
    return NULL;
}

/* Called with the head, then with each piece of the body, and then until there is a response. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *handle, const char *path,
                                  const char *method, const char *version, const char *body,
                                  size_t *size, void **unused)
{
    weir_http_connection *connection = connection_of(context, handle);
    weir_http_exchange *exchange = connection->exchange;

    if (connection->scope.stage.ended || (connection->lingering && *size == 0))
        return MHD_NO;
    if (connection->lingering)
        *size = 0;
    else if (!exchange)
        weir_http_exchange_begin(connection, method, version);
    else if (*size > 0)
        *size -= weir_http_input_take(exchange, (weir_bytes){(const uint8_t *)body, *size});
    else
        weir_http_exchange_conclude(exchange);
    weir_loop_settle(connection->scope.loop);
    return MHD_YES;
}

static void on_completed(void *context, struct MHD_Connection *handle, void **unused,
                         enum MHD_RequestTerminationCode code)
{
    weir_http_connection *connection = connection_of(context, handle);
    weir_http_exchange *exchange = connection->exchange;

    connection->exchange = NULL;
    connection->target.size = 0;
    connection->used = true;
    if (exchange) {
        weir_stage_cancel(&exchange->scope.stage);
        weir_stage_release(&exchange->scope.stage);
    }
}

/* ---- Running it ---- */

static bool start_daemon(weir_http_engine *self)
{
    /* From 1.0 on, it hides a folded header from us unless it is strict. */
    int is_strict = weir_mhd.get_version()[0] != '0';

    self->daemon = weir_mhd.start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
        on_request, self,                                                  //
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, self,                 //
        MHD_OPTION_URI_LOG_CALLBACK, on_target, self,                      //
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, self,                   //
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, 2 * self->limits.header_bytes, //
        MHD_OPTION_STRICT_FOR_CLIENT, is_strict,                           //
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT_MAX, /* the site counts them */
        MHD_OPTION_END);
    if (!self->daemon)
        return false;

    int epoll = weir_mhd.get_daemon_info(self->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    int copy = fcntl(epoll, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) {
        weir_mhd.stop_daemon(self->daemon);
        self->daemon = NULL;
        return false;
    }
    weir_descriptor_open(&self->events, &self->scope.stage, copy);
    weir_descriptor_want(&self->events, UV_READABLE);
    return true;
}

/* The run before it has resumed every connection, as the library demands. */
static void stop_daemon(weir_http_engine *self)
{
    weir_poller_stop(self->scope.loop, &self->poller);
    weir_descriptor_close(&self->events);
    weir_mhd.stop_daemon(self->daemon);
    self->daemon = NULL;
}

/* What a run has not taken, the library has refused and closed. */
static void forget_arrivals(weir_http_engine *self)
{
    while (self->arriving) {
        weir_http_arrival *arrival = self->arriving;
        DL_DELETE(self->arriving, arrival);
        arrival->fd = -1;
        weir_http_arrival_free(arrival);
    }
}

static bool engine_poll(weir_poller *poller)
{
    weir_http_engine *self = WEIR_CONTAINER(poller, weir_http_engine, poller);
    bool had_ended = self->scope.stage.ended;
    MHD_UNSIGNED_LONG_LONG delay;

    self->worked = self->due;
    self->due = false;
    weir_mhd.run(self->daemon);
    attend_to(self, NULL);
    forget_arrivals(self);
    self->due |= weir_mhd.get_timeout(self->daemon, &delay) == MHD_YES && delay == 0;
    if (had_ended)
        stop_daemon(self);
    else if (weir_timer_running(&self->last_writes) && !self->scope.stage.members)
        weir_stage_cancel(&self->scope.stage);
    return self->worked || self->due;
}

static void engine_park(weir_poller *poller)
{
    weir_http_engine *self = WEIR_CONTAINER(poller, weir_http_engine, poller);

    if (self->due)
        weir_http_engine_wake(self);
}

void weir_http_engine_wake(weir_http_engine *engine)
{
    engine->due = true;
    if (engine->daemon)
        weir_poller_start(engine->scope.loop, &engine->poller);
}

static void wake(weir_stage *stage)
{
    weir_http_engine_wake((weir_http_engine *)stage);
}

static void engine_stop(weir_stage *stage)
{
    weir_timer_stop(weir_stage_loop(stage), &((weir_http_engine *)stage)->last_writes);
    wake(stage);
}

/* ---- From its owner ---- */

#define OR_DEFAULT(field, fallback) .field = limits->field ? limits->field : (fallback)

weir_http_engine *weir_http_engine_new(weir_scope *owner, const weir_http_site *site, void *context,
                                       const weir_http_limits *limits)
{
    static const weir_operator engine_operator = {
        .name = "http_engine", .size = sizeof(weir_http_engine), .pump = wake, .stop = engine_stop};
    weir_http_engine *self = weir_member_new(&owner->stage, &engine_operator);

    self->scope.context = &weir_empty_context;
    self->site = site;
    self->context = context;
    self->poller = (weir_poller){.poll = engine_poll, .park = engine_park};
    self->limits = (weir_http_limits){
        OR_DEFAULT(connections, 32768),        OR_DEFAULT(header_bytes, 16 << 10),
        OR_DEFAULT(body_bytes, 32 << 20),      OR_DEFAULT(headers, WEIR_SECONDS(10)),
        OR_DEFAULT(silence, WEIR_SECONDS(15)), OR_DEFAULT(answer, WEIR_SECONDS(30)),
        OR_DEFAULT(stall, WEIR_SECONDS(300)),  OR_DEFAULT(idle, WEIR_SECONDS(75)),
    };
    return self;
}

void weir_http_engine_serve(weir_http_engine *engine, weir_http_arrival *arrival)
{
    if (engine->scope.stage.ended || (!engine->daemon && !start_daemon(engine))) {
        weir_http_arrival_free(arrival);
        return;
    }
    if (arrival->link) {
        arrival->fd = weir_http_tunnel_open(&engine->scope, arrival->link, engine->limits.stall);
        arrival->link = NULL;
    }
    struct sockaddr unused = {.sa_family = AF_UNSPEC};

    DL_APPEND(engine->arriving, arrival);
    if (arrival->fd >= 0)
        weir_mhd.add_connection(engine->daemon, arrival->fd, &unused, sizeof unused);
    weir_http_engine_wake(engine);
}

static void give_up(weir_timer *timer)
{
    weir_stage_cancel(&WEIR_CONTAINER(timer, weir_http_engine, last_writes)->scope.stage);
}

void weir_http_engine_finish(weir_http_engine *engine)
{
    weir_timer_start(engine->scope.loop, &engine->last_writes, LAST_WRITES, give_up);
    if (!engine->scope.stage.members)
        weir_stage_cancel(&engine->scope.stage);
}

/* A connection's life, its one timer, and its own watch on the socket: the library does not notice
 * that the client of a suspended connection has gone. */
#include "http/exchange.h"

/* A client that has closed its direction may still be reading, so a quick answer is sent. */
#define BRIEF WEIR_MS(250)
#define LINGER WEIR_SECONDS(5)

/* A body that is being gathered must come at this pace, once `silence` has passed. */
#define LONGEST_PER_BYTE WEIR_MS(1)

/* ---- Time ---- */

static weir_time patience_for_head(const weir_http_connection *self)
{
    bool between_requests = self->used && self->target.size == 0;

    if (self->hung_up || self->closing)
        return BRIEF;
    return between_requests ? self->engine->limits.idle : self->engine->limits.headers;
}

static weir_time patience_for_body(const weir_http_exchange *exchange, weir_time silence)
{
    const weir_http_input *input = &exchange->input;

    if (!input->whole)
        return exchange->is_patient ? WEIR_FOREVER : silence;
    weir_time behind = weir_now(exchange->scope.loop) - input->whole_since -
                       (weir_time)input->bytes.size * LONGEST_PER_BYTE;
    return behind > 0 ? silence - behind : silence;
}

static bool awaits_body(const weir_http_connection *self)
{
    return !self->exchange->input.received && !self->suspended;
}

static weir_time patience(const weir_http_connection *self)
{
    const weir_http_limits *limits = &self->engine->limits;
    const weir_http_exchange *exchange = self->exchange;

    if (!exchange)
        return patience_for_head(self);
    if (exchange->direct.active ? exchange->direct.blocked : exchange->begun && !self->suspended)
        return limits->stall;
    if (self->hung_up)
        return BRIEF;
    if (awaits_body(self))
        return patience_for_body(exchange, limits->silence);
    if (!exchange->input.received && exchange->input.outlet.reader)
        return WEIR_FOREVER; /* the handler is reading at its own pace */
    if (exchange->state == WEIR_HTTP_PENDING && !exchange->sender && !exchange->is_patient)
        return limits->answer;
    return WEIR_FOREVER;
}

static void on_timeout(weir_timer *timer)
{
    weir_http_connection *self = WEIR_CONTAINER(timer, weir_http_connection, timer);
    weir_http_exchange *exchange = self->exchange;

    if (!exchange || exchange->begun || self->hung_up || self->lingering) {
        weir_stage_cancel(&self->scope.stage);
    } else if (awaits_body(self)) {
        weir_http_exchange_fail(exchange, weir_http_error(exchange, 408, WEIR_DEADLINE_EXCEEDED,
                                                          "the request's body came too slowly"));
        weir_http_direct_begin(exchange);
    } else {
        weir_http_exchange_fail(
            exchange, weir_error_new(WEIR_DEADLINE_EXCEEDED, "there was no answer within %g ms",
                                     (double)self->engine->limits.answer / WEIR_MS(1)));
    }
}

/* ---- The socket ---- */

static void on_socket(uv_poll_t *watch, int status, int events)
{
    weir_http_connection *self = watch->data;
    weir_http_exchange *exchange = self->exchange;
    weir_loop *loop = self->scope.loop;

    weir_loop_enter(loop);
    self->hung_up |= (events & UV_DISCONNECT) != 0;
    if (status < 0 || (self->hung_up && self->lingering))
        weir_stage_cancel(&self->scope.stage);
    else if (exchange && exchange->direct.active)
        weir_http_direct_ready(exchange, events);
    weir_http_connection_review(self);
    weir_loop_leave(loop);
}

static void watch_for(weir_http_connection *self, int events)
{
    if (events != self->watched)
        uv_poll_start(&self->watch, events, on_socket);
    self->watched = events;
}

void weir_http_connection_report(weir_http_connection *connection)
{
    const weir_http_engine *engine = connection->engine;
    size_t before = connection->buffered;

    if (!connection->admitted || connection->scope.stage.ended)
        return;
    connection->buffered =
        connection->exchange ? weir_http_exchange_buffered(connection->exchange) : 0;
    if (connection->buffered != before)
        engine->site->buffered(engine->context, connection, before);
}

void weir_http_connection_review(weir_http_connection *connection)
{
    const weir_http_exchange *exchange = connection->lingering ? NULL : connection->exchange;
    int events = connection->hung_up ? 0 : UV_DISCONNECT;

    if (connection->scope.stage.ended)
        return;
    if (exchange && exchange->direct.blocked)
        events |= UV_WRITABLE;
    if (exchange && exchange->direct.active && exchange->direct.reads)
        events |= UV_READABLE;
    watch_for(connection, events);
    if (!connection->lingering)
        weir_timer_start(connection->scope.loop, &connection->timer, patience(connection),
                         on_timeout);
    weir_http_connection_report(connection);
}

void weir_http_connection_suspend(weir_http_connection *connection)
{
    if (connection->scope.stage.ended)
        return;
    connection->suspended = true;
    weir_mhd.suspend_connection(connection->handle);
}

void weir_http_connection_wake(weir_http_connection *connection)
{
    if (!connection->suspended)
        return;
    connection->suspended = false;
    weir_mhd.resume_connection(connection->handle);
    weir_http_engine_wake(connection->engine);
    weir_http_connection_review(connection);
}

/* ---- Ending ---- */

void weir_http_connection_drain(weir_http_connection *connection)
{
    connection->closing = true;
    if (!connection->exchange)
        weir_http_connection_review(connection);
}

void weir_http_connection_linger(weir_http_connection *connection)
{
    weir_http_exchange *exchange = connection->exchange;

    connection->lingering = true;
    shutdown(connection->fd, SHUT_WR);
    weir_stage_cancel(&exchange->scope.stage);
    weir_timer_start(connection->scope.loop, &connection->timer, connection->hung_up ? 0 : LINGER,
                     on_timeout);
    if (!exchange->input.received)
        weir_http_connection_wake(connection);
    weir_http_connection_review(connection);
}

static void connection_stop(weir_stage *stage)
{
    weir_http_connection *self = (weir_http_connection *)stage;

    weir_timer_stop(self->scope.loop, &self->timer);
    if (self->admitted)
        self->engine->site->closed(self->engine->context, self);
    if (!self->handle)
        return;
    watch_for(self, 0);
    shutdown(self->fd, SHUT_RDWR); /* which the library will see */
    weir_http_connection_wake(self);
    weir_http_engine_wake(self->engine);
}

static void on_watch_closed(uv_handle_t *watch)
{
    weir_http_connection *self = watch->data;
    weir_loop *loop = self->scope.loop;

    weir_loop_enter(loop);
    weir_stage_release(&self->scope.stage);
    weir_loop_leave(loop);
}

void weir_http_connection_detach(weir_http_connection *connection)
{
    connection->handle = NULL;
    uv_close((uv_handle_t *)&connection->watch, on_watch_closed);
    weir_stage_cancel(&connection->scope.stage);
    if (connection->exchange)
        weir_stage_release(&connection->exchange->scope.stage);
    connection->exchange = NULL;
}

static void connection_destroy(weir_stage *stage)
{
    weir_http_connection *self = (weir_http_connection *)stage;

    weir_http_arrival_free(self->arrival);
    weir_error_unref(self->refusal);
    weir_buffer_free(&self->target);
}

/* ---- Beginning ---- */

weir_http_connection *weir_http_connection_attach(weir_http_engine *engine,
                                                  weir_http_arrival *arrival,
                                                  struct MHD_Connection *handle)
{
    static const weir_operator connection_operator = {
        .name = "http_connection",
        .size = sizeof(weir_http_connection),
        .stop = connection_stop,
        .destroy = connection_destroy,
    };
    weir_http_connection *self = weir_member_new(&engine->scope.stage, &connection_operator);

    self->engine = engine;
    self->arrival = arrival;
    self->handle = handle;
    self->fd = arrival->fd;
    arrival->fd = -1;
    uv_poll_init(self->scope.loop->uv, &self->watch, self->fd);
    self->watch.data = self;
    weir_stage_hold(&self->scope.stage);
    if (self->scope.stage.ended)
        return self;
    self->refusal = engine->site->opened(engine->context, self);
    self->admitted = !self->refusal;
    self->closing = !self->admitted;
    weir_http_connection_review(self);
    return self;
}

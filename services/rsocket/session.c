/* Moves bytes between a link and the core, and keeps the core's timer. The link is given one batch
 * at a time, and only when it has written the last, so the core can put a keepalive first. */
#include "rsocket/session.h"

static weir_loop *loop_of(const weir_session *session)
{
    return session->scope.loop;
}

static void update_link(weir_session *session)
{
    bool pause = !weir_rsocket_wants_input(&session->connection);

    if (pause == session->link_paused || weir_session_is_closed(session))
        return;
    session->link_paused = pause;
    if (pause)
        weir_link_pause(session->link);
    else
        weir_link_resume(session->link);
}

void weir_session_update_pause(weir_session *session)
{
    if (session->is_held || session->overflowed)
        weir_rsocket_pause(&session->connection);
    else
        weir_rsocket_resume(&session->connection, weir_now(loop_of(session)));
    update_link(session);
}

/* ---- Output ---- */

static void flush(weir_session *session)
{
    weir_rsocket *connection = &session->connection;
    weir_buffer *batch = NULL;

    session->unflushed = 0;
    while (connection->unsent == 0 && (batch = weir_output_take(&connection->output))) {
        weir_link_send(session->link, batch);
        weir_rsocket_sent(connection, weir_link_unsent(session->link), connection->now);
    }
}

/* Flushes, and wakes whatever was waiting for room. */
static void catch_up(weir_session *session)
{
    if (weir_session_is_closed(session))
        return;
    flush(session);
    if (!weir_rsocket_is_full(&session->connection)) {
        weir_overflow_end(session);
        if (session->turns || session->wants_room)
            weir_stage_schedule(&session->scope.stage);
    }
    update_link(session);
    session->role->review(session);
}

static void on_turn_end(weir_task *task)
{
    weir_session *session = WEIR_CONTAINER(task, weir_session, flush_task);

    session->flush_queued = false;
    catch_up(session);
    weir_stage_release(&session->scope.stage);
}

void weir_session_queue_flush(weir_session *session)
{
    session->flush_queued = true;
    session->flush_task.run = on_turn_end;
    weir_stage_hold(&session->scope.stage);
    weir_loop_at_turn_end(loop_of(session), &session->flush_task);
}

void weir_session_flush_early(weir_session *session)
{
    if (weir_session_is_closed(session))
        return;
    flush(session);
    weir_overflow_check(session);
}

/* ---- Time ---- */

static void on_timer(weir_timer *timer)
{
    weir_session *session = WEIR_CONTAINER(timer, weir_session, timer);
    weir_rsocket *connection = &session->connection;

    weir_rsocket_tick(connection, weir_now(loop_of(session)));
    if (weir_overflow_holds_others_up(session, connection->now))
        weir_session_abort(session, "the peer does not read, and holds up the calls of others");
    if (weir_session_is_closed(session))
        return;
    weir_timer_start_at(loop_of(session), timer, weir_rsocket_deadline(connection), on_timer);
    catch_up(session);
}

static void set_timer(weir_session *session)
{
    weir_timer_start_at(loop_of(session), &session->timer,
                        weir_rsocket_deadline(&session->connection), on_timer);
}

/* ---- The link ---- */

static void free_link(weir_session *session)
{
    if (!session->link)
        return;
    weir_timer_stop(loop_of(session), &session->timer);
    weir_link_free(session->link);
    session->link = NULL;
    weir_stage_release(&session->scope.stage);
}

static size_t on_received(void *context, const uint8_t *bytes, size_t size)
{
    weir_session *session = context;
    weir_rsocket *connection = &session->connection;
    bool was_opening = connection->state == WEIR_RSOCKET_OPENING;

    if (!session->flush_queued)
        weir_session_queue_flush(session); /* which also holds the session */
    weir_session_reading = session;
    size_t used =
        weir_rsocket_receive(connection, (weir_bytes){bytes, size}, weir_now(loop_of(session)));
    weir_session_reading = NULL;

    if (was_opening && connection->state == WEIR_RSOCKET_OPEN)
        set_timer(session);
    if (weir_session_is_closed(session) && !connection->has_last_word)
        free_link(session);
    update_link(session);
    return used;
}

static void on_drained(void *context)
{
    weir_session *session = context;

    session->stuck_since = session->connection.now = weir_now(loop_of(session));
    weir_rsocket_sent(&session->connection, 0, session->connection.now);
    catch_up(session);
}

static void abort_with(weir_session *session, uint32_t code, const char *reason)
{
    free_link(session);
    weir_rsocket_abort(&session->connection, code, weir_bytes_of(reason));
}

void weir_session_abort(weir_session *session, const char *reason)
{
    abort_with(session, WEIR_WIRE_CONNECTION_ERROR, reason);
}

/* In TLS 1.3 a client learns only after its handshake that its certificate was refused. */
static void on_link_closed(void *context, weir_error *error)
{
    weir_session *session = context;

    if (error && session->connection.state == WEIR_RSOCKET_OPENING)
        abort_with(session, WEIR_WIRE_STATUS + error->code, error->message);
    else
        weir_session_abort(session, error ? error->message : "the connection was closed");
}

static const weir_link_handler link_handler = {
    .received = on_received,
    .drained = on_drained,
    .closed = on_link_closed,
};

/* ---- Life ---- */

void weir_session_start(weir_session *session, const weir_session_role *role, weir_link *link)
{
    session->role = role;
    session->link = link;
    weir_stage_hold(&session->scope.stage);
    weir_link_start(link, loop_of(session), &link_handler, session);
    set_timer(session);
    weir_session_queue_flush(session);
    if (session->scope.stage.ended)
        weir_session_abort(session, "the connection's owner has gone");
}

static void on_patience_over(weir_timer *timer);

/* A server closes when it reaches our last frame, which may be far behind calls that it has yet to
 * run. It has the silence limit for that, and as long again each time it has taken more. */
static void await_close(weir_session *session)
{
    session->unsent_at_close = weir_link_unsent(session->link);
    weir_timer_start(loop_of(session), &session->timer, session->connection.limits.silence,
                     on_patience_over);
}

static void on_patience_over(weir_timer *timer)
{
    weir_session *session = WEIR_CONTAINER(timer, weir_session, timer);

    if (weir_link_unsent(session->link) < session->unsent_at_close)
        await_close(session);
    else
        free_link(session);
}

static void send_the_rest(weir_session *session)
{
    weir_buffer *batch = NULL;

    while ((batch = weir_output_take(&session->connection.output)))
        weir_link_send(session->link, batch);
    if (session->link_paused)
        weir_link_resume(session->link);
    if (session->has_fired && session->is_stopping)
        await_close(session);
    else
        weir_link_finish(session->link);
}

void weir_session_wind_up(weir_session *session)
{
    weir_timer_stop(loop_of(session), &session->timer);
    weir_overflow_end(session);
    weir_overflow_leave(session);

    if (session->link && session->connection.has_last_word)
        send_the_rest(session);
    else
        free_link(session);
    weir_stage_cancel(&session->scope.stage);
}

void weir_session_stop(weir_stage *stage)
{
    weir_session *session = (weir_session *)stage;

    session->is_stopping = true;
    if (session->role)
        weir_rsocket_close(&session->connection, WEIR_WIRE_CONNECTION_CLOSE,
                           "the connection was closed");
}

void weir_session_destroy(weir_stage *stage)
{
    weir_rsocket_destroy(&((weir_session *)stage)->connection);
}

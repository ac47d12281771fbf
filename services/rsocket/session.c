/* Moves bytes between a link and the core, and keeps the core's timer. The link is given one batch
 * at a time, and only when it has written the last, so the core can put a keepalive first. */
#include "rsocket/session.h"

static weir_loop *loop_of(const weir_session *session)
{
    return session->scope.loop;
}

void weir_session_update_link(weir_session *session)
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
    weir_session_update_link(session);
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
    weir_session_update_link(session);
    return used;
}

static void on_drained(void *context)
{
    weir_session *session = context;

    session->stuck_since = session->connection.now = weir_now(loop_of(session));
    weir_rsocket_sent(&session->connection, 0, session->connection.now);
    catch_up(session);
}

void weir_session_abort(weir_session *session, const char *reason)
{
    free_link(session);
    weir_rsocket_abort(&session->connection, WEIR_WIRE_CONNECTION_ERROR, weir_bytes_of(reason));
}

static void on_link_closed(void *context, weir_error *error)
{
    weir_session_abort(context, error ? error->message : "the connection was closed");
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

static void send_the_rest(weir_session *session)
{
    weir_buffer *batch = NULL;

    while ((batch = weir_output_take(&session->connection.output)))
        weir_link_send(session->link, batch);
    if (session->link_paused)
        weir_link_resume(session->link);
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

    if (session->role)
        weir_rsocket_close(&session->connection, WEIR_WIRE_CONNECTION_CLOSE,
                           "the connection was closed");
}

void weir_session_destroy(weir_stage *stage)
{
    weir_rsocket_destroy(&((weir_session *)stage)->connection);
}

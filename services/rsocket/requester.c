#include "rsocket/remote.h"

#include "core/random.h"
#include "rsocket/status.h"

static weir_requester *requester_of(weir_rsocket *connection)
{
    return (weir_requester *)weir_session_of(connection);
}

/* The server has not seen these, so they can go to another, unless their requests have begun. */
static void fail_unwritten(weir_requester *requester, const char *why)
{
    while (requester->unwritten > 0) {
        weir_outgoing *remote =
            requester->waiting_for_room ? requester->waiting_for_room : requester->waiting_for_user;

        weir_outgoing_fail(remote,
                           weir_error_from(&(weir_error){.code = WEIR_UNAVAILABLE,
                                                         .not_processed = !remote->is_under_way,
                                                         .message = why}));
    }
}

static void on_ready(weir_rsocket *connection)
{
    weir_requester *requester = requester_of(connection);

    requester->events->ready(requester->context);
}

static void step_aside(weir_requester *requester, const char *why)
{
    if (requester->retiring)
        return;
    requester->retiring = true;
    requester->events->draining(requester->context);
    fail_unwritten(requester, why);
}

static void on_draining(weir_rsocket *connection)
{
    step_aside(requester_of(connection), "the server is shutting down");
}

static void on_closed(weir_rsocket *connection, uint32_t code, weir_bytes reason)
{
    weir_requester *requester = requester_of(connection);
    weir_error *error = weir_status_parse(code, reason, NULL, false);

    weir_session_wind_up(&requester->session);
    requester->events->closed(requester->context, error);
    fail_unwritten(requester, error->message);
    weir_error_unref(error);
}

static void use_room(weir_session *session)
{
    weir_requester *requester = (weir_requester *)session;

    for (int calls = 0; calls < WEIR_BUDGET && requester->waiting_for_room &&
                        !weir_rsocket_is_full(&session->connection);
         calls++)
        weir_outgoing_proceed(requester->waiting_for_room);
}

static void close_if_retired(weir_session *session)
{
    weir_requester *requester = (weir_requester *)session;

    if (requester->retiring && weir_requester_calls(requester) == 0)
        weir_requester_close(requester);
}

static void review(weir_session *session)
{
    weir_requester *requester = (weir_requester *)session;

    if (requester->events->buffered)
        requester->events->buffered(requester->context,
                                    weir_rsocket_buffered(&session->connection));
    if (session->floods)
        step_aside(requester, "the connection is held up by a slow reader");
    close_if_retired(session);
}

static const weir_session_role requester_role = {
    .events = {.ready = on_ready,
               .draining = on_draining,
               .closed = on_closed,
               .item = weir_outgoing_on_item,
               .complete = weir_outgoing_on_complete,
               .credit = weir_outbound_wake,
               .cancel = weir_feed_stop,
               .error = weir_outgoing_on_error},
    .pull = weir_feed_pull,
    .use_room = use_room,
    .review = review,
};

static void requester_destroy(weir_stage *stage)
{
    weir_arena_free(&((weir_requester *)stage)->arena);
    weir_session_destroy(stage);
}

static const weir_operator requester_operator = {
    .name = "requester",
    .size = sizeof(weir_requester),
    .pump = weir_outbound_pump,
    .stop = weir_session_stop,
    .destroy = requester_destroy,
};

weir_requester *weir_requester_start(weir_scope *scope, weir_link *link,
                                     const weir_rsocket_limits *limits,
                                     const weir_requester_events *events, void *context)
{
    weir_requester *requester = weir_member_new(&scope->stage, &requester_operator);

    requester->events = events;
    requester->context = context;
    requester->session.encoding = WEIR_PROTOBUF;
    weir_rsocket_init_client(&requester->session.connection, &requester_role.events, limits,
                             weir_random(), weir_now(scope->loop), "application/x-protobuf");
    weir_session_start(&requester->session, &requester_role, link);
    return requester;
}

void weir_requester_retire(weir_requester *requester)
{
    requester->retiring = true;
    close_if_retired(&requester->session);
}

void weir_requester_close(weir_requester *requester)
{
    weir_stage_cancel(&requester->session.scope.stage);
}

size_t weir_requester_calls(const weir_requester *requester)
{
    return requester->session.connection.streams.count + requester->unwritten;
}

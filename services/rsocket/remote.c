/* A call as its caller's input: it waits until its request can be written, and emits the replies.
 */
#include "rsocket/remote.h"

#include "codec/codec.h"
#include "rsocket/status.h"

#include <utlist.h>

static weir_requester *requester_of(const weir_outgoing *remote)
{
    return (weir_requester *)remote->exchange.session;
}

static bool streams_replies(const weir_outgoing *remote)
{
    return weir_shape_streams_replies(remote->call.method->shape);
}

/* ---- Before the request is written ---- */

static inline void stop_waiting(weir_outgoing *remote)
{
    if (!remote->list)
        return;

    weir_requester *requester = requester_of(remote);
    DL_DELETE(*remote->list, remote);
    remote->list = NULL;
    requester->unwritten--;
    requester->session.wants_room = requester->waiting_for_room != NULL;
    weir_session_wrote(&requester->session, 0); /* it may have been all that a close waited for */
}

static void wait_in(weir_outgoing *remote, weir_outgoing **list)
{
    weir_requester *requester = requester_of(remote);

    stop_waiting(remote);
    DL_APPEND(*list, remote);
    remote->list = list;
    requester->unwritten++;
    requester->session.wants_room = requester->waiting_for_room != NULL;
}

void weir_outgoing_write(weir_outgoing *remote, weir_value item)
{
    stop_waiting(remote);

    weir_error *error = weir_request_frame_write(remote, item);
    if (error) {
        weir_outgoing_fail(remote, error);
    } else if (remote->call.method->shape == WEIR_FIRE_AND_FORGET) {
        remote->exchange.session->has_fired = true;
        weir_stage_complete(&remote->scope.stage);
    }
}

void weir_outgoing_proceed(weir_outgoing *remote)
{
    weir_requester *requester = requester_of(remote);
    const weir_rsocket *connection = &requester->session.connection;
    bool is_next = !requester->waiting_for_room || requester->waiting_for_room == remote;

    if (streams_replies(remote) && remote->scope.stage.demand == 0) {
        wait_in(remote, &requester->waiting_for_user);
    } else if (!is_next || weir_rsocket_is_full(connection)) {
        wait_in(remote, &requester->waiting_for_room);
    } else if (!remote->call.requests) {
        weir_outgoing_write(remote, remote->call.request);
    } else if (connection->peer_is_weir) {
        weir_outgoing_write(remote, weir_none());
    } else { /* other servers cannot open a channel without an item */
        wait_in(remote, &requester->waiting_for_user);
        weir_feed_pull(&remote->exchange, 1);
    }
}

/* ---- Endings ---- */

void weir_outgoing_fail(weir_outgoing *remote, weir_error *error)
{
    if (remote->call.requests)
        weir_outbound_end(&remote->exchange, error);
    weir_feed_stop(&remote->exchange.stream);
    weir_stage_fail(&remote->scope.stage, error);
}

void weir_outgoing_on_error(weir_rsocket_stream *stream, uint32_t code, weir_bytes reason)
{
    weir_outgoing *remote = weir_outgoing_of(stream);

    weir_outgoing_fail(
        remote, weir_status_parse(code, reason, remote->call.method->name, !remote->is_under_way));
}

static void finish(weir_outgoing *remote, weir_value reply)
{
    if (remote->exchange.stream.sending)
        weir_feed_outlive(remote, reply);
    else if (weir_is_none(reply))
        weir_stage_complete(&remote->scope.stage);
    else
        weir_stage_resolve(&remote->scope.stage, reply);
}

static weir_error *bad_reply(const weir_outgoing *remote, const char *why)
{
    return weir_error_from(
        &(weir_error){.code = WEIR_INTERNAL, .message = why, .origin = remote->call.method->name});
}

void weir_outgoing_on_complete(weir_rsocket_stream *stream)
{
    weir_outgoing *remote = weir_outgoing_of(stream);

    if (remote->scope.stage.ended)
        return;
    if (streams_replies(remote))
        finish(remote, weir_none());
    else
        weir_outgoing_fail(remote, bad_reply(remote, "the server ended the call without a reply"));
}

/* ---- Replies ---- */

static void fail_to_decode(weir_outgoing *remote, weir_error *cause)
{
    cause = weir_error_wrap(cause, "cannot decode the reply");
    weir_outgoing_fail(remote, bad_reply(remote, cause->message));
    weir_error_unref(cause);
}

void weir_outgoing_on_item(weir_rsocket_stream *stream, weir_bytes data)
{
    weir_outgoing *remote = weir_outgoing_of(stream);
    weir_requester *requester = requester_of(remote);
    weir_stage *stage = &remote->scope.stage;
    bool is_last = !stream->receiving;
    weir_value reply;

    remote->is_under_way = true;
    weir_error *error = weir_arena_decode(&requester->arena, requester->session.encoding,
                                          remote->call.method->reply, data.data, data.size, &reply);
    if (error) {
        fail_to_decode(remote, error);
    } else if (!streams_replies(remote)) {
        finish(remote, reply);
    } else {
        weir_inbound_deliver(&remote->exchange, stage, reply, data.size);
        if (is_last)
            weir_outgoing_on_complete(stream);
    }
    weir_loop_settle(requester->session.scope.loop);
}

/* ---- The stage ---- */

static void remote_request(weir_stage *stage, int64_t count)
{
    weir_outgoing *remote = (weir_outgoing *)stage;

    if (!streams_replies(remote))
        return;
    if (!remote->list)
        weir_inbound_top_up(&remote->exchange, stage);
    else if (!remote->feed && remote->list == &requester_of(remote)->waiting_for_user)
        weir_outgoing_proceed(remote);
}

static void remote_stop(weir_stage *stage)
{
    weir_outgoing *remote = (weir_outgoing *)stage;

    stop_waiting(remote);
    if (stage->ended != WEIR_STAGE_COMPLETED || !remote->exchange.stream.sending)
        weir_inbound_cancel(&remote->exchange);
}

static const weir_operator remote_operator = {
    .name = "remote",
    .size = sizeof(weir_outgoing),
    .request = remote_request,
    .stop = remote_stop,
};

void weir_requester_call(weir_requester *requester, weir_stage *stage, const weir_remote_call *call,
                         int64_t demand)
{
    assert(requester->session.connection.state == WEIR_RSOCKET_OPEN && !requester->retiring);
    weir_outgoing *remote = weir_stage_open_scope(stage, &remote_operator);

    if (remote->scope.stage.ended)
        return;
    remote->scope.stage.demand = demand;
    remote->exchange.session = &requester->session;
    remote->call = *call;
    weir_outgoing_proceed(remote);
}

uint64_t weir_requester_credit(const weir_stage *input)
{
    if (!input || input->kind != &remote_operator)
        return 0;

    const weir_rsocket_stream *stream = &((const weir_outgoing *)input)->exchange.stream;
    return stream->receiving ? stream->receive_credit : 0;
}

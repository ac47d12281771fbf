/* The requests of a channel. They are the input of a member of the call's stage.
 *
 * When the replies complete first, the requests go on, so that member must outlive its owner. It
 * must still stop when the caller's scope ends. A *tether* sees to that: it is a member of the
 * nearest stage downstream that is still running, and moves on down whenever that one completes. */
#include "rsocket/remote.h"

struct feed_member {
    weir_scope scope;
    weir_outgoing *remote;
};

static weir_outgoing *remote_of(const weir_stage *member)
{
    return ((const struct feed_member *)member)->remote;
}

static weir_scope *add_member(weir_stage *owner, const weir_operator *kind, weir_outgoing *remote)
{
    struct feed_member *member = weir_member_new(owner, kind);

    member->remote = remote;
    return &member->scope;
}

static void feed_next(weir_stage *stage, weir_value item)
{
    weir_outgoing *remote = remote_of(stage);
    weir_error *error = weir_message_expect(item, remote->call.method->request);

    if (!error && remote->list)
        weir_outgoing_write(remote, item);
    else if (!error)
        error = weir_outbound_send(&remote->exchange, weir_message_of(item), false);
    if (error)
        weir_outgoing_fail(remote, error);
}

static void feed_complete(weir_stage *stage)
{
    weir_outgoing *remote = remote_of(stage);

    if (remote->list) {
        weir_outgoing_fail(remote, weir_error_new(WEIR_FAILED_PRECONDITION,
                                                  "the requests are empty, and only a Weir server "
                                                  "can open a channel without an item"));
        return;
    }
    weir_outbound_end(&remote->exchange, NULL);
    weir_stage_cancel(stage);
}

/* The mark of an error from elsewhere would have this call repeated, though it has run. */
static void feed_error(weir_stage *stage, const weir_error *error)
{
    weir_error unmarked = *error;

    unmarked.not_processed = false;
    weir_outgoing_fail(remote_of(stage), weir_error_from(&unmarked));
}

static void feed_stop(weir_stage *stage)
{
    weir_outgoing *remote = remote_of(stage);
    weir_scope *tether = remote->tether;

    remote->feed = NULL;
    remote->tether = NULL;
    if (tether)
        weir_stage_cancel(&tether->stage);
    if (remote->scope.stage.ended) /* nobody is left for the stream */
        weir_inbound_cancel(&remote->exchange);
}

static const weir_operator feed_operator = {
    .name = "requests",
    .size = sizeof(struct feed_member),
    .next = feed_next,
    .complete = feed_complete,
    .error = feed_error,
    .stop = feed_stop,
};

static void subscribe(weir_outgoing *remote, uint32_t demand)
{
    remote->is_under_way = true;
    remote->feed = add_member(&remote->scope.stage, &feed_operator, remote);
    weir_stage_subscribe(&remote->feed->stage, remote->call.requests, demand);
}

void weir_feed_pull(weir_exchange *exchange, uint32_t count)
{
    weir_outgoing *remote = weir_outgoing_of(&exchange->stream);

    if (remote->feed)
        weir_stage_request(&remote->feed->stage, count);
    else
        subscribe(remote, count);
}

void weir_feed_stop(weir_rsocket_stream *stream)
{
    weir_outgoing *remote = weir_outgoing_of(stream);

    weir_outbound_leave(&remote->exchange);
    if (remote->feed)
        weir_stage_cancel(&remote->feed->stage);
}

/* ---- Outliving the replies ---- */

static void tie(weir_outgoing *remote, weir_stage *stage);

static void tether_stop(weir_stage *stage)
{
    weir_outgoing *remote = remote_of(stage);

    if (remote->tether) {
        remote->tether = NULL;
        tie(remote, weir_stage_down(stage));
    }
}

static void tie(weir_outgoing *remote, weir_stage *stage)
{
    static const weir_operator tether_operator = {
        .name = "tether",
        .size = sizeof(struct feed_member),
        .stop = tether_stop,
    };

    while (stage && stage->ended == WEIR_STAGE_COMPLETED)
        stage = weir_stage_down(stage);
    if (stage && !stage->ended)
        remote->tether = add_member(stage, &tether_operator, remote);
    else
        weir_feed_stop(&remote->exchange.stream);
}

void weir_feed_outlive(weir_outgoing *remote, weir_value reply)
{
    weir_stage *stage = &remote->scope.stage;

    if (!remote->feed)
        subscribe(remote, 0);
    if (remote->feed)
        weir_member_shield(remote->feed);
    if (weir_is_none(reply))
        weir_stage_complete(stage);
    else
        weir_stage_resolve(stage, reply);
    if (remote->feed)
        tie(remote, stage);
}

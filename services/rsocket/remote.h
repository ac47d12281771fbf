/* Between a requester and its calls. */
#pragma once

#include "codec/arena.h"
#include "rsocket/requester.h"
#include "rsocket/session.h"

/* One call: a stage that emits the replies. */
typedef struct weir_outgoing {
    weir_scope scope;
    weir_exchange exchange;
    weir_remote_call call;
    weir_scope *feed; /* the member that subscribes to the requests, while it runs */
    weir_scope *tether;

    /* Until the request is written, the call is in one of its requester's lists. */
    struct weir_outgoing **list;
    struct weir_outgoing *prev, *next;

    bool is_under_way; /* a reply has come, or the requests have been subscribed to */
} weir_outgoing;

struct weir_requester {
    weir_session session;
    const weir_requester_events *events;
    void *context;
    weir_arena arena; /* for the reply that is being delivered */
    weir_outgoing *waiting_for_room;
    weir_outgoing *waiting_for_user; /* for demand, or for a first request item */
    size_t unwritten;                /* the calls in those two lists */
    bool retiring;
};

static inline weir_outgoing *weir_outgoing_of(weir_rsocket_stream *stream)
{
    return WEIR_CONTAINER(stream, weir_outgoing, exchange.stream);
}

/* ---- remote.c ---- */

/* Writes the request, with `item` unless that is none, or fails the call. */
void weir_outgoing_write(weir_outgoing *remote, weir_value item);

/* Takes a call that has not been written as far as it can go. */
void weir_outgoing_proceed(weir_outgoing *remote);

/* Ends the call at both ends. It consumes `error`. */
void weir_outgoing_fail(weir_outgoing *remote, weir_error *error);

/* The core's events. */
void weir_outgoing_on_item(weir_rsocket_stream *stream, weir_bytes data);
void weir_outgoing_on_complete(weir_rsocket_stream *stream);
void weir_outgoing_on_error(weir_rsocket_stream *stream, uint32_t code, weir_bytes reason);

/* ---- feed.c: the requests of a channel ---- */

/* Asks for more requests, subscribing the first time. */
void weir_feed_pull(weir_exchange *exchange, uint32_t count);

/* The `cancel` event, and the end of a call: stops the requests. */
void weir_feed_stop(weir_rsocket_stream *stream);

/* Completes the call's stage, after `reply` unless that is none, and lets the requests go on. */
void weir_feed_outlive(weir_outgoing *remote, weir_value reply);

/* ---- request.c ---- */

/* Writes the frame that opens the call, with `item` unless that is none. A failure writes nothing.
 */
weir_error *weir_request_frame_write(weir_outgoing *remote, weir_value item);

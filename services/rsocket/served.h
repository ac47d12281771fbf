/* Between a responder and its calls. */
#pragma once

#include "endpoint/endpoint.h"
#include "rsocket/session.h"

/* One call that is being served. It is freed when the endpoint layer releases it. */
typedef struct weir_served {
    weir_exchange exchange;
    struct weir_bodies *bodies; /* of a channel */
    bool streams_replies;
    weir_call call;
} weir_served;

static inline weir_served *weir_served_of(weir_rsocket_stream *stream)
{
    return WEIR_CONTAINER(stream, weir_served, exchange.stream);
}

/* ---- served.c ---- */

/* Opens a call. `token` is the connection's, for a request that has none. */
void weir_served_start(weir_session *session, weir_connection *connection,
                       const weir_rsocket_request *request, weir_bytes token);

void weir_served_pull(weir_exchange *exchange, uint32_t count);

/* The core's events. */
void weir_served_on_credit(weir_rsocket_stream *stream);
void weir_served_on_cancel(weir_rsocket_stream *stream);
void weir_served_on_error(weir_rsocket_stream *stream, uint32_t code, weir_bytes reason);

/* ---- bodies.c: the requests of a channel, as a Flux of bytes with one subscriber ---- */

/* Sets `served->bodies`, and returns a reference for the handler. */
weir_flux *weir_bodies_new(weir_served *served, const weir_rsocket_request *request);

/* The core's events. */
void weir_bodies_on_item(weir_rsocket_stream *stream, weir_bytes data);
void weir_bodies_on_complete(weir_rsocket_stream *stream);

bool weir_bodies_are_read(const struct weir_bodies *bodies);

/* Fails the subscriber, now or when it comes, with `error`, which is borrowed, and lets go of the
 * call. Requests that have all arrived are still delivered if `error` is NULL. */
void weir_bodies_close(weir_served *served, const weir_error *error);

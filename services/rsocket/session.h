/* What both ends share: a session joins a link to the protocol core, and an exchange joins one of
 * its streams to a source of items and a consumer of them.
 *
 *              +-- inbound.c: demand becomes credit -------> consumer
 *     link -- core
 *              +-- outbound.c: credit becomes demand <------ source
 *
 * A session is a scope, so its memory outlives the current task. An exchange may outlive its
 * session, and uses it only while its stream is open. */
#pragma once

#include "flux/operator.h"
#include "link/link.h"
#include "rsocket/connection.h"
#include "rsocket/window.h"

#include <weir/schema.h>

typedef struct weir_session weir_session;

/* Embedded in a call, and zeroed but for its session. */
typedef struct weir_exchange {
    weir_rsocket_stream stream;
    weir_session *session;

    weir_window window;

    struct weir_exchange *prev, *next; /* among those waiting for a turn to send */
    uint32_t pulled;                   /* items asked of the source that have not come */
    uint32_t batch;                    /* how many to ask at once of a source that takes time */
    uint32_t item_size;                /* of late */
    bool is_relayed;                   /* the latest item came from a session, which can pause */
} weir_exchange;

typedef struct weir_session_role {
    weir_rsocket_events events;

    /* Asks the source of an exchange for more items. */
    void (*pull)(weir_exchange *exchange, uint32_t count);

    /* The output has room, and `wants_room` is set. */
    void (*use_room)(weir_session *session);

    /* Follows each read and write while the connection is open. It may close it. */
    void (*review)(weir_session *session);
} weir_session_role;

/* Embedded first in a requester or a responder. */
struct weir_session {
    weir_scope scope;
    weir_rsocket connection;
    const weir_session_role *role;
    weir_link *link; /* NULL once it has closed */
    weir_encoding encoding;
    weir_timer timer;

    weir_task flush_task;
    uint32_t unflushed; /* the weight of what was written since the last flush */
    bool flush_queued;
    bool link_paused;
    bool is_held;    /* by its server, which has no room for more fire-and-forget calls */
    bool wants_room; /* set by the role, to have `use_room` called */

    bool has_fired;         /* a fire-and-forget call, which only the peer's close confirms */
    bool is_stopping;       /* its owner is closing it, and not for a fault of the peer's */
    size_t unsent_at_close; /* when it last looked, while it waits for the peer to close */

    weir_exchange *turns; /* those that have credit to use */

    /* The last resort: a session is not read while another's output, which it feeds, overflows. */
    bool floods; /* it has fed one halfway there */
    weir_session *feeders;
    weir_time stuck_since; /* when the first feeder paused, or a batch was last written */
    weir_session *overflowed;
    weir_session *prev, *next; /* among the feeders of that one */
};

static inline weir_session *weir_session_of(weir_rsocket *connection)
{
    return WEIR_CONTAINER(connection, weir_session, connection);
}

static inline bool weir_session_is_closed(const weir_session *session)
{
    return session->connection.state == WEIR_RSOCKET_CLOSED;
}

/* The frame that opens a call of this shape. */
static inline weir_frame_type weir_frame_type_of(weir_shape shape)
{
    static const weir_frame_type types[] = {
        [WEIR_UNARY] = WEIR_FRAME_REQUEST_RESPONSE,
        [WEIR_SERVER_STREAM] = WEIR_FRAME_REQUEST_STREAM,
        [WEIR_CLIENT_STREAM] = WEIR_FRAME_REQUEST_CHANNEL,
        [WEIR_BIDI_STREAM] = WEIR_FRAME_REQUEST_CHANNEL,
        [WEIR_FIRE_AND_FORGET] = WEIR_FRAME_REQUEST_FNF,
    };
    return types[shape];
}

/* ---- session.c ---- */

/* The hooks of a session's weir_operator. Stopping closes the connection. */
void weir_session_stop(weir_stage *stage);
void weir_session_destroy(weir_stage *stage);

/* Starts a session whose connection has been initialised, and takes the link. */
void weir_session_start(weir_session *session, const weir_session_role *role, weir_link *link);

/* For the `closed` event: sends what is left, unless the peer has gone, and ends the session. */
void weir_session_wind_up(weir_session *session);

/* Closes without waiting for the peer. */
void weir_session_abort(weir_session *session, const char *reason);

/* Frames are written to the link together at the end of a turn, or sooner once they weigh enough
 * that the peer had better start on them, so that both processes work at once. */
enum {
    WEIR_WEIGHT_ITEM = 1,
    WEIR_WEIGHT_CALL = 24,
    WEIR_WEIGHT_FLUSH = 32 * WEIR_WEIGHT_CALL
};

void weir_session_queue_flush(weir_session *session);
void weir_session_flush_early(weir_session *session);

/* Follows anything that may have written a frame. It calls nobody back. */
static inline void weir_session_wrote(weir_session *session, uint32_t weight)
{
    session->unflushed += weight;
    if (!session->flush_queued)
        weir_session_queue_flush(session);
    if (session->unflushed >= WEIR_WEIGHT_FLUSH || session->connection.output.sealed)
        weir_session_flush_early(session);
}

/* Follows a change in `is_held` or `overflowed`: either stops the session's input. */
void weir_session_update_pause(weir_session *session);

/* ---- overflow.c ---- */

/* The session whose input this thread is handling, and which so feeds whatever is written now. */
extern WEIR_THREAD_LOCAL weir_session *weir_session_reading;

/* Follows a write: pauses the session that fed it, if the output overflows. */
void weir_overflow_check(weir_session *session);

/* The output has room again, or is gone: resumes the sessions that feed it. */
void weir_overflow_end(weir_session *session);

/* The session has closed, and waits for no other. */
void weir_overflow_leave(weir_session *feeder);

/* Whether the peer has read nothing for too long, while calls that are not its own wait for it. */
bool weir_overflow_holds_others_up(const weir_session *session, weir_time now);

/* ---- inbound.c ---- */

/* The credit to open a stream with, for a consumer that has `demand`. */
uint32_t weir_inbound_open(weir_exchange *exchange, const weir_stage *consumer);

/* Follows new demand: grants what it and the window allow, once that is worth a frame. */
void weir_inbound_top_up(weir_exchange *exchange, const weir_stage *consumer);

/* Delivers an item that took `size` bytes on the wire, and tops the credit up. */
void weir_inbound_deliver(weir_exchange *exchange, weir_stage *consumer, weir_value item,
                          size_t size);

/* Tells the peer to send no more, if it still may. From a requester this ends the stream. */
void weir_inbound_cancel(weir_exchange *exchange);

/* ---- outbound.c ---- */

/* The `pump` of a session's weir_operator: gives exchanges their turns. */
void weir_outbound_pump(weir_stage *stage);

/* The `credit` event: has the source pulled, in its turn. */
void weir_outbound_wake(weir_rsocket_stream *stream);

/* Gives up the exchange's turn. It must follow the end of its sending, however that came. */
void weir_outbound_leave(weir_exchange *exchange);

/* Sends an item that was pulled, if the stream still takes one. A failure sends nothing. */
weir_error *weir_outbound_send(weir_exchange *exchange, const ProtobufCMessage *item, bool last);

/* Ends the items or, with an error, which is borrowed, the stream. Harmless if that has ended. */
void weir_outbound_end(weir_exchange *exchange, const weir_error *error);

/* The error for a message that the core would not send. */
weir_error *weir_outbound_oversize(const weir_session *session);

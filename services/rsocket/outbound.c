/* Turns a peer's credit into demand on a source, while the output has room, a stream at a time.
 *
 * Demand cannot be taken back, and the next item may be huge. So a source that answers at once is
 * asked for one item at a time. One that takes time is asked for a batch, which grows for as long
 * as its items, at their recent size, would fit the output. Only another connection, which can be
 * paused if they do not, is asked for very many. */
#include "rsocket/session.h"

#include "rsocket/status.h"

#include <utlist.h>

enum {
    TURN_ITEMS = WEIR_BUDGET / 2, /* fewer than would make a source yield, and so seem slow */
    TURN_BYTES = 256 * 1024,
    FIRST_BATCH = 16,
    BATCH_GROWTH = 4,
    LOCAL_BATCH = WEIR_BUDGET, /* so that a source that only yielded is soon asked singly again */
    BATCH_BYTES = 4 << 20,     /* enough to fill a long path */
    FRAME_OVERHEAD = WEIR_FRAME_PREFIX_SIZE + WEIR_FRAME_HEADER_SIZE
};

/* Whether to ask for more: there is credit for it, and half of the last batch has come. */
static bool wants_turn(const weir_exchange *exchange)
{
    return exchange->stream.sending && exchange->stream.send_credit > exchange->pulled &&
           exchange->pulled <= exchange->batch / 2;
}

static inline void queue_for_turn(weir_exchange *exchange)
{
    if (exchange->prev || !wants_turn(exchange))
        return;
    DL_APPEND(exchange->session->turns, exchange);
    weir_stage_schedule(&exchange->session->scope.stage);
}

void weir_outbound_wake(weir_rsocket_stream *stream)
{
    queue_for_turn((weir_exchange *)stream);
}

void weir_outbound_leave(weir_exchange *exchange)
{
    if (!exchange->prev)
        return;
    DL_DELETE(exchange->session->turns, exchange);
    exchange->prev = NULL;
}

static void pull(weir_exchange *exchange, uint32_t count)
{
    exchange->pulled += count;
    exchange->session->role->pull(exchange, count);
}

static void pull_batch(weir_exchange *exchange)
{
    uint64_t batch = exchange->batch ? (uint64_t)exchange->batch * BATCH_GROWTH : FIRST_BATCH;
    uint64_t fits = BATCH_BYTES / ((uint64_t)exchange->item_size + FRAME_OVERHEAD);

    if (batch > fits)
        batch = fits > WEIR_WINDOW_MIN ? fits : WEIR_WINDOW_MIN;
    if (batch > LOCAL_BATCH && !exchange->is_relayed)
        batch = LOCAL_BATCH;
    if (batch > exchange->stream.send_credit)
        batch = exchange->stream.send_credit;
    exchange->batch = (uint32_t)batch;
    if (batch > exchange->pulled)
        pull(exchange, (uint32_t)batch - exchange->pulled);
}

static void take_turn(weir_exchange *exchange)
{
    const weir_rsocket *connection = &exchange->session->connection;
    size_t bytes = 0;

    for (int items = 0; exchange->pulled == 0; items++) {
        if (items == TURN_ITEMS || bytes >= TURN_BYTES || !wants_turn(exchange) ||
            weir_rsocket_is_full(connection))
            return;
        pull(exchange, 1);
        bytes += exchange->item_size;
    }
    if (exchange->stream.sending)
        pull_batch(exchange);
}

void weir_outbound_pump(weir_stage *stage)
{
    weir_session *session = (weir_session *)stage;
    weir_exchange *exchange = NULL;

    if (session->wants_room && !weir_rsocket_is_full(&session->connection))
        session->role->use_room(session);
    if (!weir_rsocket_is_full(&session->connection) && (exchange = session->turns)) {
        take_turn(exchange);
        weir_outbound_leave(exchange);
        queue_for_turn(exchange);
    }
    if (!weir_rsocket_is_full(&session->connection) && (session->turns || session->wants_room))
        weir_stage_schedule(stage);
    session->scope.loop->budget = 0; /* a turn is a whole task's work */
}

weir_error *weir_outbound_oversize(const weir_session *session)
{
    return weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                          "a message is over the limit of %zu bytes, or its metadata over %d",
                          session->connection.limits.message_size, WEIR_METADATA_MAX_SIZE);
}

/* Follows a rise at once, and a fall slowly. */
static void note_size(weir_exchange *exchange, size_t size)
{
    uint32_t fading = exchange->item_size - exchange->item_size / 16;

    exchange->item_size = size > fading ? (uint32_t)size : fading;
}

weir_error *weir_outbound_send(weir_exchange *exchange, const ProtobufCMessage *item, bool last)
{
    weir_session *session = exchange->session;

    if (!exchange->stream.sending)
        return NULL;
    if (exchange->stream.send_credit == 0)
        return weir_error_new(WEIR_INTERNAL, "a source emitted more than was requested");

    weir_buffer *out = weir_rsocket_begin_item(&session->connection);
    size_t start = out->size;
    weir_error *error = weir_message_encode(session->encoding, item, out);
    if (error) {
        weir_rsocket_abandon(&session->connection);
        return error;
    }
    note_size(exchange, out->size - start);
    if (!weir_rsocket_end_item(&session->connection, &exchange->stream, last))
        return weir_outbound_oversize(session);

    if (last) {
        weir_outbound_leave(exchange);
    } else {
        exchange->pulled--;
        exchange->is_relayed = weir_session_reading != NULL;
        queue_for_turn(exchange);
    }
    weir_session_wrote(session, last ? WEIR_WEIGHT_CALL : WEIR_WEIGHT_ITEM);
    return NULL;
}

void weir_outbound_end(weir_exchange *exchange, const weir_error *error)
{
    if (!weir_rsocket_is_open(&exchange->stream))
        return;
    if (error)
        weir_status_send(&exchange->session->connection, &exchange->stream, error);
    else
        weir_rsocket_complete(&exchange->session->connection, &exchange->stream);
    weir_outbound_leave(exchange);
    weir_session_wrote(exchange->session, WEIR_WEIGHT_CALL);
}

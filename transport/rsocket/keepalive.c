/* Both ends probe three times within the silence limit, and take any byte as a sign of life. Some
 * peers count only KEEPALIVE frames, so those overtake queued data. A probe holds the time at which
 * it was sent, and its echo gives the round trip. */
#include "rsocket/core.h"

enum {
    POSITION_SIZE = 8, /* a place in the stream of bytes, for resumption; always 0 here */
    STAMP_SIZE = 8,
    QUIET_SIZE = 32 * 1024,     /* an echo that follows more than this has waited in a queue */
    MAX_URGENT_SIZE = 64 * 1024 /* a peer that reads none of these needs no more */
};

weir_time weir_rsocket_probe_interval(const weir_rsocket *connection)
{
    return connection->limits.silence / 3;
}

static void write_keepalive(weir_rsocket *connection, uint32_t flags, weir_bytes data)
{
    weir_buffer *out = &connection->output.urgent;
    size_t size = WEIR_FRAME_HEADER_SIZE + POSITION_SIZE + data.size;

    if (out->size + size > MAX_URGENT_SIZE)
        return;

    uint8_t *to = weir_buffer_extend(out, WEIR_FRAME_PREFIX_SIZE + size);
    to = weir_store_number(to, WEIR_FRAME_PREFIX_SIZE, (uint32_t)size);
    to = weir_frame_store_header(to, 0, WEIR_FRAME_KEEPALIVE, flags);
    weir_store_bytes(weir_store_long(to, 0), data);
}

void weir_rsocket_probe(weir_rsocket *connection)
{
    uint8_t stamp[STAMP_SIZE];

    connection->probed_at = connection->now;
    connection->since_probe = 0;
    weir_store_long(stamp, (uint64_t)connection->now);
    write_keepalive(connection, WEIR_FLAG_RESPOND, (weir_bytes){stamp, sizeof stamp});
}

/* The estimate rises slowly, and not at all for an echo that waited behind data: windows would grow
 * with it, and so make the next echo later still. */
static void measure_round_trip(weir_rsocket *connection, weir_bytes echo)
{
    if (echo.size != STAMP_SIZE || weir_load_long(echo.data) != (uint64_t)connection->probed_at)
        return;

    weir_time sample = connection->now - connection->probed_at;
    weir_time rise = connection->since_probe <= QUIET_SIZE ? connection->round_trip / 4 : 0;
    weir_time most = connection->round_trip + rise;
    connection->round_trip = most > 0 && most < sample ? most : sample;
}

void weir_rsocket_on_keepalive(weir_rsocket *connection, const weir_frame *frame)
{
    weir_bytes data = frame->data;
    weir_bytes position;

    if (!weir_bytes_take(&data, POSITION_SIZE, &position))
        return;
    if (frame->flags & WEIR_FLAG_RESPOND) {
        write_keepalive(connection, 0, data);
        return;
    }
    measure_round_trip(connection, data);
    if (connection->state == WEIR_RSOCKET_OPENING) {
        connection->state = WEIR_RSOCKET_OPEN;
        connection->events->ready(connection);
    }
}

/* Until the handshake ends, `probed_at` is when it began. */
static weir_time expiry(const weir_rsocket *connection)
{
    if (connection->state == WEIR_RSOCKET_OPENING)
        return connection->probed_at + connection->limits.setup;
    return connection->paused ? INT64_MAX : connection->heard_at + connection->limits.silence;
}

weir_time weir_rsocket_deadline(const weir_rsocket *connection)
{
    weir_time probe_at = connection->probed_at + weir_rsocket_probe_interval(connection);

    if (connection->state == WEIR_RSOCKET_OPEN && probe_at < expiry(connection))
        return probe_at;
    return expiry(connection);
}

static void give_up(weir_rsocket *connection)
{
    const char *reason = "the peer has gone silent";

    if (connection->state == WEIR_RSOCKET_OPENING)
        reason = "the peer did not finish the RSocket handshake in time";
    else if (connection->stalled)
        reason = "the peer does not read the replies to its calls";
    weir_rsocket_close(connection, WEIR_WIRE_CONNECTION_ERROR, reason);
}

void weir_rsocket_tick(weir_rsocket *connection, weir_time now)
{
    connection->now = now;
    if (connection->state == WEIR_RSOCKET_CLOSED || now < weir_rsocket_deadline(connection))
        return;
    if (now >= expiry(connection)) {
        give_up(connection);
        return;
    }
    weir_output_trim(&connection->output);
    weir_rsocket_probe(connection);
    if (weir_rsocket_wants_input(connection))
        weir_rsocket_expire_assemblies(connection);
}

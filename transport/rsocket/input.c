/* Cuts input into frames, and decides when to stop taking it. */
#include "rsocket/core.h"

enum {
    FRAME_START_SIZE = WEIR_FRAME_PREFIX_SIZE + WEIR_FRAME_HEADER_SIZE,
    MAX_FIELDS_SIZE = 16, /* the header, a credit and a length of metadata */
    MAX_CONTROL_SIZE = 2 * WEIR_METADATA_MAX_SIZE
};

static bool is_message(const weir_frame *frame)
{
    return frame->stream_id != 0 &&
           (frame->type == WEIR_FRAME_PAYLOAD || weir_frame_is_request(frame->type));
}

static bool is_understood(const weir_frame *frame)
{
    return (frame->type >= WEIR_FRAME_SETUP && frame->type <= WEIR_FRAME_RESUME_OK) ||
           (frame->flags & WEIR_FLAG_IGNORE);
}

static bool awaits_setup(const weir_rsocket *connection)
{
    return connection->is_server && connection->state == WEIR_RSOCKET_OPENING;
}

/* Closes the connection, as soon as its first header is in, if the peer is no RSocket client. */
static bool refuse_opening(weir_rsocket *connection, const weir_frame *header, size_t size)
{
    if (header->type == WEIR_FRAME_RESUME)
        weir_rsocket_close(connection, WEIR_WIRE_REJECTED_RESUME,
                           "session resumption is not supported");
    else if (header->type != WEIR_FRAME_SETUP || header->stream_id != 0)
        weir_rsocket_close(connection, WEIR_WIRE_INVALID_SETUP, "expected an RSocket SETUP frame");
    else if (size > MAX_CONTROL_SIZE)
        weir_rsocket_close(connection, WEIR_WIRE_INVALID_SETUP, "the SETUP frame is too large");
    return connection->state == WEIR_RSOCKET_CLOSED;
}

/* Decides, from its header, not to wait for the rest of a frame, and says whether it did. */
static bool refuse_unfinished(weir_rsocket *connection, const weir_frame *header, size_t size)
{
    const size_t overhead = MAX_FIELDS_SIZE + WEIR_METADATA_MAX_SIZE;

    if (!is_understood(header)) {
        weir_rsocket_close(connection, WEIR_WIRE_CONNECTION_ERROR,
                           "the peer sent something that is not an RSocket frame");
        return true;
    }
    return is_message(header) && size > overhead &&
           weir_rsocket_refuse_oversize(connection, header, 0, size - overhead);
}

static void on_frame(weir_rsocket *connection, weir_bytes bytes)
{
    weir_frame frame;

    if (!weir_frame_parse(bytes, &frame))
        weir_rsocket_close(connection, WEIR_WIRE_CONNECTION_ERROR, "a frame is cut short");
    else if (awaits_setup(connection) && refuse_opening(connection, &frame, bytes.size))
        return;
    else if (!is_understood(&frame))
        weir_rsocket_close(connection, WEIR_WIRE_CONNECTION_ERROR, "a frame has an unknown type");
    else if (frame.stream_id == 0)
        weir_rsocket_on_connection_frame(connection, &frame);
    else
        weir_rsocket_on_stream_frame(connection, &frame);
}

/* A server stops reading a client whose frames add to output that is past the limit. A client
 * never does, or two ends that both had much to say could each wait for the other. */
static void on_frame_with_backpressure(weir_rsocket *connection, weir_bytes bytes)
{
    size_t before = connection->output.sealed_size + connection->output.open.size;

    on_frame(connection, bytes);
    if (connection->is_server &&
        connection->output.sealed_size + connection->output.open.size > before &&
        weir_rsocket_is_overflowing(connection))
        connection->stalled = true;
}

/* After closing, it listens only for the peer's doing the same, as neither need then wait. */
static size_t skip_frame(weir_rsocket *connection, weir_bytes input, size_t size)
{
    weir_frame header;

    if (input.size < FRAME_START_SIZE)
        return 0;
    weir_frame_parse_header(input.data + WEIR_FRAME_PREFIX_SIZE, &header);
    if (header.stream_id == 0 && header.type == WEIR_FRAME_ERROR)
        connection->has_last_word = false;
    connection->skipping = size;
    return WEIR_FRAME_PREFIX_SIZE;
}

/* Uses the start of `input`, and returns how much. 0 means that it needs more. */
static size_t consume(weir_rsocket *connection, weir_bytes input)
{
    if (connection->skipping > 0) {
        size_t skipped = input.size < connection->skipping ? input.size : connection->skipping;
        connection->skipping -= skipped;
        return skipped;
    }
    if (input.size < WEIR_FRAME_PREFIX_SIZE)
        return 0;

    const uint8_t *start = input.data + WEIR_FRAME_PREFIX_SIZE;
    size_t size = weir_load_number(input.data, WEIR_FRAME_PREFIX_SIZE);
    if (connection->state == WEIR_RSOCKET_CLOSED)
        return skip_frame(connection, input, size);
    if (input.size >= WEIR_FRAME_PREFIX_SIZE + size) {
        on_frame_with_backpressure(connection, (weir_bytes){start, size});
        return WEIR_FRAME_PREFIX_SIZE + size;
    }
    if (input.size < FRAME_START_SIZE)
        return 0;

    weir_frame header;
    weir_frame_parse_header(start, &header);
    if (awaits_setup(connection) ? !refuse_opening(connection, &header, size)
                                 : !refuse_unfinished(connection, &header, size))
        return 0;
    connection->skipping = WEIR_FRAME_PREFIX_SIZE + size - input.size;
    return input.size;
}

size_t weir_rsocket_receive(weir_rsocket *connection, weir_bytes input, weir_time now)
{
    size_t used = 0;

    connection->now = now;
    if (input.size > connection->held)
        connection->heard_at = now;
    while (used < input.size &&
           (weir_rsocket_wants_input(connection) || connection->state == WEIR_RSOCKET_CLOSED)) {
        size_t step = consume(connection, (weir_bytes){input.data + used, input.size - used});
        if (step == 0)
            break;
        used += step;
        connection->since_probe += step;
    }
    connection->held = input.size - used;
    return used;
}

/* The peer was not being read, so it is not to blame for the time that has passed. */
static void forgive_silence(weir_rsocket *connection, weir_time now)
{
    connection->heard_at = now;
    for (weir_assembly *assembly = connection->assemblies; assembly; assembly = assembly->next)
        assembly->touched_at = now;
}

void weir_rsocket_pause(weir_rsocket *connection)
{
    connection->paused = true;
}

void weir_rsocket_resume(weir_rsocket *connection, weir_time now)
{
    connection->paused = false;
    forgive_silence(connection, now);
}

void weir_rsocket_sent(weir_rsocket *connection, size_t unsent, weir_time now)
{
    connection->unsent = unsent;
    if (connection->stalled && unsent == 0) {
        forgive_silence(connection, now); /* a peer that reads is alive */
        connection->stalled = weir_rsocket_is_full(connection);
    }
}

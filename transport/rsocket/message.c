/* Writes requests and items in place: room for the header, then the caller's bytes, then the
 * header, once the size is known. Only a message too large for one frame is copied. */
#include "rsocket/core.h"

#include <assert.h>

enum {
    START_SIZE = WEIR_FRAME_PREFIX_SIZE + WEIR_FRAME_HEADER_SIZE,
    CREDIT_SIZE = 4,
    FRAGMENT_SIZE = WEIR_OUTPUT_BATCH_SIZE /* so that a keepalive can pass between two */
};

static bool carries_credit(weir_frame_type type)
{
    return type == WEIR_FRAME_REQUEST_STREAM || type == WEIR_FRAME_REQUEST_CHANNEL;
}

/* Some peers cannot reassemble, so they get fragments only where one frame will not do. */
static size_t largest_frame(const weir_rsocket *connection)
{
    return connection->peer_is_weir ? FRAGMENT_SIZE : WEIR_FRAME_MAX_SIZE;
}

/* Cuts the message down to its first frame, and writes the rest as more. Its metadata is small
 * enough to be all in the first. */
static void split(weir_rsocket *connection, uint32_t stream_id, bool last)
{
    const size_t step = FRAGMENT_SIZE - WEIR_FRAME_HEADER_SIZE;
    weir_output *output = &connection->output;
    weir_buffer whole = output->open;
    size_t at = connection->message_start + START_SIZE + step;

    output->open = (weir_buffer){0};
    weir_buffer_append(&output->open, whole.data, at);
    for (; at < whole.size; at += step) {
        weir_frame fragment = {.stream_id = stream_id,
                               .type = WEIR_FRAME_PAYLOAD,
                               .flags = WEIR_FLAG_NEXT | WEIR_FLAG_FOLLOWS,
                               .data = {whole.data + at, step}};

        if (whole.size - at <= step) {
            fragment.flags = WEIR_FLAG_NEXT | (last ? WEIR_FLAG_COMPLETE : 0);
            fragment.data.size = whole.size - at;
        }
        weir_frame_write(weir_output_tail(output), &fragment);
    }
    weir_buffer_free(&whole);
}

static inline void frame_message(weir_rsocket *connection, uint32_t stream_id, weir_frame_type type,
                                 uint32_t flags, bool last)
{
    const weir_buffer *out = &connection->output.open;
    uint8_t *to = out->data + connection->message_start;
    size_t size = out->size - connection->message_start - WEIR_FRAME_PREFIX_SIZE;
    bool fits = size <= largest_frame(connection);

    if (!fits)
        flags |= WEIR_FLAG_FOLLOWS;
    else if (last)
        flags |= WEIR_FLAG_COMPLETE;
    to = weir_store_number(to, WEIR_FRAME_PREFIX_SIZE, (uint32_t)(fits ? size : FRAGMENT_SIZE));
    weir_frame_store_header(to, stream_id, type, flags);
    if (!fits)
        split(connection, stream_id, last);
}

static bool data_is_oversize(const weir_rsocket *connection)
{
    return connection->output.open.size - connection->data_start > connection->limits.message_size;
}

static weir_buffer *begin(weir_rsocket *connection, size_t room)
{
    weir_buffer *out = weir_output_tail(&connection->output);

    connection->message_start = out->size;
    weir_buffer_extend(out, room);
    connection->data_start = out->size;
    return out;
}

void weir_rsocket_abandon(weir_rsocket *connection)
{
    connection->output.open.size = connection->message_start;
}

weir_buffer *weir_rsocket_begin_item(weir_rsocket *connection)
{
    return begin(connection, START_SIZE);
}

bool weir_rsocket_end_item(weir_rsocket *connection, weir_rsocket_stream *stream, bool last)
{
    assert(stream->sending && stream->send_credit > 0);
    if (data_is_oversize(connection)) {
        weir_rsocket_abandon(connection);
        return false;
    }
    last |= stream->type == WEIR_FRAME_REQUEST_RESPONSE;
    frame_message(connection, stream->entry.id, WEIR_FRAME_PAYLOAD, WEIR_FLAG_NEXT, last);
    stream->send_credit--;
    if (last)
        weir_rsocket_end_sending(connection, stream);
    return true;
}

static size_t request_start_size(weir_frame_type type)
{
    return START_SIZE + (carries_credit(type) ? CREDIT_SIZE : 0) + WEIR_FRAME_METADATA_LENGTH_SIZE;
}

weir_buffer *weir_rsocket_begin_request(weir_rsocket *connection, weir_frame_type type)
{
    assert(connection->state == WEIR_RSOCKET_OPEN && !connection->is_server);
    return begin(connection, request_start_size(type));
}

weir_buffer *weir_rsocket_begin_data(weir_rsocket *connection)
{
    connection->data_start = connection->output.open.size;
    return &connection->output.open;
}

/* Ids are odd, and wrap round past those still in use. */
static uint32_t next_stream_id(weir_rsocket *connection)
{
    do {
        connection->last_stream_id = (connection->last_stream_id + 2) & WEIR_FRAME_MAX_ID;
    } while (weir_rsocket_find(connection, connection->last_stream_id));
    return connection->last_stream_id;
}

bool weir_rsocket_end_request(weir_rsocket *connection, weir_rsocket_stream *stream,
                              weir_frame_type type, uint32_t credit, bool last)
{
    uint8_t *to = connection->output.open.data + connection->message_start + START_SIZE;
    size_t metadata_size =
        connection->data_start - connection->message_start - request_start_size(type);
    bool is_channel = type == WEIR_FRAME_REQUEST_CHANNEL;

    if (metadata_size > WEIR_METADATA_MAX_SIZE || data_is_oversize(connection)) {
        weir_rsocket_abandon(connection);
        return false;
    }
    if (carries_credit(type))
        to = weir_store_number(to, CREDIT_SIZE, credit);
    weir_store_number(to, WEIR_FRAME_METADATA_LENGTH_SIZE, (uint32_t)metadata_size);

    *stream = (weir_rsocket_stream){
        .entry.id = next_stream_id(connection),
        .receive_credit = carries_credit(type) ? credit : 1,
        .type = type,
        .is_requester = true,
        .sending = is_channel && !last,
        .receiving = type != WEIR_FRAME_REQUEST_FNF,
    };
    if (stream->receiving)
        weir_stream_table_add(&connection->streams, &stream->entry);
    frame_message(connection, stream->entry.id, type, WEIR_FLAG_METADATA, is_channel && last);
    return true;
}

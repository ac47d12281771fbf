#include "rsocket/frame.h"

#include <assert.h>

static bool has_number(weir_frame_type type)
{
    return type == WEIR_FRAME_REQUEST_STREAM || type == WEIR_FRAME_REQUEST_CHANNEL ||
           type == WEIR_FRAME_REQUEST_N || type == WEIR_FRAME_ERROR;
}

/* METADATA_PUSH has nothing but metadata, and so no length for it. */
static bool has_metadata_length(const weir_frame *frame)
{
    return (frame->flags & WEIR_FLAG_METADATA) &&
           (frame->type == WEIR_FRAME_PAYLOAD || weir_frame_is_request(frame->type));
}

bool weir_frame_parse(weir_bytes bytes, weir_frame *frame)
{
    weir_bytes header;

    if (!weir_bytes_take(&bytes, WEIR_FRAME_HEADER_SIZE, &header))
        return false;
    weir_frame_parse_header(header.data, frame);
    if (frame->type == WEIR_FRAME_PAYLOAD && (frame->flags & WEIR_FLAG_COMPLETE))
        frame->flags &= ~(uint32_t)WEIR_FLAG_FOLLOWS; /* as the protocol asks */
    if (has_number(frame->type) && !weir_bytes_take_number(&bytes, 4, &frame->number))
        return false;
    if (has_metadata_length(frame) &&
        !weir_bytes_take_counted(&bytes, WEIR_FRAME_METADATA_LENGTH_SIZE, &frame->metadata))
        return false;
    if (frame->type == WEIR_FRAME_METADATA_PUSH)
        frame->metadata = bytes;
    else
        frame->data = bytes;
    return true;
}

/* Appends a prefix and a header, and returns the room for a body of `size` bytes. */
static uint8_t *append_frame(weir_buffer *out, const weir_frame *frame, size_t size)
{
    size += WEIR_FRAME_HEADER_SIZE;
    assert(size <= WEIR_FRAME_MAX_SIZE);

    uint8_t *to = weir_buffer_extend(out, WEIR_FRAME_PREFIX_SIZE + size);
    to = weir_store_number(to, WEIR_FRAME_PREFIX_SIZE, (uint32_t)size);
    return weir_frame_store_header(to, frame->stream_id, frame->type, frame->flags);
}

static uint8_t *store_counted(uint8_t *to, size_t width, weir_bytes bytes)
{
    return weir_store_bytes(weir_store_number(to, width, (uint32_t)bytes.size), bytes);
}

void weir_frame_write(weir_buffer *out, const weir_frame *frame)
{
    size_t number_size = has_number(frame->type) ? 4 : 0;
    size_t length_size = has_metadata_length(frame) ? WEIR_FRAME_METADATA_LENGTH_SIZE : 0;
    uint8_t *to = append_frame(out, frame,
                               number_size + length_size + frame->metadata.size + frame->data.size);

    to = weir_store_number(to, number_size, frame->number);
    to = store_counted(to, length_size, frame->metadata);
    weir_store_bytes(to, frame->data);
}

bool weir_frame_parse_setup(const weir_frame *frame, weir_frame_setup *setup)
{
    weir_bytes rest = frame->data;
    weir_bytes unused;

    *setup = (weir_frame_setup){0};
    return weir_bytes_take_number(&rest, 2, &setup->major_version) &&
           weir_bytes_take(&rest, 2, &unused) && /* the minor version */
           weir_bytes_take_number(&rest, 4, &setup->keepalive_ms) &&
           weir_bytes_take_number(&rest, 4, &setup->lifetime_ms) &&
           (!(frame->flags & WEIR_FLAG_RESUME) || weir_bytes_take_counted(&rest, 2, &unused)) &&
           weir_bytes_take_counted(&rest, 1, &setup->metadata_type) &&
           weir_bytes_take_counted(&rest, 1, &setup->data_type) &&
           (!(frame->flags & WEIR_FLAG_METADATA) ||
            weir_bytes_take_counted(&rest, WEIR_FRAME_METADATA_LENGTH_SIZE, &setup->metadata));
}

void weir_frame_write_setup(weir_buffer *out, const weir_frame_setup *setup)
{
    enum {
        FIXED_SIZE = 4 + 4 + 4 + 1 + 1 + WEIR_FRAME_METADATA_LENGTH_SIZE
    };
    const weir_frame frame = {.type = WEIR_FRAME_SETUP, .flags = WEIR_FLAG_METADATA};
    uint8_t *to = append_frame(out, &frame,
                               FIXED_SIZE + setup->metadata_type.size + setup->data_type.size +
                                   setup->metadata.size);

    to = weir_store_number(to, 4, setup->major_version << 16);
    to = weir_store_number(to, 4, setup->keepalive_ms);
    to = weir_store_number(to, 4, setup->lifetime_ms);
    to = store_counted(to, 1, setup->metadata_type);
    to = store_counted(to, 1, setup->data_type);
    store_counted(to, WEIR_FRAME_METADATA_LENGTH_SIZE, setup->metadata);
}

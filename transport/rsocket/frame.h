/* The frames of RSocket 1.0. On the wire each follows its length in three bytes:
 *
 *     stream id (4) | type and flags (2) | fields of the type | metadata length (3), metadata |
 * data
 */
#pragma once

#include "rsocket/bytes.h"

enum {
    WEIR_FRAME_PREFIX_SIZE = 3,
    WEIR_FRAME_HEADER_SIZE = 6,
    WEIR_FRAME_METADATA_LENGTH_SIZE = 3,
    WEIR_FRAME_MAX_SIZE = 0xffffff, /* without the prefix */
    WEIR_FRAME_MAX_ID = 0x7fffffff,
    WEIR_FRAME_UNBOUNDED = 0x7fffffff /* as a credit: never runs out */
};

typedef enum weir_frame_type {
    WEIR_FRAME_SETUP = 0x01,
    WEIR_FRAME_LEASE = 0x02,
    WEIR_FRAME_KEEPALIVE = 0x03,
    WEIR_FRAME_REQUEST_RESPONSE = 0x04,
    WEIR_FRAME_REQUEST_FNF = 0x05,
    WEIR_FRAME_REQUEST_STREAM = 0x06,
    WEIR_FRAME_REQUEST_CHANNEL = 0x07,
    WEIR_FRAME_REQUEST_N = 0x08,
    WEIR_FRAME_CANCEL = 0x09,
    WEIR_FRAME_PAYLOAD = 0x0a,
    WEIR_FRAME_ERROR = 0x0b,
    WEIR_FRAME_METADATA_PUSH = 0x0c,
    WEIR_FRAME_RESUME = 0x0d,
    WEIR_FRAME_RESUME_OK = 0x0e,
    WEIR_FRAME_EXTENSION = 0x3f
} weir_frame_type;

enum {
    WEIR_FLAG_IGNORE = 0x200,
    WEIR_FLAG_METADATA = 0x100,
    WEIR_FLAG_FOLLOWS = 0x80,
    WEIR_FLAG_COMPLETE = 0x40,
    WEIR_FLAG_NEXT = 0x20,
    WEIR_FLAG_RESPOND = 0x80, /* of KEEPALIVE */
    WEIR_FLAG_RESUME = 0x80,  /* of SETUP */
    WEIR_FLAG_LEASE = 0x40    /* of SETUP */
};

/* The codes of an ERROR frame. Those below APPLICATION_ERROR end the connection. */
enum {
    WEIR_WIRE_INVALID_SETUP = 0x001,
    WEIR_WIRE_UNSUPPORTED_SETUP = 0x002,
    WEIR_WIRE_REJECTED_SETUP = 0x003,
    WEIR_WIRE_REJECTED_RESUME = 0x004,
    WEIR_WIRE_CONNECTION_ERROR = 0x101,
    WEIR_WIRE_CONNECTION_CLOSE = 0x102,
    WEIR_WIRE_APPLICATION_ERROR = 0x201,
    WEIR_WIRE_REJECTED = 0x202,
    WEIR_WIRE_CANCELED = 0x203,
    WEIR_WIRE_INVALID = 0x204,
    WEIR_WIRE_STATUS = 0x300 /* plus a status code */
};

/* A frame, pointing into the bytes that it was parsed from or will be written from. */
typedef struct weir_frame {
    uint32_t stream_id;
    weir_frame_type type;
    uint32_t flags;
    uint32_t number; /* the credit of a request or REQUEST_N; the code of an ERROR */
    weir_bytes metadata;
    weir_bytes data; /* of SETUP and KEEPALIVE: all that follows the header */
} weir_frame;

/* The body of a SETUP frame. */
typedef struct weir_frame_setup {
    uint32_t major_version;
    uint32_t keepalive_ms;
    uint32_t lifetime_ms;
    weir_bytes metadata_type;
    weir_bytes data_type;
    weir_bytes metadata;
} weir_frame_setup;

static inline bool weir_frame_is_request(weir_frame_type type)
{
    return type >= WEIR_FRAME_REQUEST_RESPONSE && type <= WEIR_FRAME_REQUEST_CHANNEL;
}

/* Parses one frame without its prefix. False if it is cut short. */
bool weir_frame_parse(weir_bytes bytes, weir_frame *frame);

/* Parses the header alone, of which `header` must hold all. */
static inline void weir_frame_parse_header(const uint8_t *header, weir_frame *frame)
{
    uint32_t type_and_flags = weir_load_number(header + 4, 2);

    *frame = (weir_frame){
        .stream_id = weir_load_number(header, 4) & WEIR_FRAME_MAX_ID,
        .type = (weir_frame_type)(type_and_flags >> 10),
        .flags = type_and_flags & 0x3ff,
    };
}

/* Writes a header, and returns the place after it. */
static inline uint8_t *weir_frame_store_header(uint8_t *to, uint32_t stream_id,
                                               weir_frame_type type, uint32_t flags)
{
    to = weir_store_number(to, 4, stream_id);
    return weir_store_number(to, 2, (uint32_t)type << 10 | flags);
}

/* Appends a frame with its prefix. It has metadata if its flags say so, and must fit one frame. */
void weir_frame_write(weir_buffer *out, const weir_frame *frame);

/* Parses the body of a SETUP frame. False if it is cut short. */
bool weir_frame_parse_setup(const weir_frame *frame, weir_frame_setup *setup);

/* Appends a SETUP frame with its prefix. Each type name is at most 255 bytes. */
void weir_frame_write_setup(weir_buffer *out, const weir_frame_setup *setup);

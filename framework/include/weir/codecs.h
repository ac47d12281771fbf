/* Codecs: from a stream of bytes, cut anywhere, to frames, and back. Each consumes its source,
 * whose items are weir_bytes or strings. weir/message_codecs.h has those for protobuf and JSON.
 *
 * A frame is weir_bytes that point into the source's item, unless it spans several. A splitter asks
 * for one item at a time, and only when a frame is wanted. A frame of more than `limit` bytes, or
 * 32 MiB if that is 0, fails the stream with WEIR_RESOURCE_EXHAUSTED as soon as that is known. */
#pragma once

#include <weir/flux.h>

WEIR_BEGIN

/* Lines, without their LF or CRLF, or the first one's byte order mark. The last needs no end. */
weir_flux *weir_flux_split_lines(weir_flux *source, size_t limit);

/* Ends each item with LF. One that holds a line break fails with WEIR_INVALID_ARGUMENT. */
weir_flux *weir_flux_join_lines(weir_flux *source);

/* Copies each item into a string. One that holds a NUL fails with WEIR_INVALID_ARGUMENT. */
weir_flux *weir_flux_to_strings(weir_flux *source);

/* A header that says how many bytes follow it. Zeroed, it is four bytes, the highest first. */
typedef struct weir_length_prefix {
    uint8_t length_size;   /* 1 to 8 */
    uint8_t length_offset; /* in the header */
    uint8_t header_size;   /* 0 if the length is last */
    bool little_endian;
    bool keeps_header; /* the header is part of each frame */
    size_t limit;
} weir_length_prefix;

/* `prefix` may be NULL. A source that ends within a frame fails with WEIR_DATA_LOSS. */
weir_flux *weir_flux_split_length_prefixed(weir_flux *source, const weir_length_prefix *prefix);

/* Puts a header before each item, with zeros around the length; or, with `keeps_header`, sets the
 * length in the header that the item starts with. */
weir_flux *weir_flux_join_length_prefixed(weir_flux *source, const weir_length_prefix *prefix);

WEIR_END

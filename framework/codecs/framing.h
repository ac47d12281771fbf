/* What a codec supplies, to be split and joined by the shared operators. */
#pragma once

#include "flux/operator.h"

#include <weir/codecs.h>

/* Where the first frame lies in some bytes. */
typedef struct weir_extent {
    size_t start;
    uint64_t size; /* or, until that is known, the least that it can be */
    size_t end;    /* of what follows it too, and perhaps beyond the bytes; 0 until it is known */
} weir_extent;

typedef struct weir_framing {
    const char *unit; /* for messages: "line" */
    /* The first `seen` bytes are known not to hold the end. It may call weir_fail(). */
    weir_extent (*find)(const weir_length_prefix *prefix, weir_bytes bytes, size_t seen);
    bool is_lines; /* a frame ends at LF, or with the source */
} weir_framing;

weir_flux *weir_flux_split(weir_flux *source, const weir_framing *framing,
                           const weir_length_prefix *prefix);

/* Appends the encoding of `item` to `out`, or calls weir_fail(). */
typedef void (*weir_encode_fn)(const weir_length_prefix *prefix, weir_value item, weir_buffer *out);

/* Gives each encoding as bytes, or as a string. `prefix` may be NULL. */
weir_flux *weir_flux_encode(weir_flux *source, weir_encode_fn encode,
                            const weir_length_prefix *prefix, const weir_type *type);

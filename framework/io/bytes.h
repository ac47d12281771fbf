/* What the sources and consumers of bytes share. */
#pragma once

#include "core/value.h"
#include "flux/operator.h"

#include <string.h>

/* Bytes, or a string's. Anything else fails the stream, as weir_as_bytes() does. */
static inline weir_bytes weir_as_content(weir_value item)
{
    if (weir_type_of(item) != &weir_string_type)
        return weir_as_bytes(item);
    return (weir_bytes){item.as.object, strlen(item.as.object)};
}

/* ---- Reading into a value, so that keeping it copies nothing ---- */

typedef struct weir_chunk {
    weir_value kept; /* for the reader to drop */
    weir_bytes *bytes;
    uint8_t *data;
    size_t capacity;
} weir_chunk;

static inline weir_chunk weir_chunk_new(size_t capacity)
{
    void *object;
    weir_value kept = weir_value_create(&weir_bytes_type, sizeof(weir_bytes) + capacity, &object);
    return (weir_chunk){kept, object, (uint8_t *)object + sizeof(weir_bytes), capacity};
}

/* Its first `size` bytes as an item. Keeping a few of them copies those, and pins nothing. */
static inline weir_value weir_chunk_item(const weir_chunk *chunk, size_t size)
{
    *chunk->bytes = (weir_bytes){chunk->data, size};
    return size < chunk->capacity / 4 ? weir_bytes_value(chunk->bytes) : chunk->kept;
}

/* ---- Gathering a stream's bytes to write them ---- */

/* Starts zeroed. It gives credit for about a megabyte of items like the recent ones, and none
 * while a megabyte is waiting. */
typedef struct weir_intake {
    weir_buffer bytes;
    int64_t expected;
    int64_t window;
    size_t item_size;
} weir_intake;

void weir_intake_add(weir_intake *intake, weir_value item); /* may call weir_fail() */
void weir_intake_count(weir_intake *intake, size_t size);   /* an item that the caller wrote */
int64_t weir_intake_credit(weir_intake *intake);            /* what to request now, or 0 */

/* Requests that credit. A source that answers at once gets it a little at a time, so that one whose
 * items suddenly grow is stopped at the megabyte too. */
void weir_intake_request(weir_intake *intake, weir_stage *stage);

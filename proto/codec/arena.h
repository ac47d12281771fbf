/* Memory for decoded messages: taken piece by piece, up to a cap, and given back all at once. */
#pragma once

#include "core/value.h"

/* A zeroed arena is empty and ready. One thread uses it at a time. */
typedef struct weir_arena {
    char *next;
    char *end;
    weir_annex *chunks; /* newest first */
    size_t allowance;   /* what further chunks may add up to */
} weir_arena;

/* Takes back everything, and allows what decoding `input_size` bytes may use. Holds on to one chunk
 * of up to 1 MiB, so that a stream of messages allocates nothing. */
void weir_arena_reset(weir_arena *arena, size_t input_size);

/* Frees the arena's memory and leaves it empty. */
void weir_arena_free(weir_arena *arena);

void *weir_arena_take_slowly(weir_arena *arena, size_t size);

/* `size` bytes, not zero of them, aligned for any field; or NULL at the cap. */
static inline void *weir_arena_take(weir_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > (size_t)(arena->end - arena->next))
        return weir_arena_take_slowly(arena, size);
    arena->next += size;
    return arena->next - size;
}

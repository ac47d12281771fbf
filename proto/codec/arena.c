#include "codec/arena.h"

#include "core/spare.h"

#define MIB ((size_t)1 << 20)

enum {
    FIRST_CHUNK = 1024
};

/* An empty sub-message is two bytes on the wire and a whole struct in memory, so the cap follows
 * the input's size only as far as honest messages need. */
#define BASE_ALLOWANCE (32 * MIB)
#define ALLOWANCE_PER_BYTE 32
#define MAX_ALLOWANCE (512 * MIB)
#define MAX_RETAINED MIB

static void add_chunk(weir_arena *arena, size_t size)
{
    weir_annex *chunk = weir_spare_take(sizeof *chunk + size);
    chunk->older = arena->chunks;
    chunk->size = size;
    arena->chunks = chunk;
    arena->next = chunk->bytes;
    arena->end = chunk->bytes + size;
}

void *weir_arena_take_slowly(weir_arena *arena, size_t size)
{
    if (size > arena->allowance)
        return NULL;
    size_t chunk_size = arena->chunks ? 2 * arena->chunks->size : FIRST_CHUNK;
    if (chunk_size > MAX_RETAINED)
        chunk_size = MAX_RETAINED;
    if (chunk_size < size || chunk_size > arena->allowance)
        chunk_size = size;
    arena->allowance -= chunk_size;
    add_chunk(arena, chunk_size);
    arena->next += size;
    return arena->chunks->bytes;
}

/* Replaces the chunks with one that would have held the last message. */
static void consolidate(weir_arena *arena)
{
    size_t total = 0;
    for (const weir_annex *chunk = arena->chunks; chunk; chunk = chunk->older)
        total += chunk->size;
    weir_arena_free(arena);
    add_chunk(arena, total < MAX_RETAINED ? total : MAX_RETAINED);
}

void weir_arena_reset(weir_arena *arena, size_t input_size)
{
    weir_annex *chunk = arena->chunks;
    if (chunk && (chunk->older || chunk->size > MAX_RETAINED))
        consolidate(arena);
    else if (chunk)
        arena->next = chunk->bytes;

    if (input_size < (MAX_ALLOWANCE - BASE_ALLOWANCE) / ALLOWANCE_PER_BYTE)
        arena->allowance = BASE_ALLOWANCE + ALLOWANCE_PER_BYTE * input_size;
    else
        arena->allowance = MAX_ALLOWANCE;
}

void weir_arena_free(weir_arena *arena)
{
    weir_annex_free(arena->chunks);
    *arena = (weir_arena){0};
}

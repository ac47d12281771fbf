/* Short-lived blocks: recipes, stages and kept values.
 *
 * A thread holds on to the small blocks that it frees, up to 128 KiB of each size, so a stream
 * that makes an inner stream per item seldom reaches malloc(). Any thread may free a block. */
#pragma once

#include "core/spare.h"

#include <weir/memory.h>

#include <stdatomic.h>
#include <string.h>

enum {
    WEIR_BLOCK_GRAIN = 32,
    WEIR_BLOCK_SHELVES = 33, /* up to 1 KiB */
};

struct weir_block_shelf {
    void *first;   /* each free block starts with a pointer to the next */
    uint32_t room; /* 0 until the thread has arranged to empty its shelves */
};

extern WEIR_THREAD_LOCAL struct weir_block_shelf weir_block_shelves[WEIR_BLOCK_SHELVES];

void weir_block_give_slowly(void *block, size_t size);

static inline size_t weir_block_grains(size_t size)
{
    return (size + WEIR_BLOCK_GRAIN - 1) / WEIR_BLOCK_GRAIN;
}

/* Uninitialised memory of `size` bytes, which is above 0, rounded up to the grain. */
static inline void *weir_block_take(size_t size)
{
    size_t grains = weir_block_grains(size);
    if (WEIR_UNLIKELY(grains >= WEIR_BLOCK_SHELVES || !weir_block_shelves[grains].first))
        return weir_spare_take(grains * WEIR_BLOCK_GRAIN);

    struct weir_block_shelf *shelf = &weir_block_shelves[grains];
    void *block = shelf->first;
    shelf->first = *(void **)block;
    shelf->room++;
    return block;
}

/* The same, zeroed. `least` is a constant that `size` is known to reach. Grain by grain, these few
 * bytes cost far less than a call to memset(), or the string instruction that stands in for it. */
static inline void *weir_block_take_zeroed(size_t size, size_t least)
{
    char *block = weir_block_take(size);
    size_t at = 0;

#pragma GCC unroll 8
    for (; at < least; at += WEIR_BLOCK_GRAIN)
        memset(block + at, 0, WEIR_BLOCK_GRAIN);
    for (; at < size; at += WEIR_BLOCK_GRAIN) {
        memset(block + at, 0, WEIR_BLOCK_GRAIN);
        __asm__(""); /* keeps the compiler from making this loop one memset() again */
    }
    return block;
}

/* `size` is the one that the block was taken with. */
static inline void weir_block_give(void *block, size_t size)
{
    size_t grains = weir_block_grains(size);
    if (WEIR_UNLIKELY(grains >= WEIR_BLOCK_SHELVES || weir_block_shelves[grains].room == 0)) {
        weir_block_give_slowly(block, size);
        return;
    }
    struct weir_block_shelf *shelf = &weir_block_shelves[grains];
    *(void **)block = shelf->first;
    shelf->first = block;
    shelf->room--;
}

/* A count of references that any thread may change. */
typedef _Atomic uint32_t weir_references;

static inline void weir_references_add(weir_references *references)
{
    atomic_fetch_add_explicit(references, 1, memory_order_relaxed);
}

/* Returns true for the last one. A sole owner has no race to lose, and skips the locked write. */
static inline bool weir_references_remove(weir_references *references)
{
    return atomic_load_explicit(references, memory_order_acquire) == 1 ||
           atomic_fetch_sub_explicit(references, 1, memory_order_acq_rel) == 1;
}

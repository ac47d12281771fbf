/* Large blocks that were freed a moment ago. Any thread.
 *
 * malloc() gives such memory back to the kernel, and to fault it in again takes many times longer
 * than to fill it. So the process holds on to up to 128 MiB, until a loop sees that it has not been
 * used for a second. The blocks are malloc()'s own, so weir_free() takes them too. */
#pragma once

#include <weir/base.h>

enum {
    WEIR_SPARE_SMALLEST = 64 * 1024
};

/* A spare block of `size` bytes, and less than twice that, or else NULL. */
void *weir_spare_find(size_t size);

/* The same, or else a new one. It is not zeroed. */
void *weir_spare_take(size_t size);

/* Frees a block that has at least `size` bytes, or holds on to it if it is large. */
void weir_spare_give(void *block, size_t size);

/* Frees those that have waited long enough. Returns when to call it again, or WEIR_FOREVER. */
weir_time weir_spare_expire(weir_time now);

/* How many items a receiver lets be on their way at once.
 *
 * A small window leaves the sender idle while credit travels. A large one queues items ahead of
 * every other call on the connection, and cannot be taken back. So each time a window's worth has
 * arrived, it becomes what arrives in a few round trips, within limits set by the items' size. */
#pragma once

#include <weir/base.h>

enum {
    WEIR_WINDOW_MIN = 8,
    WEIR_WINDOW_INITIAL = 16
};

typedef struct weir_window {
    uint32_t size;
    uint32_t items; /* these three describe what has arrived since `size` was last set */
    uint64_t bytes;
    weir_time since;
} weir_window;

static inline weir_window weir_window_start(weir_time now)
{
    return (weir_window){.size = WEIR_WINDOW_INITIAL, .since = now};
}

void weir_window_resize(weir_window *window, weir_time now, weir_time round_trip);

/* Counts an item of `size` bytes. Items that grow cause a resize early. */
static inline void weir_window_count(weir_window *window, size_t size, weir_time now,
                                     weir_time round_trip)
{
    enum {
        FRAME_OVERHEAD = 9,
        RESIZE_BYTES = 16 << 20
    };

    window->bytes += size + FRAME_OVERHEAD;
    if (++window->items >= window->size || window->bytes >= RESIZE_BYTES)
        weir_window_resize(window, now, round_trip);
}

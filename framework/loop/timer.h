/* One-shot timers on a loop's own clock, real or virtual. libuv's are of no use here: they count
 * from a cached time, so after 50 ms of work a new 40 ms timer fires at once. */
#pragma once

#include <weir/memory.h>

/* Embedded in its owner, which starts it zeroed and stops it before freeing it. */
typedef struct weir_timer {
    void (*fire)(struct weir_timer *timer);
    weir_time due;
    uint32_t place; /* in the heap, from 1; 0 when stopped */
    uint32_t order; /* timers that are due together fire in the order they were started */
} weir_timer;

typedef struct weir_timers {
    weir_timer **heap; /* from index 1 */
    uint32_t count;
    uint32_t capacity;
    uint32_t started;
} weir_timers;

/* These restart a timer that is running. WEIR_FOREVER leaves it stopped. */
void weir_timer_start(weir_loop *loop, weir_timer *timer, weir_time delay,
                      void (*fire)(weir_timer *timer));
void weir_timer_start_at(weir_loop *loop, weir_timer *timer, weir_time due,
                         void (*fire)(weir_timer *timer));

void weir_timer_stop(weir_loop *loop, weir_timer *timer); /* harmless if it is stopped */

static inline bool weir_timer_running(const weir_timer *timer)
{
    return timer->place != 0;
}

static inline weir_time weir_timers_next_due(const weir_timers *timers)
{
    return timers->count ? timers->heap[1]->due : WEIR_FOREVER;
}

/* `time` + `duration`, saturating at WEIR_FOREVER. A negative duration counts as 0. */
static inline weir_time weir_time_after(weir_time time, weir_time duration)
{
    weir_time sum;
    return __builtin_add_overflow(time, duration > 0 ? duration : 0, &sum) ? WEIR_FOREVER : sum;
}

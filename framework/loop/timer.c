/* A binary heap of timers, each of which knows its place in it. */
#include "loop/loop.h"

static bool fires_before(const weir_timer *left, const weir_timer *right)
{
    if (left->due != right->due)
        return left->due < right->due;
    return (int32_t)(left->order - right->order) < 0;
}

static void put(weir_timers *timers, weir_timer *timer, uint32_t place)
{
    timers->heap[place] = timer;
    timer->place = place;
}

/* Fills the hole at `place` with `timer`, moving it up or down to where it belongs. */
static void sift(weir_timers *timers, weir_timer *timer, uint32_t place)
{
    for (; place > 1 && fires_before(timer, timers->heap[place / 2]); place /= 2)
        put(timers, timers->heap[place / 2], place);

    for (uint32_t child; (child = 2 * place) <= timers->count; place = child) {
        if (child < timers->count && fires_before(timers->heap[child + 1], timers->heap[child]))
            child++;
        if (!fires_before(timers->heap[child], timer))
            break;
        put(timers, timers->heap[child], place);
    }
    put(timers, timer, place);
}

static uint32_t add_place(weir_timers *timers)
{
    if (++timers->count >= timers->capacity) {
        timers->capacity = timers->capacity ? 2 * timers->capacity : 64;
        timers->heap = weir_realloc(timers->heap, timers->capacity * sizeof(weir_timer *));
    }
    return timers->count;
}

void weir_timer_start_at(weir_loop *loop, weir_timer *timer, weir_time due,
                         void (*fire)(weir_timer *timer))
{
    weir_timers *timers = &loop->timers;
    if (due == WEIR_FOREVER) {
        weir_timer_stop(loop, timer);
        return;
    }
    timer->fire = fire;
    timer->due = due;
    timer->order = timers->started++;
    sift(timers, timer, timer->place ? timer->place : add_place(timers));
}

void weir_timer_start(weir_loop *loop, weir_timer *timer, weir_time delay,
                      void (*fire)(weir_timer *timer))
{
    weir_timer_start_at(loop, timer, weir_time_after(weir_now(loop), delay), fire);
}

void weir_timer_stop(weir_loop *loop, weir_timer *timer)
{
    weir_timers *timers = &loop->timers;
    if (!timer->place)
        return;
    weir_timer *last = timers->heap[timers->count--];
    if (last != timer)
        sift(timers, last, timer->place);
    timer->place = 0;
}

void weir_loop_fire_timers(weir_loop *loop, weir_time now)
{
    weir_timers *timers = &loop->timers;

    /* A timer that restarts itself with no delay waits for the next turn. */
    for (uint32_t left = timers->count; left > 0 && weir_timers_next_due(timers) <= now; left--) {
        weir_timer *timer = timers->heap[1];
        weir_timer_stop(loop, timer);
        timer->fire(timer);
        weir_loop_settle(loop);
    }
}

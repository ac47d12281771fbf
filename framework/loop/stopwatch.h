/* A stopwatch that one thread works, and any thread reads. It is told the monotonic time. */
#pragma once

#include <weir/base.h>

#include <stdatomic.h>

/* Starts zeroed, and stopped. While it runs, it holds its reading less the clock's, which is
 * negative, so that one word says everything. */
typedef struct weir_stopwatch {
    _Atomic weir_time word;
} weir_stopwatch;

static inline weir_time weir_stopwatch_word(const weir_stopwatch *watch) /* private */
{
    return atomic_load_explicit(&watch->word, memory_order_relaxed);
}

static inline bool weir_stopwatch_is_running(const weir_stopwatch *watch)
{
    return weir_stopwatch_word(watch) < 0;
}

static inline weir_time weir_stopwatch_read(const weir_stopwatch *watch, weir_time now)
{
    weir_time word = weir_stopwatch_word(watch);
    return word < 0 ? word + now : word;
}

/* Takes back time that it has just counted. It must be running. */
static inline void weir_stopwatch_deduct(weir_stopwatch *watch, weir_time time)
{
    atomic_store_explicit(&watch->word, weir_stopwatch_word(watch) - time, memory_order_relaxed);
}

/* It must be stopped. */
static inline void weir_stopwatch_start(weir_stopwatch *watch, weir_time now)
{
    atomic_store_explicit(&watch->word, weir_stopwatch_word(watch) - now, memory_order_relaxed);
}

static inline void weir_stopwatch_stop(weir_stopwatch *watch, weir_time now)
{
    atomic_store_explicit(&watch->word, weir_stopwatch_read(watch, now), memory_order_relaxed);
}

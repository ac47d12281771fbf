/* Pools: threads for work that blocks, or would keep a loop busy. Any thread may call these.
 *
 * Work takes a value, and its result comes back to the subscriber's loop. It runs beside that
 * loop's callbacks, so its `context` must not be an actor's changing state. It may call
 * weir_fail(). Cancelling withdraws work that has not begun, and the subscriber's scope is released
 * only after the rest has returned. */
#pragma once

#include <weir/operators.h>

WEIR_BEGIN

typedef struct weir_pool weir_pool;

/* At most `threads` threads, called `name` and started as needed, and `queue` jobs waiting for one.
 * 0 means a thread for each core, and a queue of 4,096.
 *
 * When the queue is full, a new call or cursor fails at once with WEIR_RESOURCE_EXHAUSTED. A stream
 * is slowed instead: it keeps one job in the pool, and asks its source for no more. */
weir_pool *weir_pool_new(const char *name, uint32_t threads, uint32_t queue);

/* Recipes have references of their own, so the threads end after the last stream. Accepts NULL. */
weir_pool *weir_pool_ref(weir_pool *pool);
void weir_pool_unref(weir_pool *pool);

typedef struct weir_pool_load {
    uint32_t running;
    uint32_t waiting;
    uint64_t refused;
} weir_pool_load;

weir_pool_load weir_pool_measure(weir_pool *pool);

/* For long work to ask: whether its result is no longer wanted. */
bool weir_work_is_cancelled(void);

/* What `work` emits, given a copy of `argument`. It runs once for each subscription. */
weir_mono *weir_pool_call(weir_pool *pool, weir_map_fn work, void *context, weir_value argument);

typedef struct weir_parallelism {
    uint32_t concurrency; /* the items in hand at once; 0 for as many as the pool has threads */
    bool unordered;       /* results come as they are ready, not in the order of their items */
} weir_parallelism;

/* weir_flux_map(), on several items at once. It reads `concurrency` items ahead. A failure of
 * `work` takes its item's place, and the source's own comes last. `options` may be NULL. */
weir_flux *weir_flux_parallel_map(weir_flux *source, weir_pool *pool, weir_map_fn work,
                                  void *context, const weir_parallelism *options);
weir_mono *weir_mono_map_on(weir_mono *source, weir_pool *pool, weir_map_fn work, void *context);

/* A blocking source, such as the rows of a query. Its hooks run one at a time, on any of the pool's
 * threads, with `size` bytes of state that start zeroed. */
typedef struct weir_cursor {
    size_t size;
    void (*open)(void *state, void *context, weir_value argument);
    /* Emits an item, or calls weir_complete(). If it does neither, it is called again. */
    void (*next)(void *state, weir_sink *out);
    /* Follows `open`, even one that failed, however the stream ends. May be NULL. */
    void (*close)(void *state);
} weir_cursor;

/* Calls `next` only for what is requested, at most 4,096 items or about 2 MiB ahead. While its
 * subscriber stalls, a cursor holds no thread. `cursor` and `argument` are copied. */
weir_flux *weir_pool_generate(weir_pool *pool, const weir_cursor *cursor, void *context,
                              weir_value argument);

WEIR_END

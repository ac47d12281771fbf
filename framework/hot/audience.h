/* What every hot stream has: subscribers on any loops, each with a queue, under one lock.
 *
 * An audience is embedded first in its owner, which decides what goes into each queue. It does the
 * rest: joining, demand, delivery in batches outside the lock, ending and leaving. */
#pragma once

#include "core/queue.h"
#include "threads/bell.h"

#include <pthread.h>

/* The most requested items that a queue holds while its loop gets round to them. */
enum {
    WEIR_MOST_IN_TRANSIT = 65536
};

typedef struct weir_audience weir_audience;

typedef struct weir_backlog {
    weir_queue items;
    int64_t wanted; /* requested and not yet taken, whether it is in `items` or still to come */
    bool ended;
    weir_error *error;
} weir_backlog;

/* A subscription. The fields after the bell are under the lock. */
typedef struct weir_follower {
    weir_stage stage;
    weir_bell bell;
    weir_backlog backlog;
    struct weir_follower *prev, *next; /* for the owner's list */

    bool is_crowded;        /* an emitter's */
    struct weir_room *room; /* the rest are a topic's */
    size_t limit;
    bool is_behind;
} weir_follower;

/* All but the last are called under the lock. */
typedef struct weir_audience_hooks {
    void (*join)(weir_audience *audience, weir_follower *follower, weir_value argument);
    /* Moves up to `most` items, which may be 0, out of the queue. Returns how many. */
    size_t (*take)(weir_audience *audience, weir_follower *follower, weir_value *items,
                   size_t most);
    void (*leave)(weir_audience *audience, weir_follower *follower);
    void (*destroy)(weir_audience *audience); /* all but the owner's own memory */
} weir_audience_hooks;

struct weir_audience {
    const weir_audience_hooks *hooks;
    weir_references references;
    pthread_mutex_t lock;
    bool ended;
    weir_error *error;
};

/* An owner of `size` bytes, zeroed, with one reference. */
void *weir_audience_new(const weir_audience_hooks *hooks, size_t size);
void weir_audience_unref(weir_audience *audience);

/* A recipe with a reference of its own, which passes a copy of `argument` to `join`. */
weir_flux *weir_audience_flux(weir_audience *audience, weir_value argument);

/* On the follower's loop, without the lock: delivers all that it can, whatever the budget. */
void weir_follower_flush(weir_follower *follower);

/* ---- Under the lock ---- */

/* Consumes `error`, which is NULL for completion. The first end stands. */
void weir_backlog_end(weir_backlog *backlog, weir_error *error);

/* The same, but `error` is borrowed, and the follower is told. */
void weir_follower_end(weir_follower *follower, const weir_error *error);

/* How many of the queued items nobody has asked for. Below 0, more are wanted. */
static inline int64_t weir_backlog_surplus(const weir_backlog *backlog)
{
    return (int64_t)backlog->items.count - backlog->wanted;
}

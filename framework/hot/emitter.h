/* The framework's side of an emitter. */
#pragma once

#include "hot/audience.h"
#include "threads/remote.h"

#include <weir/emitter.h>

/* All under the audience's lock. */
struct weir_emitter {
    weir_audience audience;
    weir_buffering buffering;
    weir_follower *followers;
    size_t follower_count;
    pthread_cond_t room;

    weir_queue history;
    size_t most_history;
    bool keeps_all; /* and so fails rather than forget */
    bool ends_at_first;

    bool is_unicast;
    bool awaits_subscriber; /* and fills `early` for it meanwhile */
    weir_backlog early;
    bool in_hook; /* a producer's, on the loop of its one follower */

    weir_remote *feeder; /* a source to keep asking, at the pace of the slowest follower */
    int64_t expected;    /* from it */
    size_t crowded;      /* the followers whose queues are too long for it to be asked */
};

/* Has `emitter` send its requests to `feeder` until it ends. */
void weir_emitter_set_feeder(weir_emitter *emitter, weir_remote *feeder);

/* ---- Between the files of this folder, under the lock ---- */

/* Whether one more item is more than `backlog` may hold. */
bool weir_backlog_is_full(const weir_backlog *backlog, const weir_buffering *buffering);

/* Adds `item`, or does as `buffering` says. Returns false if that lost an item. */
bool weir_backlog_add(weir_backlog *backlog, const weir_buffering *buffering, weir_value item);

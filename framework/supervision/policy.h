/* What to do about a child that has ended, for actors and for processes. It does no I/O, and is
 * given the time and its luck. The caller keeps the children, and starts and stops them. */
#pragma once

#include "core/queue.h"

#include <weir/policy.h>

/* The recent restarts of the children that share a limit. It starts zeroed. */
typedef struct weir_intensity {
    weir_queue restarts; /* their times, on a clock that stands still during a backoff */
    weir_time waited;    /* how long it will have stood still, by `waiting_until` */
    weir_time waiting_until;
} weir_intensity;

/* Forgets every restart, and frees their memory. */
void weir_intensity_clear(weir_intensity *intensity);

/* What is remembered of one child. It starts zeroed. */
typedef struct weir_streak {
    unsigned restarts; /* since it last ran for `max_backoff` */
} weir_streak;

/* A child has ended, and its supervisor did not ask it to. */
typedef struct weir_exit {
    weir_restart restart;
    bool failed;
    weir_time started; /* when this run began */
    weir_time now;     /* never less than at the last decision */
    double luck;       /* from weir_random_fraction() */
} weir_exit;

typedef enum weir_action {
    WEIR_LEAVE,   /* it stays down, and its siblings go on */
    WEIR_RESTART, /* stop the affected, last first; after `delay`, start them, first first */
    WEIR_GIVE_UP, /* stop every child, last first, and fail */
} weir_action;

typedef struct weir_decision {
    weir_action action;
    weir_time delay;
} weir_decision;

/* `policy` with each default filled in. The functions below do this for themselves. */
weir_policy weir_policy_complete(weir_policy policy);

/* Decides, and records a restart in `intensity` and `streak`. */
weir_decision weir_policy_decide(const weir_policy *policy, weir_intensity *intensity,
                                 weir_streak *streak, weir_exit event);

/* Whether the child at `place` in the start order is stopped for a restart of the one at `ended`.
 * Unless it is temporary it is then started again, which does not count as a restart. */
bool weir_policy_affects(weir_strategy strategy, size_t ended, size_t place);

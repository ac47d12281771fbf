/* When a supervisor restarts its children, be they actors or processes. */
#pragma once

#include <weir/base.h>

WEIR_BEGIN

/* Which children restart along with one that has ended. */
typedef enum weir_strategy {
    WEIR_ONE_FOR_ONE,  /* no other */
    WEIR_ONE_FOR_ALL,  /* all */
    WEIR_REST_FOR_ONE, /* those that start after it */
} weir_strategy;

/* When a child is restarted. */
typedef enum weir_restart {
    WEIR_PERMANENT, /* always */
    WEIR_TRANSIENT, /* only if it failed */
    WEIR_TEMPORARY, /* never, not even along with a sibling */
} weir_restart;

/* Zero means the default, given in brackets.
 *
 * A supervisor gives up rather than make more than `max_restarts` restarts within any `window`.
 * Time spent backing off is left out of the window, so a crash loop cannot outlast the limit.
 *
 * A child restarts at once the first time. If it ends again within `max_backoff` of starting, it
 * waits for `backoff`, then twice that, and so on; jitter takes up to half off each wait. */
typedef struct weir_policy {
    weir_strategy strategy;
    unsigned max_restarts; /* [5] */
    weir_time window;      /* [30 s] */
    weir_time backoff;     /* [100 ms] */
    weir_time max_backoff; /* [5 s] */
} weir_policy;

WEIR_END

/* Waits that grow, for restarts, retries and dials. Any thread. */
#pragma once

#include <weir/base.h>

typedef struct weir_backoff {
    weir_time first, most;
    double factor; /* of each wait over the one before; at least 1 */
    double jitter; /* the largest share, from 0 to 1, that luck may take off a wait */
} weir_backoff;

/* The wait that follows `earlier` others. `luck` is from weir_random_fraction(). */
weir_time weir_backoff_delay(const weir_backoff *backoff, uint64_t earlier, double luck);

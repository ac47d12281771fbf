/* A source of traffic that a loop can look at without sleeping, such as a busy connection. */
#pragma once

#include <weir/base.h>

/* Embedded in its owner, which sets the two hooks, zeroes the rest, and stops it before freeing
 * it. Either hook may start or stop any poller. */
typedef struct weir_poller {
    /* Looks once, without blocking, and handles what it finds. Returns true if it found work. */
    bool (*poll)(struct weir_poller *poller);
    /* The loop has stopped this poller: arrange to be woken some other way. */
    void (*park)(struct weir_poller *poller);

    struct weir_poller *prev, *next;
    weir_time quiet_since; /* its first miss since it last found work, or 0 */
} weir_poller;

/* Says that traffic has just arrived. The loop polls for more while that pays, and then parks the
 * poller. Both are harmless when repeated. Stopping does not call `park`. */
void weir_poller_start(weir_loop *loop, weir_poller *poller);
void weir_poller_stop(weir_loop *loop, weir_poller *poller);

static inline bool weir_poller_running(const weir_poller *poller)
{
    return poller->prev != NULL;
}

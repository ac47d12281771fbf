/* Whether a loop that has run out of work should poll or sleep. No I/O: it is told the time.
 *
 * Waking a thread costs about 20 µs, and polling costs a core, so polling must earn its keep. It
 * starts only after traffic that it might have caught, and lasts one window. *Waste* is a window
 * that found nothing, or a yield that took long because others wanted the core. Waste runs up a
 * debt that time pays off, and a loop that is deep in debt sleeps. */
#pragma once

#include <weir/base.h>

#define WEIR_POLL_WINDOW WEIR_US(200)

/* Starts zeroed. */
typedef struct weir_polling {
    bool disabled;
    bool idle;      /* out of work since the last traffic */
    bool expecting; /* the last traffic came soon after the work before it */
    bool yielding;  /* it polls, and has had nothing to do within the last window */
    weir_time idle_since;
    weir_time debt; /* when the waste so far is paid off */
} weir_polling;

/* Work has come from a socket or another thread. */
void weir_polling_traffic(weir_polling *polling, weir_time now);

/* There is no work. Returns true to look again, and false to sleep. */
bool weir_polling_continue(weir_polling *polling, weir_time now);

/* The loop yielded the core from `before` until `now`. */
void weir_polling_yielded(weir_polling *polling, weir_time before, weir_time now);

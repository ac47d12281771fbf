/* Keeps nng's poller thread from interrupting loops that poll.
 *
 * An attempt that finds nothing leaves its socket armed, so the next message wakes that thread, to
 * no purpose. If it preempts a loop, that triples the time of a call. So while some loop polls, and
 * therefore yields often, the thread is scheduled as SCHED_BATCH, which waits for a yield. At other
 * times links depend on it to wake them, and it must not wait. */
#pragma once

#include <weir/base.h>

/* Each begin needs an end. Any thread, once nng has started. */
void weir_courtesy_begin(void);
void weir_courtesy_end(void);

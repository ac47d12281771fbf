/* Leaving the reactive world. Any thread.
 *
 * The stream runs on weir_loop_shared(). Waiting for it from a loop's callback would stall that
 * loop, so there it is the error WEIR_FAILED_PRECONDITION. An empty Mono gives weir_none().
 *
 * A thread that waits runs its own loops, those from weir_loop_new(), meanwhile. So it may wait for
 * an actor, a server or a shared source that lives on one of them. */
#pragma once

#include <weir/flux.h>

WEIR_BEGIN

/* Runs `mono`, and returns its error, or NULL. Unless `result` is NULL, it gets a kept value for
 * the caller to drop: none, after an error. `timeout` is the stream's deadline, or WEIR_FOREVER.
 *
 * It returns only when nothing of the stream is running, so contexts may point at the caller's
 * stack. Work that cannot be cancelled may therefore outlast the timeout; a future does not wait
 * for it. */
WEIR_MUST_USE weir_error *weir_mono_block(weir_mono *mono, weir_time timeout, weir_value *result);

/* Starts `mono`, and calls `done` once, on the shared loop, when nothing of it is running. Both
 * `result` and `error`, which is NULL for success, are borrowed. */
typedef void (*weir_done_fn)(void *context, weir_value result, const weir_error *error);
void weir_mono_on_done(weir_mono *mono, weir_done_fn done, void *context);

/* ---- Iterating ---- */

/* For one thread at a time. */
typedef struct weir_iterator weir_iterator;

/* Starts `flux`, which may run `ahead` items in front of the caller. With 0, that adapts to the
 * size of the items. Either way it is at most 4,096 items, or about 2 MiB. */
weir_iterator *weir_flux_iterate(weir_flux *flux, uint32_t ahead);

/* Waits for an item, which is borrowed until the next call. Returns false at the end. */
bool weir_iterator_next(weir_iterator *iterator, weir_value *item);

/* Cancels what is left, waits until nothing of the stream is running, and frees the iterator.
 * Returns the error that made weir_iterator_next() return false, or NULL. */
WEIR_MUST_USE weir_error *weir_iterator_close(weir_iterator *iterator);

/* ---- Futures ---- */

/* A result that comes later, once. It is counted, and any number of threads may wait for it. */
typedef struct weir_future weir_future;

/* Starts `mono`. The future is done when nothing of the stream is running. */
weir_future *weir_mono_to_future(weir_mono *mono);

/* A future for the caller to settle. The first outcome stands; a later one returns false.
 * weir_future_reject() consumes its error. */
weir_future *weir_future_new(void);
bool weir_future_resolve(weir_future *future, weir_value result);
bool weir_future_reject(weir_future *future, weir_error *error);

weir_future *weir_future_ref(weir_future *future);
void weir_future_unref(weir_future *future); /* does not cancel; accepts NULL */

/* Cancels the stream, if there is one. The future then fails with WEIR_CANCELLED, unless it had
 * its outcome already. */
void weir_future_cancel(weir_future *future);

bool weir_future_is_done(weir_future *future);

/* Gives the outcome as weir_mono_block() does. After `timeout` it returns WEIR_DEADLINE_EXCEEDED,
 * and the work goes on. A loop's callback may call it if the future is done. */
WEIR_MUST_USE weir_error *weir_future_wait(weir_future *future, weir_time timeout,
                                           weir_value *result);

/* The outcome, for any number of subscribers on any loops. Consumes `future`. A subscriber that
 * cancels leaves the future alone. */
weir_mono *weir_mono_from_future(weir_future *future);

WEIR_END

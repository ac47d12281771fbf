/* Operators that use the loop's clock. weir/operators.h says what holds for all. */
#pragma once

#include <weir/callbacks.h>

WEIR_BEGIN

weir_flux *weir_flux_delay_subscription(weir_flux *source, weir_time delay);

/* Asks for one item at a time, and holds each for `delay`. */
weir_flux *weir_flux_delay_elements(weir_flux *source, weir_time delay);

/* If `limit` passes after the subscription or the last item, these cancel the source, and fail
 * with WEIR_DEADLINE_EXCEEDED or go on with `fallback`, which is not timed. To limit the whole
 * stream, see weir_flux_with_deadline(). */
weir_flux *weir_flux_timeout(weir_flux *source, weir_time limit);
weir_flux *weir_flux_timeout_fallback(weir_flux *source, weir_time limit, weir_flux *fallback);

/* A timeout whose clock runs only while an item is owed, so a slow subscriber cannot trip it. */
weir_flux *weir_flux_idle_timeout(weir_flux *source, weir_time limit);

/* The items before, or after, `duration` has passed since the subscription. */
weir_flux *weir_flux_take_for(weir_flux *source, weir_time duration);
weir_flux *weir_flux_skip_for(weir_flux *source, weir_time duration);

/* The latest item not yet sent: each `period`, or at each item of `ticks`; and on completion.
 * These ask the source for everything. With no demand one sample waits, and ticks are skipped. */
weir_flux *weir_flux_sample(weir_flux *source, weir_time period);
weir_flux *weir_flux_sample_by(weir_flux *source, weir_flux *ticks);

/* Throttles: passes an item, and drops those that follow within `period`. */
weir_flux *weir_flux_sample_first(weir_flux *source, weir_time period);

/* Debounces: an item once `quiet` passes without a newer one, or on completion. With no demand,
 * such items wait, and the source is read no more than WEIR_READ_AHEAD further. */
weir_flux *weir_flux_sample_timeout(weir_flux *source, weir_time quiet);

WEIR_END

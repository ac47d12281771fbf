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

WEIR_END

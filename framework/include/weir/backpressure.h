/* Operators that stand between a source and a slower subscriber. weir/operators.h says what holds
 * for all. */
#pragma once

#include <weir/callbacks.h>

WEIR_BEGIN

/* What to do with an item that finds a queue full. */
typedef enum weir_overflow {
    WEIR_OVERFLOW_ERROR,       /* cancel the source, and fail with WEIR_RESOURCE_EXHAUSTED */
    WEIR_OVERFLOW_DROP_OLDEST, /* make room for it */
    WEIR_OVERFLOW_DROP_LATEST, /* drop it */
} weir_overflow;

/* Asks the source for everything, and queues up to `size` items that there is no demand for.
 * Completion waits behind the queue. With WEIR_OVERFLOW_ERROR, so does any error. */
weir_flux *weir_flux_on_backpressure_buffer_max(weir_flux *source, int64_t size,
                                                weir_overflow overflow);

weir_flux *weir_flux_on_backpressure_buffer(weir_flux *source); /* WEIR_MOST_QUEUED, then error */
weir_flux *weir_flux_on_backpressure_latest(weir_flux *source); /* 1, dropping the oldest */
weir_flux *weir_flux_on_backpressure_drop(weir_flux *source);   /* 0, dropping the latest */
weir_flux *weir_flux_on_backpressure_error(weir_flux *source);  /* 0, then error */

/* Asks the source for `count` items, and for three quarters as many each time that many have gone
 * downstream. An error waits behind the items. */
weir_flux *weir_flux_limit_rate(weir_flux *source, int64_t count);

WEIR_END

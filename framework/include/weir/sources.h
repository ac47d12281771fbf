/* Where streams begin. weir/operators.h says what holds for all of them. */
#pragma once

#include <weir/callbacks.h>

WEIR_BEGIN

weir_flux *weir_flux_just(weir_value item);
weir_flux *weir_flux_empty(void);
weir_flux *weir_flux_never(void);
weir_flux *weir_flux_error(weir_code code, const char *format, ...) WEIR_PRINTF(2, 3);
weir_flux *weir_flux_error_with(weir_error *error); /* consumes it */

/* The integers `start`, `start` + 1, and so on: `count` in all. */
weir_flux *weir_flux_range(int64_t start, int64_t count);

weir_flux *weir_flux_from_array(const weir_value *items, size_t count);
#define weir_flux_of(...) weir_flux_from_array(WEIR_SPREAD(weir_value, __VA_ARGS__))

/* Is called once for each item that is asked for. It emits one, or calls weir_complete() or
 * weir_fail(), or emits and then does either. To do nothing is an error. */
typedef void (*weir_generate_fn)(void *state, weir_sink *out);

/* Each subscription gets its own copy of the `size` bytes at `state`. With a size of 0, they all
 * get the pointer itself. */
weir_flux *weir_flux_generate(const void *state, size_t size, weir_generate_fn generate);
#define WEIR_GENERATE(state, generate) weir_flux_generate(&(state), sizeof(state), generate)

/* Something to walk through, afresh for each subscription. */
typedef struct weir_iterable {
    void *context;
    /* Returns a cursor. Without it, the cursor is `context`. */
    void *(*open)(void *context);
    /* Sets an item that lasts until the next call, or returns false at the end. */
    bool (*next)(void *cursor, weir_value *item);
    /* Follows each `open` that did not fail. It may be NULL. */
    void (*close)(void *cursor);
} weir_iterable;

weir_flux *weir_flux_from_iterable(const weir_iterable *iterable);

/* Calls `make` for each subscription, and goes on as what that returns. */
weir_flux *weir_flux_defer(weir_flux_defer_fn make, void *context);

/* For each subscription, acquires a resource and streams what `use` makes of it. Unless `acquire`
 * failed, `release` follows, however the stream ends: once nothing of it is running, and before
 * the terminal signal is passed on. */
weir_flux *weir_flux_using(void *(*acquire)(void *context), weir_flux_defer_fn use,
                           weir_action_fn release, void *context);

/* 0, 1, 2, and so on, one each `period`. A tick that nobody has asked for is the error
 * WEIR_RESOURCE_EXHAUSTED: follow it with weir_flux_on_backpressure_drop() to skip those. */
weir_flux *weir_flux_interval(weir_time period);
weir_flux *weir_flux_interval_after(weir_time delay, weir_time period);

WEIR_END

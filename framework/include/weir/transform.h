/* Operators that take one item at a time. They pass demand straight to their source, and ask for
 * one more in place of each item that they drop. weir/operators.h says what holds for all. */
#pragma once

#include <weir/callbacks.h>

WEIR_BEGIN

/* What `map` emits for each item. It may also emit nothing, or call weir_complete(), so this is
 * Reactor's `handle` too. */
weir_flux *weir_flux_map(weir_flux *source, weir_map_fn map, void *context);

weir_flux *weir_flux_filter(weir_flux *source, weir_predicate_fn keep, void *context);

/* The first `count` items. The source is never asked for more. */
weir_flux *weir_flux_take(weir_flux *source, int64_t count);

/* The first ends without the first item that is false; the second, with the first that is true. */
weir_flux *weir_flux_take_while(weir_flux *source, weir_predicate_fn test, void *context);
weir_flux *weir_flux_take_until(weir_flux *source, weir_predicate_fn test, void *context);

weir_flux *weir_flux_skip(weir_flux *source, int64_t count);

/* These begin with the first item that is false, and with the first that is true. */
weir_flux *weir_flux_skip_while(weir_flux *source, weir_predicate_fn test, void *context);
weir_flux *weir_flux_skip_until(weir_flux *source, weir_predicate_fn test, void *context);

/* All but the last `count`: each item is held until that many have followed it. */
weir_flux *weir_flux_skip_last(weir_flux *source, int64_t count);

WEIR_END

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

/* Drops an item whose key has come before, or equals the key of the item before it. `key` emits
 * that; if it is NULL, an item is its own key. */
weir_flux *weir_flux_distinct(weir_flux *source, weir_map_fn key, void *context);
weir_flux *weir_flux_distinct_until_changed(weir_flux *source, weir_map_fn key, void *context);

/* Each running total. The first is `seed`, before the source is subscribed to; or, with a seed of
 * weir_none(), the first item. */
weir_flux *weir_flux_scan(weir_flux *source, weir_value seed, weir_reduce_fn reduce, void *context);

/* Lists of an integer and the item: its place, from 0; the loop's clock; the time since the item
 * before it, or since the subscription. */
weir_flux *weir_flux_index(weir_flux *source);
weir_flux *weir_flux_timestamp(weir_flux *source);
weir_flux *weir_flux_elapsed(weir_flux *source);

WEIR_END

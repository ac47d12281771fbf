/* Operators that answer when their source completes, or as soon as the answer is known. Most ask
 * the source for everything at their own first request. weir/operators.h says what holds for all.
 */
#pragma once

#include <weir/callbacks.h>
#include <weir/dict.h>

WEIR_BEGIN

/* The last total. With a `seed` of weir_none(), the first item is the first total, and an empty
 * source gives an empty Mono. */
weir_mono *weir_flux_reduce(weir_flux *source, weir_value seed, weir_reduce_fn reduce,
                            void *context);

weir_mono *weir_flux_count(weir_flux *source);
weir_mono *weir_flux_collect_list(weir_flux *source);

/* A dictionary (weir/dict.h) of what `key` and `value` emit for each item. Either may be NULL, for
 * the item itself. A later item replaces an earlier one with its key. */
weir_mono *weir_flux_collect_map(weir_flux *source, weir_map_fn key, weir_map_fn value,
                                 void *context);

/* A dictionary whose keys are the items. */
weir_mono *weir_flux_collect_set(weir_flux *source);

/* All the items in order, equal ones as they came. NULL means weir_value_compare(). */
weir_flux *weir_flux_sort(weir_flux *source, weir_compare_fn compare, void *context);
weir_mono *weir_flux_collect_sorted_list(weir_flux *source, weir_compare_fn compare, void *context);

weir_flux *weir_flux_take_last(weir_flux *source, int64_t count);

/* The first item, if there is one. */
weir_mono *weir_flux_next(weir_flux *source);

/* An empty source is WEIR_NOT_FOUND, or gives `fallback`. */
weir_mono *weir_flux_last(weir_flux *source);
weir_mono *weir_flux_last_or(weir_flux *source, weir_value fallback);

/* The only item. A second one is WEIR_OUT_OF_RANGE. An empty source is WEIR_NOT_FOUND, or gives
 * `fallback`, or nothing. */
weir_mono *weir_flux_single(weir_flux *source);
weir_mono *weir_flux_single_or(weir_flux *source, weir_value fallback);
weir_mono *weir_flux_single_or_empty(weir_flux *source);

/* Item `index`, from 0. Too short a source is WEIR_OUT_OF_RANGE, or gives `fallback`. */
weir_mono *weir_flux_element_at(weir_flux *source, int64_t index);
weir_mono *weir_flux_element_at_or(weir_flux *source, int64_t index, weir_value fallback);

/* A boolean. These cancel the source as soon as they know it. */
weir_mono *weir_flux_any(weir_flux *source, weir_predicate_fn test, void *context);
weir_mono *weir_flux_all(weir_flux *source, weir_predicate_fn test, void *context);
weir_mono *weir_flux_has_elements(weir_flux *source);

/* No item: only the source's terminal signal. It needs no demand. */
weir_mono *weir_flux_then(weir_flux *source);

WEIR_END

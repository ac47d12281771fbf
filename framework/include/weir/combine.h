/* Operators with several inputs. An error of any input ends the whole. weir/operators.h says what
 * else holds for all. Each `_all` function has a macro that takes the inputs as its arguments. */
#pragma once

#include <weir/callbacks.h>

WEIR_BEGIN

enum {
    WEIR_CONCURRENCY = 256, /* how many inner streams weir_flux_flat_map() runs at once */
    WEIR_PREFETCH = 32,     /* how far ahead of demand each of several inputs may be read */
};

/* ---- An inner stream for each item ---- */

/* The inner streams' items as they come. Later items of the source are asked for as inner streams
 * end. `concurrency` may be WEIR_UNBOUNDED. */
weir_flux *weir_flux_flat_map(weir_flux *source, weir_flux_fn inner, void *context);
weir_flux *weir_flux_flat_map_limited(weir_flux *source, weir_flux_fn inner, void *context,
                                      int64_t concurrency);

/* The same, but an inner stream's items wait until all the earlier ones have finished. */
weir_flux *weir_flux_flat_map_sequential(weir_flux *source, weir_flux_fn inner, void *context,
                                         int64_t concurrency);

/* One inner stream at a time. It reads nothing ahead. */
weir_flux *weir_flux_concat_map(weir_flux *source, weir_flux_fn inner, void *context);

/* Each item cancels the inner stream of the one before. It asks the source for everything. */
weir_flux *weir_flux_switch_map(weir_flux *source, weir_flux_fn inner, void *context);

/* The items of each list that the source gives. */
weir_flux *weir_flux_flat_map_iterable(weir_flux *source);

/* Holds each item until the stream that `until` makes of it has completed. */
weir_flux *weir_flux_delay_until(weir_flux *source, weir_flux_fn until, void *context);

/* The source's items, then those of each one's inner stream, and of theirs, breadth first. */
weir_flux *weir_flux_expand(weir_flux *source, weir_flux_fn inner, void *context);

/* ---- One input after another. Demand that one leaves unmet goes to the next. ---- */

weir_flux *weir_flux_concat_all(weir_flux *const *sources, size_t count);
#define weir_flux_concat(...) weir_flux_concat_all(WEIR_SPREAD(weir_flux *, __VA_ARGS__))

weir_flux *weir_flux_start_with(weir_flux *source, const weir_value *items, size_t count);

/* Drops the source's items, and goes on with `next` when it completes. */
weir_flux *weir_flux_then_many(weir_flux *source, weir_flux *next);
weir_mono *weir_flux_then_mono(weir_flux *source, weir_mono *next);

weir_flux *weir_flux_default_if_empty(weir_flux *source, weir_value fallback);
weir_flux *weir_flux_switch_if_empty(weir_flux *source, weir_flux *fallback);

/* Subscribes again on completion, `times` more times, which may be WEIR_UNBOUNDED. */
weir_flux *weir_flux_repeat(weir_flux *source, int64_t times);

/* ---- Several inputs at once ---- */

/* Lists of the inputs' first items, their second, and so on, until one runs out. */
weir_flux *weir_flux_zip_all(weir_flux *const *sources, size_t count);
#define weir_flux_zip(...) weir_flux_zip_all(WEIR_SPREAD(weir_flux *, __VA_ARGS__))

/* What `combine` emits for each such pair. */
weir_flux *weir_flux_zip_with(weir_flux *left, weir_flux *right, weir_combine_fn combine,
                              void *context);

/* The inputs' items as they come, or in the order of the inputs. */
weir_flux *weir_flux_merge_all(weir_flux *const *sources, size_t count);
weir_flux *weir_flux_merge_sequential_all(weir_flux *const *sources, size_t count);
#define weir_flux_merge(...) weir_flux_merge_all(WEIR_SPREAD(weir_flux *, __VA_ARGS__))
#define weir_flux_merge_sequential(...) \
    weir_flux_merge_sequential_all(WEIR_SPREAD(weir_flux *, __VA_ARGS__))

/* Once every input has had an item, a list of their latest ones for each new item. It completes
 * when all have, or as soon as one turns out to be empty. */
weir_flux *weir_flux_combine_latest_all(weir_flux *const *sources, size_t count);
#define weir_flux_combine_latest(...) \
    weir_flux_combine_latest_all(WEIR_SPREAD(weir_flux *, __VA_ARGS__))

/* Lists of each item and the latest of `other`. Items are dropped until that has had one. */
weir_flux *weir_flux_with_latest_from(weir_flux *source, weir_flux *other);

/* An item stays open for its side's time. Each new one gives a list, left then right, with every
 * open item of the other side. */
weir_flux *weir_flux_join(weir_flux *left, weir_flux *right, weir_time left_open,
                          weir_time right_open);

/* Mirrors the first input to signal anything, and cancels the others. */
weir_flux *weir_flux_first_with_signal_all(weir_flux *const *sources, size_t count);
#define weir_flux_first_with_signal(...) \
    weir_flux_first_with_signal_all(WEIR_SPREAD(weir_flux *, __VA_ARGS__))

/* Mirrors the first to have an item. If all end without one, it fails with WEIR_NOT_FOUND. */
weir_flux *weir_flux_first_with_value_all(weir_flux *const *sources, size_t count);
#define weir_flux_first_with_value(...) \
    weir_flux_first_with_value_all(WEIR_SPREAD(weir_flux *, __VA_ARGS__))

/* The items before, or after, `other` has its first item or completes. */
weir_flux *weir_flux_take_until_other(weir_flux *source, weir_flux *other);
weir_flux *weir_flux_skip_until_other(weir_flux *source, weir_flux *other);

WEIR_END

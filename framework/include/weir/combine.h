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

/* One inner stream at a time. It reads nothing ahead. */
weir_flux *weir_flux_concat_map(weir_flux *source, weir_flux_fn inner, void *context);

/* Each item cancels the inner stream of the one before. It asks the source for everything. */
weir_flux *weir_flux_switch_map(weir_flux *source, weir_flux_fn inner, void *context);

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

WEIR_END

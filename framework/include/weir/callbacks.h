/* The callbacks that operators take. Each borrows its values until it returns, and may call
 * weir_fail() to fail the stream. */
#pragma once

#include <weir/flux.h>

WEIR_BEGIN

/* The most items or keys that an operator gathers in one list, dictionary or set. One more fails
 * the stream with WEIR_RESOURCE_EXHAUSTED. */
#define WEIR_MOST_GATHERED ((int64_t)1 << 24)

/* The most items that wait, by default, for a subscriber that cannot slow their source. */
#define WEIR_MOST_QUEUED ((int64_t)1 << 20)

/* How far ahead of demand a source is read by an operator that cannot tell how many of its items
 * will make one result. */
#define WEIR_READ_AHEAD 256

/* Gives its result to weir_emit(), so that the result may be on its stack. */
typedef void (*weir_map_fn)(void *context, weir_value item, weir_sink *out);

/* Emits the next total. If it emits nothing, the total stays as it was. */
typedef void (*weir_reduce_fn)(void *context, weir_value total, weir_value item, weir_sink *out);

typedef void (*weir_combine_fn)(void *context, weir_value left, weir_value right, weir_sink *out);
typedef bool (*weir_predicate_fn)(void *context, weir_value item);
typedef int (*weir_compare_fn)(void *context, weir_value left, weir_value right);
typedef void (*weir_action_fn)(void *context);
typedef void (*weir_item_fn)(void *context, weir_value item);

/* These return an inner stream, which the operator consumes. `item`, `error` and the memory of
 * `scope` last until that stream ends, so its callbacks may point at them. */
typedef weir_flux *(*weir_flux_fn)(void *context, weir_value item, weir_scope *scope);
typedef weir_mono *(*weir_mono_fn)(void *context, weir_value item, weir_scope *scope);
typedef weir_flux *(*weir_flux_defer_fn)(void *context, weir_scope *scope);
typedef weir_mono *(*weir_mono_defer_fn)(void *context, weir_scope *scope);
typedef weir_flux *(*weir_flux_recover_fn)(void *context, const weir_error *error,
                                           weir_scope *scope);
typedef weir_mono *(*weir_mono_recover_fn)(void *context, const weir_error *error,
                                           weir_scope *scope);

/* Two arguments, an array and its length, for the macros that take any number. C only. */
#define WEIR_SPREAD(type, ...) \
    (type const[]){__VA_ARGS__}, sizeof((type const[]){__VA_ARGS__}) / sizeof(type)

WEIR_END

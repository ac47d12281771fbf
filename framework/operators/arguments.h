/* What most operators share: one shape of recipe, and the common ways to treat demand. */
#pragma once

#include "flux/operator.h"

#include <weir/operators.h>

/* An operator uses the fields that it needs. */
typedef struct weir_arguments {
    union {
        weir_map_fn map;
        weir_reduce_fn reduce;
        weir_predicate_fn test;
        weir_compare_fn compare;
        weir_flux_fn inner;
        weir_flux_defer_fn make;
        weir_flux_recover_fn recover;
        weir_error_map_fn map_error;
    };
    void *context;
    int64_t count;
    union {
        int64_t skip;
        weir_time time;
        int option;
        weir_map_fn second_map;
    };
    weir_value value; /* kept */
    weir_flux *other; /* owned */
} weir_arguments;

struct weir_plain_recipe {
    weir_flux flux;
    weir_arguments arguments;
};

/* Consumes `source` and `arguments.other`, and keeps `arguments.value`. An operator that uses
 * either of the last two has weir_arguments_release() as its `release`. */
static inline weir_flux *weir_flux_make(weir_flux *source, const weir_operator *kind,
                                        weir_arguments arguments)
{
    struct weir_plain_recipe *recipe = weir_recipe_new(kind, sizeof *recipe, source);
    arguments.value = weir_keep(arguments.value);
    recipe->arguments = arguments;
    return &recipe->flux;
}

void weir_arguments_release(weir_flux *recipe);

static inline const weir_arguments *weir_arguments_of(const weir_stage *stage)
{
    return &((const struct weir_plain_recipe *)stage->recipe)->arguments;
}

static inline const weir_flux *weir_source_of(const weir_stage *stage)
{
    return ((const weir_flux *)stage->recipe)->source;
}

/* The recipe of an operator over any number of inputs. */
typedef struct weir_inputs {
    weir_flux flux;
    weir_combine_fn combine; /* for zip_with */
    void *context;
    size_t count;
    weir_flux *sources[];
} weir_inputs;

/* Consumes the sources. With none, the result is empty. */
weir_flux *weir_flux_make_over(weir_flux *const *sources, size_t count, const weir_operator *kind);
void weir_inputs_release(weir_flux *recipe);

/* For a bad argument: releases `source`, and returns a stream that fails with `reason`. */
weir_flux *weir_flux_refuse(weir_flux *source, const char *reason);

/* Fails the stage, and returns true, if `count` items leave no room under WEIR_MOST_GATHERED. */
bool weir_stage_overflows(weir_stage *stage, size_t count);

/* Whether keeping and dropping `value` would do nothing. */
static inline bool weir_is_plain(weir_value value)
{
    return !(value.tag & WEIR_TAG_BITS);
}

/* Replaces the kept value at `slot` with a kept `value`, which may be a part of it. */
static inline void weir_replace(weir_value *slot, weir_value value)
{
    weir_value old = *slot;
    *slot = weir_keep(value);
    weir_drop(old);
}

static inline void weir_keep_into(weir_stage *slot, weir_value value)
{
    *(weir_value *)slot = weir_keep(value);
}

/* What `map` emits for `item`, or `item` if `map` is NULL, for the caller to drop. */
static inline weir_value weir_value_apply(weir_map_fn map, void *context, weir_value item)
{
    if (!map)
        return weir_keep(item);
    weir_value result = weir_none();
    map(context, item, &(weir_sink){weir_keep_into, (weir_stage *)&result});
    return result;
}

/* Sends a list of two, without counting demand. */
static inline void weir_stage_emit_pair(weir_stage *stage, weir_value first, weir_value second)
{
    weir_stage_emit(stage, WEIR_LIST(first, second));
}

static inline int64_t weir_demand_times(int64_t count, int64_t factor)
{
    int64_t product;
    return __builtin_mul_overflow(count, factor, &product) ? WEIR_UNBOUNDED : product;
}

/* ---- Hooks: a `start`, and the `request` that goes with it ---- */

/* The source is asked for everything at once. */
void weir_start_eagerly(weir_stage *stage);
void weir_ignore_request(weir_stage *stage, int64_t count);

/* The source is asked for everything at the first request. */
void weir_start_lazily(weir_stage *stage);
void weir_request_everything(weir_stage *stage, int64_t count);

/* The `error` hook of a member whose error ends its owner. */
void weir_member_fail_owner(weir_stage *member, const weir_error *error);

/* ---- A stage with one timer ---- */

typedef struct weir_timed {
    weir_stage stage;
    weir_timer timer;
} weir_timed;

static inline weir_stage *weir_timed_stage(weir_timer *timer)
{
    return &WEIR_CONTAINER(timer, weir_timed, timer)->stage;
}

void weir_timed_stop(weir_stage *stage); /* its `stop` */

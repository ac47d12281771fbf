/* Inner streams: what the flat_map family shares.
 *
 * An inner stream runs in a member, which keeps the item and is the scope that the user's function
 * is given. The commonest inner stream is a few known items that can go downstream at once. Those
 * are sent without a subscription, and the member, still unused, waits for the next item. */
#pragma once

#include "operators/arguments.h"
#include "operators/items.h"

enum {
    WEIR_TOP_UP = WEIR_PREFETCH - WEIR_PREFETCH / 4
};

typedef struct weir_inner {
    weir_scope scope;
    weir_value item; /* kept */
    int64_t passed;  /* items sent downstream since the last request */
} weir_inner;

/* A `start` that asks for as many items as may have inner streams at once: the `count`. */
static inline void weir_start_concurrently(weir_stage *stage)
{
    weir_stage_subscribe(stage, weir_source_of(stage), weir_arguments_of(stage)->count);
}

static inline void weir_inner_destroy(weir_stage *member)
{
    weir_drop(((weir_inner *)member)->item);
}

/* Returns the user's stream for `item`, to be run in `*spare`, which is made if it is NULL. */
static inline weir_flux *weir_inner_make(weir_stage *stage, weir_inner **spare,
                                         const weir_operator *kind, weir_value item)
{
    const weir_arguments *arguments = weir_arguments_of(stage);
    if (!*spare)
        *spare = weir_member_new(stage, kind);
    (*spare)->item = weir_keep(item);
    return arguments->inner(arguments->context, (*spare)->item, &(*spare)->scope);
}

/* If all of `flux` can be delivered now, this does so, consumes it, and returns true. */
static inline bool weir_inner_shortcut(weir_stage *stage, weir_inner *spare, weir_flux *flux)
{
    const weir_items *items = (const weir_items *)flux;
    if (!flux || flux->kind != &weir_items_operator || items->count > WEIR_PREFETCH ||
        items->count > stage->demand || stage->draining || weir_raised || spare->scope.cleanups ||
        spare->scope.stage.holds > 1)
        return false;

    stage->draining = true;
    for (int64_t i = 0; i < items->count; i++)
        weir_stage_deliver(stage, weir_items_at(items, i));
    stage->draining = false;
    weir_flux_unref(flux);
    weir_replace(&spare->item, weir_none());
    return true;
}

/* Notes that one of the WEIR_PREFETCH items has gone downstream, and tops them up in batches. */
static inline void weir_inner_passed(weir_inner *inner)
{
    if (++inner->passed < WEIR_TOP_UP)
        return;
    inner->passed = 0;
    weir_stage_request(&inner->scope.stage, WEIR_TOP_UP);
}

/* A concat_map that holds its own context: a copy of the `size` bytes at `context`. */
weir_flux *weir_flux_concat_map_holding(weir_flux *source, weir_flux_fn inner, const void *context,
                                        size_t size);

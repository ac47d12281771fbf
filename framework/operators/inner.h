/* Inner streams: what the flat_map family shares.
 *
 * An inner stream runs in a member, which keeps the item and is the scope that the user's function
 * is given. The commonest inner stream is a few known items that can go downstream at once. Those
 * are sent without a subscription, and the member, which is only a draft till then, is discarded.
 */
#pragma once

#include "flux/items.h"
#include "flux/scope.h"
#include "operators/arguments.h"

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

static inline bool weir_inner_is_short(const weir_stage *stage, const weir_flux *flux)
{
    const weir_items *items = (const weir_items *)flux;
    return flux && flux->kind == &weir_items_operator && items->count <= WEIR_PREFETCH &&
           items->count <= stage->demand;
}

static inline void weir_inner_send(weir_stage *stage, const weir_items *items)
{
    stage->draining = true;
    for (int64_t i = 0; i < items->count; i++)
        weir_stage_deliver(stage, weir_items_at(items, i));
    stage->draining = false;
}

/* Asks the user for the stream of `item`. If `may_send`, and all of that can be delivered now,
 * this does so and returns NULL. If not, it returns a member of `kind`, to adopt `*flux`. */
static inline __attribute__((always_inline)) weir_inner *
weir_inner_open(weir_stage *stage, const weir_operator *kind, weir_value item, bool may_send,
                weir_flux **flux)
{
    const weir_arguments *arguments = weir_arguments_of(stage);
    weir_inner *inner = (weir_inner *)weir_scope_draft(stage, kind);

    inner->item = weir_keep(item);
    *flux = arguments->inner(arguments->context, inner->item, &inner->scope);
    if (!may_send || stage->draining || weir_raised || !weir_inner_is_short(stage, *flux) ||
        !weir_scope_is_unused(&inner->scope)) {
        weir_member_enlist(&inner->scope);
        return inner;
    }
    weir_inner_send(stage, (const weir_items *)*flux);
    weir_flux_unref(*flux);
    weir_drop(inner->item);
    weir_block_give(inner, kind->size);
    return NULL;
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

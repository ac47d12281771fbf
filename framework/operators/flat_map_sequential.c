/* Several inner streams at once, in a line. Each has a queue, and only the first is heard. */
#include "core/queue.h"
#include "operators/inner.h"

struct inner {
    weir_inner base; /* held while it is in the line */
    struct inner *later;
    weir_queue items;
};

struct sequential {
    weir_stage stage;
    struct inner *first, *last;
    bool source_done;
};

static void remove_first(struct sequential *self)
{
    struct inner *first = self->first;
    self->first = first->later;
    weir_stage_release(&first->base.scope.stage);
}

static bool sequential_step(weir_stage *stage)
{
    struct sequential *self = (struct sequential *)stage;
    struct inner *first = self->first;

    if (first && first->items.count > 0 && stage->demand > 0) {
        weir_value item = weir_queue_pop(&first->items);
        weir_stage_deliver(stage, item);
        weir_drop(item);
        weir_inner_passed(&first->base);
    } else if (first && first->items.count == 0 && first->base.scope.stage.ended) {
        remove_first(self);
        weir_stage_request(stage, 1);
    } else if (!first && self->source_done) {
        weir_stage_complete(stage);
    } else {
        return false;
    }
    return true;
}

static void sequential_pump(weir_stage *stage)
{
    weir_stage_drain(stage, sequential_step);
}

static void inner_next(weir_stage *member, weir_value item)
{
    weir_queue_push(&((struct inner *)member)->items, item);
    sequential_pump(weir_stage_down(member));
}

static void inner_complete(weir_stage *member)
{
    weir_stage_complete(member);
    sequential_pump(weir_stage_down(member));
}

static void inner_destroy(weir_stage *member)
{
    weir_queue_clear(&((struct inner *)member)->items);
    weir_inner_destroy(member);
}

static const weir_operator inner_operator = {
    .name = "flat_map_sequential",
    .size = sizeof(struct inner),
    .next = inner_next,
    .complete = inner_complete,
    .error = weir_member_fail_owner,
    .destroy = inner_destroy,
};

static void sequential_next(weir_stage *stage, weir_value item)
{
    struct sequential *self = (struct sequential *)stage;
    weir_flux *flux;
    struct inner *inner =
        (struct inner *)weir_inner_open(stage, &inner_operator, item, false, &flux);

    if (!stage->ended) {
        weir_stage_hold(&inner->base.scope.stage);
        *(self->first ? &self->last->later : &self->first) = inner;
        self->last = inner;
    }
    weir_stage_adopt(&inner->base.scope.stage, flux, WEIR_PREFETCH);
}

static void sequential_complete(weir_stage *stage)
{
    ((struct sequential *)stage)->source_done = true;
    sequential_pump(stage);
}

static void sequential_stop(weir_stage *stage)
{
    struct sequential *self = (struct sequential *)stage;
    while (self->first)
        remove_first(self);
}

static const weir_operator sequential_operator = {
    .name = "flat_map_sequential",
    .size = sizeof(struct sequential),
    .start = weir_start_concurrently,
    .next = sequential_next,
    .complete = sequential_complete,
    .pump = sequential_pump,
    .stop = sequential_stop,
};

weir_flux *weir_flux_flat_map_sequential(weir_flux *source, weir_flux_fn inner, void *context,
                                         int64_t concurrency)
{
    if (concurrency < 1)
        return weir_flux_refuse(source, "flat_map_sequential: the concurrency must be 1 or more");
    return weir_flux_make(
        source, &sequential_operator,
        (weir_arguments){.inner = inner, .context = context, .count = concurrency});
}

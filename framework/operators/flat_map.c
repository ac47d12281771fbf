/* Several inner streams at once. Items that cannot go downstream yet wait in one queue, in the
 * order they came. An inner stream keeps its place until the last of its items has gone. */
#include "core/queue.h"
#include "operators/inner.h"

struct flat_map {
    weir_stage stage;
    weir_queue waiting; /* pairs: an item, and a pointer to its inner */
    int64_t running;
    bool source_done;
};

struct inner {
    weir_inner base;
    int64_t waiting; /* it is held while this is above 0 */
};

static void offer_place(weir_stage *stage)
{
    if (weir_arguments_of(stage)->count != WEIR_UNBOUNDED)
        weir_stage_request(stage, 1);
}

static void retire_inner(struct flat_map *self)
{
    self->running--;
    offer_place(&self->stage);
}

static void deliver_oldest(struct flat_map *self)
{
    weir_value item = weir_queue_pop(&self->waiting);
    struct inner *inner = weir_as_pointer(weir_queue_pop(&self->waiting));
    weir_stage *member = &inner->base.scope.stage;

    weir_stage_deliver(&self->stage, item);
    weir_drop(item);
    weir_inner_passed(&inner->base);
    if (--inner->waiting > 0)
        return;
    weir_stage_release(member);
    if (member->ended)
        retire_inner(self);
}

static bool flat_map_step(weir_stage *stage)
{
    struct flat_map *self = (struct flat_map *)stage;

    if (self->waiting.count > 0 && stage->demand > 0)
        deliver_oldest(self);
    else if (self->source_done && self->running == 0)
        weir_stage_complete(stage);
    else
        return false;
    return true;
}

static void flat_map_pump(weir_stage *stage)
{
    weir_stage_drain(stage, flat_map_step);
}

/* Follows a delivery outside the drain, during which signals may have been set aside. */
static inline void catch_up(struct flat_map *self)
{
    if (self->waiting.count > 0 || self->source_done)
        flat_map_pump(&self->stage);
}

static void inner_next(weir_stage *member, weir_value item)
{
    weir_stage *stage = weir_stage_down(member);
    struct flat_map *self = (struct flat_map *)stage;
    struct inner *inner = (struct inner *)member;

    if (stage->demand == 0 || stage->draining || self->waiting.count > 0) {
        if (inner->waiting++ == 0)
            weir_stage_hold(member);
        weir_queue_push(&self->waiting, item);
        weir_queue_push(&self->waiting, weir_pointer(inner));
        return;
    }
    stage->draining = true;
    weir_stage_deliver(stage, item);
    stage->draining = false;
    weir_inner_passed(&inner->base);
    catch_up(self);
}

static void inner_complete(weir_stage *member)
{
    struct flat_map *self = (struct flat_map *)weir_stage_down(member);

    weir_stage_complete(member);
    if (((struct inner *)member)->waiting == 0)
        retire_inner(self);
    catch_up(self);
}

static const weir_operator inner_operator = {
    .name = "flat_map",
    .size = sizeof(struct inner),
    .next = inner_next,
    .complete = inner_complete,
    .error = weir_member_fail_owner,
    .destroy = weir_inner_destroy,
};

static void flat_map_next(weir_stage *stage, weir_value item)
{
    struct flat_map *self = (struct flat_map *)stage;
    weir_flux *flux;
    weir_inner *inner =
        weir_inner_open(stage, &inner_operator, item, self->waiting.count == 0, &flux);

    if (!inner) {
        offer_place(stage);
        catch_up(self);
        return;
    }
    self->running++;
    weir_stage_adopt(&inner->scope.stage, flux, WEIR_PREFETCH);
}

static void flat_map_complete(weir_stage *stage)
{
    ((struct flat_map *)stage)->source_done = true;
    flat_map_pump(stage);
}

static void flat_map_stop(weir_stage *stage)
{
    struct flat_map *self = (struct flat_map *)stage;

    for (size_t i = 1; i < self->waiting.count; i += 2) {
        struct inner *inner = weir_as_pointer(*weir_queue_at(&self->waiting, i));
        if (--inner->waiting == 0)
            weir_stage_release(&inner->base.scope.stage);
    }
    if (self->waiting.items)
        weir_queue_clear(&self->waiting);
}

static const weir_operator flat_map_operator = {
    .name = "flat_map",
    .size = sizeof(struct flat_map),
    .start = weir_start_concurrently,
    .next = flat_map_next,
    .complete = flat_map_complete,
    .pump = flat_map_pump,
    .stop = flat_map_stop,
};

weir_flux *weir_flux_flat_map_limited(weir_flux *source, weir_flux_fn inner, void *context,
                                      int64_t concurrency)
{
    if (concurrency < 1)
        return weir_flux_refuse(source, "flat_map: the concurrency must be 1 or more");
    return weir_flux_make(
        source, &flat_map_operator,
        (weir_arguments){.inner = inner, .context = context, .count = concurrency});
}

weir_flux *weir_flux_flat_map(weir_flux *source, weir_flux_fn inner, void *context)
{
    return weir_flux_flat_map_limited(source, inner, context, WEIR_CONCURRENCY);
}

#include "core/queue.h"
#include "operators/arguments.h"

struct skip {
    weir_stage stage;
    int64_t skipped;
};

static void skip_next(weir_stage *stage, weir_value item)
{
    struct skip *self = (struct skip *)stage;

    if (self->skipped == weir_arguments_of(stage)->count)
        weir_stage_emit(stage, item);
    else
        self->skipped++;
}

/* The items to skip are asked for along with the first request: one round trip, not many. */
static void skip_start(weir_stage *stage)
{
    int64_t extra = stage->demand ? weir_arguments_of(stage)->count : 0;
    weir_stage_subscribe(stage, weir_source_of(stage), weir_demand_add(stage->demand, extra));
}

static void skip_request(weir_stage *stage, int64_t count)
{
    int64_t extra = stage->demand == count ? weir_arguments_of(stage)->count : 0;
    weir_stage_request(stage, weir_demand_add(count, extra));
}

static const weir_operator skip_operator = {
    .name = "skip",
    .size = sizeof(struct skip),
    .start = skip_start,
    .next = skip_next,
    .request = skip_request,
};

weir_flux *weir_flux_skip(weir_flux *source, int64_t count)
{
    if (count < 0)
        return weir_flux_refuse(source, "skip: the count is negative");
    return weir_flux_make(source, &skip_operator, (weir_arguments){.count = count});
}

struct skip_last {
    weir_stage stage;
    weir_queue held;
};

static void skip_last_next(weir_stage *stage, weir_value item)
{
    struct skip_last *self = (struct skip_last *)stage;

    weir_queue_push(&self->held, item);
    if ((int64_t)self->held.count > weir_arguments_of(stage)->count) {
        weir_value oldest = weir_queue_pop(&self->held);
        weir_stage_emit(stage, oldest);
        weir_drop(oldest);
    }
}

static void skip_last_destroy(weir_stage *stage)
{
    weir_queue_clear(&((struct skip_last *)stage)->held);
}

static const weir_operator skip_last_operator = {
    .name = "skip_last",
    .size = sizeof(struct skip_last),
    .start = skip_start,
    .next = skip_last_next,
    .request = skip_request,
    .destroy = skip_last_destroy,
};

weir_flux *weir_flux_skip_last(weir_flux *source, int64_t count)
{
    if (count < 0 || count > WEIR_MOST_GATHERED)
        return weir_flux_refuse(source, "skip_last: the count is negative or too large");
    return weir_flux_make(source, &skip_last_operator, (weir_arguments){.count = count});
}

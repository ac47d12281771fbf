#include "operators/arguments.h"

struct take {
    weir_stage stage;
    int64_t unasked;
    int64_t untaken;
};

/* As much of `count` as the source may still be asked for. */
static int64_t allow(struct take *self, int64_t count)
{
    int64_t allowed = count < self->unasked ? count : self->unasked;
    self->unasked -= allowed;
    return allowed;
}

static void take_start(weir_stage *stage)
{
    struct take *self = (struct take *)stage;
    self->unasked = self->untaken = weir_arguments_of(stage)->count;
    weir_stage_subscribe(stage, weir_source_of(stage), allow(self, stage->demand));
}

static void take_next(weir_stage *stage, weir_value item)
{
    bool is_last = --((struct take *)stage)->untaken == 0;
    weir_stage_emit(stage, item);
    if (is_last)
        weir_stage_complete(stage);
}

static void take_request(weir_stage *stage, int64_t count)
{
    int64_t allowed = allow((struct take *)stage, count);
    if (allowed > 0)
        weir_stage_request(stage, allowed);
}

static const weir_operator take_operator = {
    .name = "take",
    .size = sizeof(struct take),
    .start = take_start,
    .next = take_next,
    .request = take_request,
};

weir_flux *weir_flux_take(weir_flux *source, int64_t count)
{
    if (count < 0)
        return weir_flux_refuse(source, "take: the count is negative");
    if (count > 0)
        return weir_flux_make(source, &take_operator, (weir_arguments){.count = count});
    weir_flux_unref(source);
    return weir_flux_empty();
}

weir_mono *weir_flux_next(weir_flux *source)
{
    return weir_flux_as_mono(weir_flux_take(source, 1));
}

#include "operators/arguments.h"

struct repeat {
    weir_stage stage;
    int64_t repeats;
};

static bool repeat_step(weir_stage *stage)
{
    if (stage->up)
        return false;
    weir_scope *round = weir_stage_open_scope(stage, NULL);
    weir_stage_subscribe(&round->stage, weir_source_of(stage), stage->demand);
    return true;
}

static void repeat_pump(weir_stage *stage)
{
    weir_stage_drain(stage, repeat_step);
}

static void repeat_complete(weir_stage *stage)
{
    if (((struct repeat *)stage)->repeats++ == weir_arguments_of(stage)->count)
        weir_stage_complete(stage);
    else
        repeat_pump(stage);
}

static const weir_operator repeat_operator = {
    .name = "repeat",
    .size = sizeof(struct repeat),
    .start = repeat_pump,
    .next = weir_stage_deliver,
    .complete = repeat_complete,
    .request = weir_stage_request,
    .pump = repeat_pump,
};

weir_flux *weir_flux_repeat(weir_flux *source, int64_t times)
{
    if (times < 0)
        return weir_flux_refuse(source, "repeat: the count is negative");
    return weir_flux_make(source, &repeat_operator, (weir_arguments){.count = times});
}

/* One input after another. Each starts from a drain, so the stack does not grow with their number.
 */
#include "operators/arguments.h"

struct concat {
    weir_stage stage;
    size_t started;
};

static bool concat_step(weir_stage *stage)
{
    const weir_inputs *inputs = stage->recipe;
    struct concat *self = (struct concat *)stage;

    if (stage->up)
        return false;
    if (self->started == inputs->count)
        weir_stage_complete(stage);
    else
        weir_stage_subscribe(stage, inputs->sources[self->started++], stage->demand);
    return true;
}

static void concat_pump(weir_stage *stage)
{
    weir_stage_drain(stage, concat_step);
}

static const weir_operator concat_operator = {
    .name = "concat",
    .size = sizeof(struct concat),
    .next = weir_stage_deliver,
    .complete = concat_pump,
    .request = weir_stage_request,
    .pump = concat_pump,
    .release = weir_inputs_release,
};

weir_flux *weir_flux_concat_all(weir_flux *const *sources, size_t count)
{
    return weir_flux_make_over(sources, count, &concat_operator);
}

weir_flux *weir_flux_start_with(weir_flux *source, const weir_value *items, size_t count)
{
    return weir_flux_concat(weir_flux_from_array(items, count), source);
}

weir_flux *weir_flux_then_many(weir_flux *source, weir_flux *next)
{
    return weir_flux_concat(weir_mono_as_flux(weir_flux_then(source)), next);
}

weir_mono *weir_flux_then_mono(weir_flux *source, weir_mono *next)
{
    return weir_flux_as_mono(weir_flux_then_many(source, weir_mono_as_flux(next)));
}

/* ---- If the source is empty ---- */

struct fallback {
    weir_stage stage;
    bool settled; /* an item has come, or the fallback has started */
};

static void fallback_next(weir_stage *stage, weir_value item)
{
    ((struct fallback *)stage)->settled = true;
    weir_stage_emit(stage, item);
}

static void fallback_complete(weir_stage *stage)
{
    struct fallback *self = (struct fallback *)stage;

    if (self->settled) {
        weir_stage_complete(stage);
        return;
    }
    self->settled = true;
    weir_stage_subscribe(stage, weir_arguments_of(stage)->other, stage->demand);
}

static const weir_operator fallback_operator = {
    .name = "switch_if_empty",
    .size = sizeof(struct fallback),
    .next = fallback_next,
    .complete = fallback_complete,
    .release = weir_arguments_release,
};

weir_flux *weir_flux_switch_if_empty(weir_flux *source, weir_flux *fallback)
{
    return weir_flux_make(source, &fallback_operator, (weir_arguments){.other = fallback});
}

weir_flux *weir_flux_default_if_empty(weir_flux *source, weir_value fallback)
{
    return weir_flux_switch_if_empty(source, weir_flux_just(fallback));
}

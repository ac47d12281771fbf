#include "operators/arguments.h"

#include <inttypes.h>

void weir_arguments_release(weir_flux *recipe)
{
    const weir_arguments *arguments = &((struct weir_plain_recipe *)recipe)->arguments;
    weir_drop(arguments->value);
    weir_flux_unref(arguments->other);
}

weir_flux *weir_flux_make_over(weir_flux *const *sources, size_t count, const weir_operator *kind)
{
    if (count == 0)
        return weir_flux_empty();
    weir_inputs *recipe = weir_recipe_new(kind, sizeof *recipe + count * sizeof *sources, NULL);
    recipe->count = count;
    memcpy(recipe->sources, sources, count * sizeof *sources);
    return &recipe->flux;
}

void weir_inputs_release(weir_flux *recipe)
{
    const weir_inputs *inputs = (weir_inputs *)recipe;
    for (size_t i = 0; i < inputs->count; i++)
        weir_flux_unref(inputs->sources[i]);
}

weir_flux *weir_flux_refuse(weir_flux *source, const char *reason)
{
    weir_flux_unref(source);
    return weir_flux_error(WEIR_INVALID_ARGUMENT, "%s", reason);
}

bool weir_stage_overflows(weir_stage *stage, size_t count)
{
    if (count < WEIR_MOST_GATHERED)
        return false;
    weir_stage_fail(stage, weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                                          "%s cannot hold more than %" PRId64 " items",
                                          stage->kind->name, WEIR_MOST_GATHERED));
    return true;
}

void weir_start_eagerly(weir_stage *stage)
{
    weir_stage_subscribe(stage, weir_source_of(stage), WEIR_UNBOUNDED);
}

void weir_ignore_request(weir_stage *stage, int64_t count)
{
}

void weir_start_lazily(weir_stage *stage)
{
    weir_stage_subscribe(stage, weir_source_of(stage), stage->demand ? WEIR_UNBOUNDED : 0);
}

void weir_request_everything(weir_stage *stage, int64_t count)
{
    if (stage->demand == count)
        weir_stage_request(stage, WEIR_UNBOUNDED);
}

void weir_member_fail_owner(weir_stage *member, const weir_error *error)
{
    weir_stage_fail(weir_stage_down(member), weir_error_ref(error));
}

void weir_timed_stop(weir_stage *stage)
{
    weir_timer_stop(weir_stage_loop(stage), &((weir_timed *)stage)->timer);
}

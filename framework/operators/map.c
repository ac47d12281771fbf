#include "flux/operator.h"

#include <weir/operators.h>

struct map_recipe {
    weir_flux flux;
    weir_map_fn map;
    void *context;
};

WEIR_OUT_OF_LINE static void map_finish(weir_stage *stage)
{
    if (weir_stage_close_sink(stage))
        weir_stage_replenish(stage);
}

static void map_next(weir_stage *stage, weir_value item)
{
    const struct map_recipe *recipe = stage->recipe;

    recipe->map(recipe->context, item, weir_stage_open_sink(stage));
    if (WEIR_UNLIKELY(stage->out.state != WEIR_SINK_USED || weir_raised))
        map_finish(stage);
}

weir_flux *weir_flux_map(weir_flux *source, weir_map_fn map, void *context)
{
    static const weir_operator map_operator = {.name = "map", .next = map_next};
    struct map_recipe *recipe = weir_recipe_new(&map_operator, sizeof *recipe, source);
    recipe->map = map;
    recipe->context = context;
    return &recipe->flux;
}

#include "flux/operator.h"

#include <weir/operators.h>

struct map_recipe {
    weir_flux flux;
    weir_map_fn map;
    void *context;
};

static void map_next(weir_stage *stage, weir_value item)
{
    const struct map_recipe *recipe = stage->recipe;

    recipe->map(recipe->context, item, weir_stage_open_sink(stage));
    if (weir_stage_close_sink(stage))
        weir_stage_replenish(stage);
}

weir_flux *weir_flux_map(weir_flux *source, weir_map_fn map, void *context)
{
    static const weir_operator map_operator = {.name = "map", .next = map_next};
    struct map_recipe *recipe = weir_recipe_new(&map_operator, sizeof *recipe, source);
    recipe->map = map;
    recipe->context = context;
    return &recipe->flux;
}

#include "operators/map.h"

#include <weir/operators.h>

WEIR_OUT_OF_LINE void weir_map_finish(weir_stage *stage)
{
    if (weir_stage_close_sink(stage))
        weir_stage_replenish(stage);
}

void weir_map_next(weir_stage *stage, weir_value item)
{
    weir_map_item(stage, item);
}

weir_flux *weir_flux_map(weir_flux *source, weir_map_fn map, void *context)
{
    static const weir_operator map_operator = {.name = "map", .next = weir_map_next};
    struct weir_map_recipe *recipe = weir_recipe_new(&map_operator, sizeof *recipe, source);
    recipe->map = map;
    recipe->context = context;
    return &recipe->flux;
}

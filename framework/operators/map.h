/* map's hook, for a source to inline in its loop: a call and return cost more than its body. */
#pragma once

#include "flux/operator.h"

#include <weir/callbacks.h>

struct weir_map_recipe {
    weir_flux flux;
    weir_map_fn map;
    void *context;
};

void weir_map_finish(weir_stage *stage); /* the rare half */

static inline void weir_map_item(weir_stage *stage, weir_value item)
{
    const struct weir_map_recipe *recipe = stage->recipe;

    recipe->map(recipe->context, item, weir_stage_open_sink(stage));
    if (WEIR_UNLIKELY(stage->out.state != WEIR_SINK_USED || weir_raised))
        weir_map_finish(stage);
}

/* The same, with an address by which a stage can tell that its items go to a map. */
void weir_map_next(weir_stage *stage, weir_value item);

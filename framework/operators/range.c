#include "flux/operator.h"

#include <weir/operators.h>

struct range_recipe {
    weir_flux flux;
    int64_t start;
    int64_t end;
};

struct range {
    weir_stage stage;
    int64_t next;
    int64_t end;
};

static inline bool range_step(weir_stage *stage)
{
    struct range *self = (struct range *)stage;

    if (self->next == self->end)
        weir_stage_complete(stage);
    else if (stage->demand > 0)
        weir_stage_deliver(stage, weir_int(self->next++));
    else
        return false;
    return true;
}

static void range_pump(weir_stage *stage)
{
    weir_stage_drain(stage, range_step);
}

static void range_start(weir_stage *stage)
{
    const struct range_recipe *recipe = stage->recipe;
    struct range *self = (struct range *)stage;

    self->next = recipe->start;
    self->end = recipe->end;
    range_pump(stage);
}

static const weir_operator range_operator = {
    .name = "range",
    .size = sizeof(struct range),
    .start = range_start,
    .pump = range_pump,
};

weir_flux *weir_flux_range(int64_t start, int64_t count)
{
    int64_t end;
    if (count < 0 || __builtin_add_overflow(start, count, &end))
        return weir_flux_error(WEIR_INVALID_ARGUMENT, "range: the count is negative or too large");

    struct range_recipe *recipe = weir_recipe_new(&range_operator, sizeof *recipe, NULL);
    recipe->start = start;
    recipe->end = end;
    return &recipe->flux;
}

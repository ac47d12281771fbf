#include "flux/operator.h"

#include <weir/operators.h>

struct delay_recipe {
    weir_flux flux;
    weir_time delay;
};

struct delay {
    weir_stage stage;
    weir_timer timer;
};

static void delay_over(weir_timer *timer)
{
    weir_stage *stage = &WEIR_CONTAINER(timer, struct delay, timer)->stage;
    const struct delay_recipe *recipe = stage->recipe;
    weir_stage_subscribe(stage, recipe->flux.source, stage->demand);
}

static void delay_start(weir_stage *stage)
{
    const struct delay_recipe *recipe = stage->recipe;
    struct delay *self = (struct delay *)stage;
    weir_timer_start(weir_stage_loop(stage), &self->timer, recipe->delay, delay_over);
}

static void delay_stop(weir_stage *stage)
{
    weir_timer_stop(weir_stage_loop(stage), &((struct delay *)stage)->timer);
}

static const weir_operator delay_operator = {
    .name = "delay_subscription",
    .size = sizeof(struct delay),
    .start = delay_start,
    .stop = delay_stop,
};

weir_flux *weir_flux_delay_subscription(weir_flux *source, weir_time delay)
{
    struct delay_recipe *recipe = weir_recipe_new(&delay_operator, sizeof *recipe, source);
    recipe->delay = delay;
    return &recipe->flux;
}

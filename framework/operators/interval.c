#include "operators/arguments.h"

#include <inttypes.h>

struct interval_recipe {
    weir_flux flux;
    weir_time delay;
    weir_time period;
};

struct interval {
    weir_timed timed;
    int64_t ticks;
};

static void interval_tick(weir_timer *timer)
{
    weir_stage *stage = weir_timed_stage(timer);
    const struct interval_recipe *recipe = stage->recipe;
    int64_t tick = ((struct interval *)stage)->ticks++;

    if (stage->demand == 0) {
        weir_stage_fail(stage, weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                                              "interval: tick %" PRId64 " came with no demand; "
                                              "on_backpressure_drop would skip it",
                                              tick));
        return;
    }
    weir_timer_start_at(weir_stage_loop(stage), timer, weir_time_after(timer->due, recipe->period),
                        interval_tick);
    weir_stage_deliver(stage, weir_int(tick));
}

static void interval_start(weir_stage *stage)
{
    const struct interval_recipe *recipe = stage->recipe;
    weir_timer_start(weir_stage_loop(stage), &((weir_timed *)stage)->timer, recipe->delay,
                     interval_tick);
}

static const weir_operator interval_operator = {
    .name = "interval",
    .size = sizeof(struct interval),
    .start = interval_start,
    .stop = weir_timed_stop,
};

weir_flux *weir_flux_interval_after(weir_time delay, weir_time period)
{
    if (period <= 0)
        return weir_flux_refuse(NULL, "interval: the period must be above 0");
    struct interval_recipe *recipe = weir_recipe_new(&interval_operator, sizeof *recipe, NULL);
    recipe->delay = delay;
    recipe->period = period;
    return &recipe->flux;
}

weir_flux *weir_flux_interval(weir_time period)
{
    return weir_flux_interval_after(period, period);
}

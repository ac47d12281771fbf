#include "operators/arguments.h"

static void delay_over(weir_timer *timer)
{
    weir_stage *stage = weir_timed_stage(timer);
    weir_stage_subscribe(stage, weir_source_of(stage), stage->demand);
}

static void delay_start(weir_stage *stage)
{
    weir_timer_start(weir_stage_loop(stage), &((weir_timed *)stage)->timer,
                     weir_arguments_of(stage)->time, delay_over);
}

static const weir_operator delay_operator = {
    .name = "delay_subscription",
    .size = sizeof(weir_timed),
    .start = delay_start,
    .stop = weir_timed_stop,
};

weir_flux *weir_flux_delay_subscription(weir_flux *source, weir_time delay)
{
    return weir_flux_make(source, &delay_operator, (weir_arguments){.time = delay});
}

static weir_flux *delay_one(void *delay, weir_value item, weir_scope *scope)
{
    return weir_flux_delay_subscription(weir_flux_just(item), *(const weir_time *)delay);
}

weir_flux *weir_flux_delay_elements(weir_flux *source, weir_time delay)
{
    weir_flux *flux = weir_flux_concat_map(source, delay_one, NULL);
    weir_arguments *arguments = &((struct weir_plain_recipe *)flux)->arguments;

    arguments->time = delay;
    arguments->context = &arguments->time;
    return flux;
}

#include "operators/inner.h"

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
    return weir_flux_concat_map_holding(source, delay_one, &delay, sizeof delay);
}

/* ---- Waiting for a stream that is made of the item ---- */

struct companion {
    weir_flux_fn make;
    void *context;
};

static weir_flux *companion_of(const struct companion *companion, weir_value item,
                               weir_scope *scope)
{
    weir_flux *flux = companion->make(companion->context, item, scope);
    return flux ? flux : weir_flux_error_with(weir_error_of_null_stream());
}

static weir_flux *item_afterwards(void *companion, weir_value item, weir_scope *scope)
{
    return weir_flux_then_many(companion_of(companion, item, scope), weir_flux_just(item));
}

weir_flux *weir_flux_delay_until(weir_flux *source, weir_flux_fn until, void *context)
{
    struct companion companion = {until, context};
    return weir_flux_concat_map_holding(source, item_afterwards, &companion, sizeof companion);
}

static weir_flux *item_alongside(void *companion, weir_value item, weir_scope *scope)
{
    return weir_flux_zip(weir_flux_just(item), companion_of(companion, item, scope));
}

weir_mono *weir_mono_zip_when(weir_mono *source, weir_mono_fn other, void *context)
{
    struct companion companion = {(weir_flux_fn)other, context};
    return weir_flux_as_mono(weir_flux_concat_map_holding(weir_mono_as_flux(source), item_alongside,
                                                          &companion, sizeof companion));
}

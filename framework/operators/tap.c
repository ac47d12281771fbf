/* One operator behind every do_on_*. */
#include "operators/arguments.h"

struct tap_recipe {
    weir_flux flux;
    weir_tap tap;
};

static const weir_tap *tap_of(const weir_stage *stage)
{
    return &((const struct tap_recipe *)stage->recipe)->tap;
}

static void note_request(weir_stage *stage, int64_t count)
{
    const weir_tap *tap = tap_of(stage);
    if (tap->request && count > 0 && !stage->ended)
        tap->request(tap->context, count);
    weir_stage_raised(stage);
}

static void tap_start(weir_stage *stage)
{
    const weir_tap *tap = tap_of(stage);
    int64_t first_request = stage->demand;

    if (tap->subscribe)
        tap->subscribe(tap->context);
    if (!weir_stage_raised(stage))
        note_request(stage, first_request);
    weir_stage_subscribe(stage, weir_source_of(stage), stage->demand);
}

static void tap_request(weir_stage *stage, int64_t count)
{
    note_request(stage, count);
    weir_stage_request(stage, count);
}

static void tap_next(weir_stage *stage, weir_value item)
{
    const weir_tap *tap = tap_of(stage);
    if (tap->next)
        tap->next(tap->context, item);
    if (!weir_stage_raised(stage))
        weir_stage_emit(stage, item);
}

static void tap_complete(weir_stage *stage)
{
    const weir_tap *tap = tap_of(stage);
    if (tap->complete)
        tap->complete(tap->context);
    if (!weir_stage_raised(stage))
        weir_stage_complete(stage);
}

static void tap_error(weir_stage *stage, const weir_error *error)
{
    const weir_tap *tap = tap_of(stage);
    if (tap->error)
        tap->error(tap->context, error);
    if (!weir_stage_raised(stage))
        weir_stage_fail(stage, weir_error_ref(error));
}

static void tap_stop(weir_stage *stage)
{
    const weir_tap *tap = tap_of(stage);
    if (stage->ended != WEIR_STAGE_CANCELLED || !tap->cancel)
        return;
    tap->cancel(tap->context);
    weir_disown_raised();
}

static void tap_destroy(weir_stage *stage)
{
    static const weir_signal signals[] = {
        [WEIR_STAGE_COMPLETED] = WEIR_ON_COMPLETE,
        [WEIR_STAGE_FAILED] = WEIR_ON_ERROR,
        [WEIR_STAGE_CANCELLED] = WEIR_ON_CANCEL,
    };
    const weir_tap *tap = tap_of(stage);
    if (tap->finally)
        tap->finally(tap->context, signals[stage->ended]);
    weir_disown_raised();
}

static const weir_operator tap_operator = {
    .name = "tap",
    .start = tap_start,
    .next = tap_next,
    .complete = tap_complete,
    .error = tap_error,
    .request = tap_request,
    .stop = tap_stop,
    .destroy = tap_destroy,
};

weir_flux *weir_flux_tap(weir_flux *source, const weir_tap *tap)
{
    struct tap_recipe *recipe = weir_recipe_new(&tap_operator, sizeof *recipe, source);
    recipe->tap = *tap;
    return &recipe->flux;
}

weir_flux *weir_flux_do_on_subscribe(weir_flux *source, weir_action_fn action, void *context)
{
    return weir_flux_tap(source, &(weir_tap){.context = context, .subscribe = action});
}

weir_flux *weir_flux_do_on_request(weir_flux *source, weir_request_fn action, void *context)
{
    return weir_flux_tap(source, &(weir_tap){.context = context, .request = action});
}

weir_flux *weir_flux_do_on_next(weir_flux *source, weir_item_fn action, void *context)
{
    return weir_flux_tap(source, &(weir_tap){.context = context, .next = action});
}

weir_flux *weir_flux_do_on_complete(weir_flux *source, weir_action_fn action, void *context)
{
    return weir_flux_tap(source, &(weir_tap){.context = context, .complete = action});
}

weir_flux *weir_flux_do_on_error(weir_flux *source, weir_error_fn action, void *context)
{
    return weir_flux_tap(source, &(weir_tap){.context = context, .error = action});
}

weir_flux *weir_flux_do_on_cancel(weir_flux *source, weir_action_fn action, void *context)
{
    return weir_flux_tap(source, &(weir_tap){.context = context, .cancel = action});
}

weir_flux *weir_flux_do_finally(weir_flux *source, weir_finally_fn action, void *context)
{
    return weir_flux_tap(source, &(weir_tap){.context = context, .finally = action});
}

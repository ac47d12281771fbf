/* A publisher's own subscription: a chain of one stage, which emits nothing and tells the hooks. */
#include "flux/operator.h"

#include <weir/reactive.h>

struct hooks_recipe {
    weir_flux flux;
    weir_subscription_hooks hooks;
    bool *has_started;
};

static bool hooks_step(weir_stage *stage)
{
    const weir_subscription_hooks *hooks = &((const struct hooks_recipe *)stage->recipe)->hooks;
    int64_t count = stage->demand;

    if (count == 0 || !hooks->request)
        return false;
    stage->demand = 0;
    hooks->request(hooks->context, count);
    weir_stage_raised(stage);
    return true;
}

static void hooks_pump(weir_stage *stage)
{
    weir_stage_drain(stage, hooks_step);
}

static void hooks_start(weir_stage *stage)
{
    *((const struct hooks_recipe *)stage->recipe)->has_started = true;
    hooks_pump(stage);
}

static void hooks_stop(weir_stage *stage)
{
    const weir_subscription_hooks *hooks = &((const struct hooks_recipe *)stage->recipe)->hooks;
    if (hooks->cancel)
        hooks->cancel(hooks->context);
}

void weir_subscription_begin(weir_scope *scope, const weir_subscriber *subscriber,
                             const weir_subscription_hooks *hooks)
{
    static const weir_operator hooks_operator = {
        .name = "subscription",
        .start = hooks_start,
        .pump = hooks_pump,
        .stop = hooks_stop,
    };
    struct hooks_recipe *recipe = weir_recipe_new(&hooks_operator, sizeof *recipe, NULL);
    bool has_started = false;

    recipe->hooks = *hooks;
    recipe->has_started = &has_started;
    weir_flux_subscribe(&recipe->flux, scope, subscriber);
    if (!has_started && hooks->cancel)
        hooks->cancel(hooks->context); /* the subscriber cancelled as it subscribed */
}

/* The bridge between two loops. All that they share is in the near stage, which the far loop's
 * last ring lets go of. */
#include "threads/remote.h"

#include <weir/threads.h>

struct bridge_recipe {
    weir_flux flux;
    weir_door *door;
};

struct bridge {
    weir_stage stage;
    char apart[64];
    weir_bell bell;
    weir_remote remote;
    weir_channel channel;
};

/* ---- On the far loop ---- */

static void far_next(weir_remote *remote, weir_value item)
{
    weir_bell_ring(&WEIR_CONTAINER(remote, struct bridge, remote)->bell);
}

static void far_end(weir_remote *remote, weir_error *error)
{
    struct bridge *self = WEIR_CONTAINER(remote, struct bridge, remote);
    weir_channel_end(&self->channel, error);
    weir_bell_ring(&self->bell);
}

static void far_released(weir_remote *remote)
{
    weir_bell_ring_last(&WEIR_CONTAINER(remote, struct bridge, remote)->bell);
}

/* ---- On the subscriber's loop ---- */

static inline bool bridge_step(weir_stage *stage)
{
    return weir_channel_relay(&((struct bridge *)stage)->channel, stage);
}

static void bridge_pump(weir_stage *stage)
{
    struct bridge *self = (struct bridge *)stage;

    if (stage->draining)
        return;
    weir_stage_drain(stage, bridge_step);
    if (!stage->ended)
        weir_remote_grant(&self->remote, stage->demand);
}

static void bridge_stop(weir_stage *stage)
{
    if (stage->ended == WEIR_STAGE_CANCELLED)
        weir_remote_cancel(&((struct bridge *)stage)->remote);
}

static void bridge_destroy(weir_stage *stage)
{
    weir_channel_clear(&((struct bridge *)stage)->channel);
}

static void bridge_start(weir_stage *stage)
{
    static const weir_remote_hooks far_hooks = {far_next, far_end, far_released};
    const struct bridge_recipe *recipe = stage->recipe;
    struct bridge *self = (struct bridge *)stage;

    weir_bell_open(&self->bell, stage);
    weir_remote_init_with_channel(&self->remote, &far_hooks, weir_flux_ref(recipe->flux.source),
                                  &self->channel);
    weir_remote_grant(&self->remote, stage->demand);
    weir_remote_inherit(&self->remote, stage->scope);
    weir_remote_start(&self->remote, recipe->door);
}

static const weir_operator bridge_operator = {
    .name = "bridge",
    .size = sizeof(struct bridge),
    .start = bridge_start,
    .pump = bridge_pump,
    .stop = bridge_stop,
    .destroy = bridge_destroy,
};

/* ---- Choosing whether to cross ---- */

static void subscribe_on_start(weir_stage *stage)
{
    const struct bridge_recipe *recipe = stage->recipe;

    if (weir_door_leads_to(recipe->door, weir_stage_loop(stage))) {
        weir_stage_subscribe(stage, recipe->flux.source, stage->demand);
        return;
    }
    struct bridge_recipe *bridge =
        weir_recipe_new(&bridge_operator, sizeof *bridge, weir_flux_ref(recipe->flux.source));
    bridge->door = recipe->door; /* this stage outlives its input */
    weir_stage_adopt(stage, &bridge->flux, stage->demand);
}

static void subscribe_on_release(weir_flux *recipe)
{
    weir_door_unref(((struct bridge_recipe *)recipe)->door);
}

static const weir_operator subscribe_on_operator = {
    .name = "subscribe_on",
    .start = subscribe_on_start,
    .release = subscribe_on_release,
};

weir_flux *weir_flux_behind_door(weir_flux *source, weir_door *door)
{
    struct bridge_recipe *recipe = weir_recipe_new(&subscribe_on_operator, sizeof *recipe, source);
    recipe->door = door;
    return &recipe->flux;
}

weir_flux *weir_flux_subscribe_on(weir_flux *source, weir_loop *loop)
{
    return weir_flux_behind_door(source, weir_door_of(loop));
}

weir_mono *weir_mono_subscribe_on(weir_mono *source, weir_loop *loop)
{
    return weir_flux_as_mono(weir_flux_subscribe_on(weir_mono_as_flux(source), loop));
}

#include "hot/audience.h"
#include "flux/operator.h"

enum {
    BATCH = 32
};

struct audience_recipe {
    weir_flux flux;
    weir_audience *audience;
    weir_value argument; /* kept */
};

void *weir_audience_new(const weir_audience_hooks *hooks, size_t size)
{
    weir_audience *audience = weir_alloc(size);

    audience->hooks = hooks;
    audience->references = 1;
    pthread_mutex_init(&audience->lock, NULL);
    return audience;
}

void weir_audience_unref(weir_audience *audience)
{
    if (!audience || !weir_references_remove(&audience->references))
        return;
    audience->hooks->destroy(audience);
    weir_error_unref(audience->error);
    pthread_mutex_destroy(&audience->lock);
    weir_free(audience);
}

void weir_backlog_end(weir_backlog *backlog, weir_error *error)
{
    if (backlog->ended) {
        weir_error_unref(error);
        return;
    }
    backlog->ended = true;
    backlog->error = error;
}

void weir_follower_end(weir_follower *follower, const weir_error *error)
{
    weir_backlog_end(&follower->backlog, error ? weir_error_ref(error) : NULL);
    weir_bell_ring(&follower->bell);
}

/* ---- On a follower's loop ---- */

static weir_audience *lock_audience(const weir_stage *stage)
{
    weir_audience *audience = ((const struct audience_recipe *)stage->recipe)->audience;
    pthread_mutex_lock(&audience->lock);
    return audience;
}

static bool follower_step(weir_stage *stage)
{
    weir_follower *self = (weir_follower *)stage;
    weir_backlog *backlog = &self->backlog;
    weir_value items[BATCH];

    weir_audience *audience = lock_audience(stage);
    size_t most = stage->demand < BATCH ? (size_t)stage->demand : BATCH;
    size_t count = audience->hooks->take(audience, self, items, most);
    backlog->wanted = stage->demand - (stage->demand == WEIR_UNBOUNDED ? 0 : (int64_t)count);
    bool is_over = backlog->ended && backlog->items.count == 0;
    pthread_mutex_unlock(&audience->lock);

    for (size_t i = 0; i < count; i++) {
        weir_stage_deliver(stage, items[i]);
        weir_drop(items[i]);
    }
    weir_stage_loop(stage)->budget -= (int32_t)count;
    if (is_over)
        weir_stage_end_with(stage, backlog->error);
    return count > 0 || is_over;
}

static void follower_pump(weir_stage *stage)
{
    weir_stage_drain(stage, follower_step);
}

void weir_follower_flush(weir_follower *follower)
{
    weir_stage *stage = &follower->stage;

    if (stage->draining)
        return;
    stage->draining = true;
    while (!stage->ended && follower_step(stage))
        continue;
    stage->draining = false;
}

static void follower_request(weir_stage *stage, int64_t count)
{
    weir_backlog *backlog = &((weir_follower *)stage)->backlog;
    weir_audience *audience = lock_audience(stage);

    backlog->wanted = weir_demand_add(backlog->wanted, count);
    pthread_mutex_unlock(&audience->lock);
    follower_pump(stage);
}

static void follower_start(weir_stage *stage)
{
    const struct audience_recipe *recipe = stage->recipe;
    weir_follower *self = (weir_follower *)stage;

    weir_bell_open(&self->bell, stage);
    weir_audience *audience = lock_audience(stage);
    audience->hooks->join(audience, self, recipe->argument);
    self->backlog.wanted = stage->demand;
    if (audience->ended)
        weir_follower_end(self, audience->error);
    pthread_mutex_unlock(&audience->lock);
    follower_pump(stage);
}

static void follower_stop(weir_stage *stage)
{
    weir_follower *self = (weir_follower *)stage;
    weir_audience *audience = lock_audience(stage);

    audience->hooks->leave(audience, self);
    pthread_mutex_unlock(&audience->lock);
    weir_bell_close(&self->bell);
}

static void follower_destroy(weir_stage *stage)
{
    weir_backlog *backlog = &((weir_follower *)stage)->backlog;
    weir_queue_clear(&backlog->items);
    weir_error_unref(backlog->error);
}

static void audience_release(weir_flux *flux)
{
    struct audience_recipe *recipe = (struct audience_recipe *)flux;
    weir_drop(recipe->argument);
    weir_audience_unref(recipe->audience);
}

static const weir_operator follower_operator = {
    .name = "hot",
    .size = sizeof(weir_follower),
    .start = follower_start,
    .request = follower_request,
    .pump = follower_pump,
    .stop = follower_stop,
    .destroy = follower_destroy,
    .release = audience_release,
};

weir_flux *weir_audience_flux(weir_audience *audience, weir_value argument)
{
    struct audience_recipe *recipe = weir_recipe_new(&follower_operator, sizeof *recipe, NULL);

    weir_references_add(&audience->references);
    recipe->audience = audience;
    recipe->argument = weir_keep(argument);
    return &recipe->flux;
}

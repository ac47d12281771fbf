/* A Flux into a mailbox. Items wait in a ring, and one errand is posted once for each. The source
 * is asked for another item only when the actor has handled one. */
#include "actors/life.h"

enum {
    LARGEST_WINDOW = 64
};

struct conduit {
    weir_errand errand;
    weir_watcher watcher; /* its bell also rings when an item has been handled */
    weir_value items[LARGEST_WINDOW];
    _Atomic uint64_t handled;
    uint64_t sent;
};

struct pipe {
    weir_stage stage;
    struct conduit *conduit;
    uint64_t replaced; /* handled items for which another has been requested */
    bool source_completed;
};

/* ---- On the actor's loop ---- */

static void conduit_run(weir_errand *errand, weir_life *life)
{
    struct conduit *conduit = (struct conduit *)errand;
    weir_value item = conduit->items[conduit->handled % LARGEST_WINDOW];

    weir_life_receive(life, item);
    weir_drop(item);
    conduit->handled++;
    weir_bell_ring(&conduit->watcher.bell);
}

static void conduit_refuse(weir_errand *errand, weir_actor *actor)
{
    weir_count_dead_letter();
}

static void conduit_destroy(weir_errand *errand)
{
    struct conduit *conduit = (struct conduit *)errand;
    for (uint64_t i = conduit->handled; i < conduit->sent; i++)
        weir_drop(conduit->items[i % LARGEST_WINDOW]);
}

static const weir_errand_kind conduit_kind = {
    .size = sizeof(struct conduit),
    .run = conduit_run,
    .refuse = conduit_refuse,
    .destroy = conduit_destroy,
};

/* ---- On the subscriber's loop ---- */

static void pipe_next(weir_stage *stage, weir_value item)
{
    struct conduit *conduit = ((struct pipe *)stage)->conduit;

    conduit->items[conduit->sent++ % LARGEST_WINDOW] = weir_keep(item);
    weir_mailbox_force(weir_actor_of_stage(stage), &conduit->errand);
}

static void pipe_pump(weir_stage *stage)
{
    struct pipe *self = (struct pipe *)stage;
    weir_actor *actor = weir_actor_of_stage(stage);
    bool dead = actor->dead; /* first, so that `handled` is final if it is */
    uint64_t handled = self->conduit->handled;

    if (self->source_completed && handled == self->conduit->sent) {
        weir_stage_complete(stage);
    } else if (dead) {
        weir_stage_fail(stage, weir_actor_refusal(actor, WEIR_UNAVAILABLE));
    } else if (handled > self->replaced) {
        int64_t count = (int64_t)(handled - self->replaced);
        self->replaced = handled;
        weir_stage_request(stage, count);
    }
}

static void pipe_complete(weir_stage *stage)
{
    ((struct pipe *)stage)->source_completed = true;
    pipe_pump(stage);
}

static void pipe_start(weir_stage *stage)
{
    struct pipe *self = (struct pipe *)stage;
    const weir_actor_recipe *recipe = stage->recipe;
    weir_code code = weir_mailbox_check(recipe->actor);

    self->conduit = weir_errand_new(&conduit_kind);
    weir_watcher_open(&self->conduit->watcher, recipe->actor, stage);
    if (code != WEIR_OK) {
        weir_stage_fail(stage, weir_actor_refusal(recipe->actor, code));
        return;
    }
    uint32_t half = (recipe->actor->limit + 1) / 2; /* which leaves room for other senders */
    weir_stage_subscribe(stage, recipe->flux.source, half < LARGEST_WINDOW ? half : LARGEST_WINDOW);
}

static void pipe_stop(weir_stage *stage)
{
    weir_watcher_close(&((struct pipe *)stage)->conduit->watcher, weir_actor_of_stage(stage));
}

static void pipe_destroy(weir_stage *stage)
{
    weir_errand_drop(&((struct pipe *)stage)->conduit->errand);
}

weir_mono *weir_actor_pipe(weir_actor *actor, weir_flux *source)
{
    static const weir_operator pipe_operator = {
        .name = "pipe",
        .size = sizeof(struct pipe),
        .start = pipe_start,
        .next = pipe_next,
        .complete = pipe_complete,
        .pump = pipe_pump,
        .stop = pipe_stop,
        .destroy = pipe_destroy,
        .release = weir_actor_recipe_release,
    };
    return weir_actor_recipe_new(&pipe_operator, sizeof(weir_actor_recipe), source, actor);
}

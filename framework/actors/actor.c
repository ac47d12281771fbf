/* An actor as an address: its references, its death, and those who wait for that. */
#include "actors/mailbox.h"

#include <sched.h>
#include <utlist.h>

enum {
    DEFAULT_MAILBOX = 65536
};

weir_actor *weir_actor_new(const weir_actor_type *type, const weir_actor_options *options)
{
    weir_actor *actor = weir_realloc(NULL, sizeof *actor);
    uint32_t limit = options && options->mailbox ? options->mailbox : DEFAULT_MAILBOX;

    if (limit > WEIR_MOST_MAIL)
        limit = WEIR_MOST_MAIL;
    *actor = (weir_actor){
        .references = 1,
        .full_at = limit,
        .bell.state = WEIR_BELL_FINAL,
        .self = actor,
        .type = type,
        .argument = options ? weir_keep(options->argument) : weir_none(),
        .limit = limit,
    };
    return actor;
}

weir_actor *weir_actor_ref(weir_actor *actor)
{
    if (actor)
        weir_references_add(&actor->references);
    return actor;
}

void weir_actor_unref(weir_actor *actor)
{
    if (!actor || !weir_references_remove(&actor->references))
        return;
    assert(actor->dead && "a reference to an actor was dropped twice");
    weir_error_unref(actor->reason);
    weir_free(actor);
}

/* Yielding lets a holder that was preempted go on. It also keeps this thread off the lock's cache
 * line for a while, so that a busy sender and its reader each work in batches. */
void weir_actor_lock_slowly(weir_actor *actor)
{
    do
        sched_yield();
    while (atomic_exchange_explicit(&actor->locked, true, memory_order_acquire));
}

weir_error *weir_actor_refusal(const weir_actor *actor, weir_code code)
{
    if (!actor)
        return weir_error_new(code, "there is no such actor");
    if (code == WEIR_RESOURCE_EXHAUSTED)
        return weir_error_new(code, "the mailbox of %s is full, at %u", weir_actor_label(actor),
                              actor->limit);
    return weir_error_new(code, "%s is dead", weir_actor_label(actor));
}

void *weir_actor_recipe_new(const weir_operator *kind, size_t size, weir_flux *source,
                            weir_actor *actor)
{
    weir_actor_recipe *recipe = weir_recipe_new(kind, size, source);
    recipe->actor = weir_actor_ref(actor);
    return recipe;
}

void weir_actor_recipe_release(weir_flux *recipe)
{
    weir_actor_unref(((weir_actor_recipe *)recipe)->actor);
}

/* ---- Death ---- */

void weir_actor_bury(weir_actor *actor, const weir_error *reason)
{
    if (actor->dead)
        return;
    weir_mailbox_close(actor);
    weir_actor_unregister(actor);
    weir_drop(actor->argument); /* a supervisor's children die here, before it is seen to */

    weir_actor_lock(actor);
    weir_error_unref(actor->reason);
    actor->reason = reason ? weir_error_ref(reason) : NULL;
    actor->dead = true;
    for (weir_watcher *watcher = actor->watchers; watcher; watcher = watcher->next)
        weir_bell_ring(&watcher->bell);
    weir_actor_unlock(actor);
}

void weir_watcher_open(weir_watcher *watcher, weir_actor *actor, weir_stage *stage)
{
    weir_bell_open(&watcher->bell, stage);
    if (actor) {
        weir_actor_lock(actor);
        DL_APPEND(actor->watchers, watcher);
        weir_actor_unlock(actor);
    }
    if (!actor || actor->dead)
        weir_bell_ring(&watcher->bell);
}

void weir_watcher_close(weir_watcher *watcher, weir_actor *actor)
{
    if (actor) {
        weir_actor_lock(actor);
        DL_DELETE(actor->watchers, watcher);
        weir_actor_unlock(actor);
    }
    weir_bell_close(&watcher->bell);
}

struct watch {
    weir_stage stage;
    weir_watcher watcher;
};

static void watch_start(weir_stage *stage)
{
    weir_watcher_open(&((struct watch *)stage)->watcher, weir_actor_of_stage(stage), stage);
}

static void watch_pump(weir_stage *stage)
{
    const weir_actor *actor = weir_actor_of_stage(stage);

    if (!actor)
        weir_stage_fail(stage, weir_actor_refusal(NULL, WEIR_UNAVAILABLE));
    else if (actor->dead && actor->reason)
        weir_stage_fail(stage, weir_error_ref(actor->reason));
    else if (actor->dead)
        weir_stage_complete(stage);
}

static void watch_stop(weir_stage *stage)
{
    weir_watcher_close(&((struct watch *)stage)->watcher, weir_actor_of_stage(stage));
}

weir_mono *weir_actor_watch(weir_actor *actor)
{
    static const weir_operator watch = {
        .name = "watch",
        .size = sizeof(struct watch),
        .start = watch_start,
        .pump = watch_pump,
        .stop = watch_stop,
        .release = weir_actor_recipe_release,
    };
    return weir_actor_recipe_new(&watch, sizeof(weir_actor_recipe), NULL, actor);
}

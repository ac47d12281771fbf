/* Giving an actor its one life, and asking for a life to end. */
#include "actors/life.h"

/* Ending a scope takes stack for each level inside it. */
enum {
    DEEPEST_SCOPE = 2048
};

/* On the scope's loop. Buries the actor, and returns false, if it cannot live there. */
static bool can_live_in(weir_actor *actor, const weir_scope *scope)
{
    if (!scope || scope->stage.ended) {
        weir_actor_bury(actor, NULL);
        return false;
    }
    if (scope->stage.depth < DEEPEST_SCOPE)
        return true;
    weir_error *error = weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                                       "its scope is more than %d levels deep", DEEPEST_SCOPE);
    weir_error_report(NULL, "cannot spawn an actor", error);
    weir_actor_bury(actor, error);
    weir_error_unref(error);
    return false;
}

/* ---- On another loop than its scope's ---- */

struct anchor {
    weir_keeper keeper;
    weir_actor *actor;
};

static void anchor_destroy(weir_stage *stage)
{
    struct anchor *self = (struct anchor *)stage;

    weir_actor_bury(self->actor, self->keeper.failure); /* in case its life never began */
    weir_actor_unref(self->actor);
    weir_keeper_destroy(stage);
}

static void begin_elsewhere(weir_actor *actor, weir_scope *scope, weir_loop *loop)
{
    static const weir_operator anchor = {
        .name = "anchor",
        .size = sizeof(struct anchor),
        .error = weir_keeper_error,
        .destroy = anchor_destroy,
    };
    struct anchor *self = weir_member_new(&scope->stage, &anchor);
    weir_door *door = weir_door_of(loop);

    self->actor = weir_actor_ref(actor);
    weir_keeper_start(&self->keeper, actor, door);
    weir_door_unref(door);
}

/* ---- From another thread ---- */

static void arrive(weir_task *task)
{
    weir_actor *actor = WEIR_CONTAINER(task, weir_actor, bell.task);
    weir_scope *scope = weir_current_loop->scope;

    if (can_live_in(actor, scope))
        weir_life_begin(actor, scope);
    weir_actor_unref(actor);
}

weir_actor *weir_actor_launch(weir_actor *actor, weir_scope *scope, weir_loop *loop)
{
    weir_loop *home = scope->loop;
    bool elsewhere = loop && loop != home;

    if (!weir_loop_is_mine(home)) {
        assert(!elsewhere && !weir_stage_down(&scope->stage) && "not this thread's scope");
        weir_actor_ref(actor)->bell.task.run = arrive;
        weir_loop_post(home, &actor->bell.task);
        return actor;
    }
    weir_loop_enter(home);
    if (can_live_in(actor, scope)) {
        if (elsewhere)
            begin_elsewhere(actor, scope, loop);
        else
            weir_life_begin(actor, scope);
    }
    weir_loop_leave(home);
    return actor;
}

weir_actor *weir_actor_spawn(weir_scope *scope, const weir_actor_type *type,
                             const weir_actor_options *options)
{
    return weir_actor_launch(weir_actor_new(type, options), scope, options ? options->loop : NULL);
}

/* ---- Ending ---- */

static void run_stop(weir_errand *errand, weir_life *life)
{
    life->actor->stop_posted = false;
    weir_life_end(life, NULL);
}

void weir_actor_stop(weir_actor *actor)
{
    static const weir_errand_kind stop = {.size = sizeof(weir_errand), .run = run_stop};

    if (!actor || atomic_exchange(&actor->stop_posted, true))
        return;
    weir_errand *errand = weir_errand_new(&stop);
    weir_mailbox_force(actor, errand);
    weir_errand_drop(errand);
}

void weir_actor_exit(weir_actor *actor, weir_error *reason)
{
    if (actor) {
        weir_actor_lock(actor);
        if (!actor->exiting && !actor->between_lives && !actor->closed) {
            actor->reason = reason;
            actor->exiting = true;
            reason = NULL;
        }
        weir_actor_unlock(actor);
        weir_bell_ring(&actor->bell);
    }
    weir_error_unref(reason);
}

void weir_actor_dismiss(weir_actor *actor)
{
    if (!actor)
        return;
    weir_actor_lock(actor);
    actor->dismissed = actor->exiting = actor->closed = true;
    weir_actor_unlock(actor);
    weir_bell_ring(&actor->bell);
}

weir_scope *weir_actor_scope(weir_actor *self)
{
    return &weir_life_of(self)->scope;
}

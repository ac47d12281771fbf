/* A life starts the actor, hands it its mail, and stops it once its scope has been released. */
#include "actors/life.h"

#include <weir/log.h>

void weir_life_end(weir_life *life, weir_error *reason)
{
    weir_stage *stage = &life->scope.stage;

    if (stage->ended) {
        weir_error_unref(reason);
    } else if (reason) {
        life->reason = weir_error_ref(reason);
        weir_stage_fail(stage, reason);
    } else {
        weir_stage_complete(stage);
    }
}

static void set_activity(const weir_life *life, const char *activity)
{
    atomic_store_explicit(&life->scope.loop->activity, activity, memory_order_release);
}

/* ---- Starting ---- */

void weir_life_announce(weir_life *life)
{
    if (life->actor->supervised)
        weir_stage_emit(&life->scope.stage, weir_none());
}

void weir_life_resume(weir_life *life)
{
    life->actor->paused = false;
    weir_bell_ring(&life->actor->bell);
}

static void started(weir_stage *stage)
{
    weir_life *life = (weir_life *)stage;
    weir_life_resume(life);
    weir_life_announce(life);
}

static void start_failed(weir_stage *stage, const weir_error *error)
{
    weir_life_end((weir_life *)stage, weir_error_ref(error));
}

static void ignore_item(weir_stage *stage, weir_value item)
{
}

static void ignore_request(weir_stage *stage, int64_t count)
{
}

static void start(weir_life *life)
{
    weir_actor *actor = life->actor;
    const weir_actor_type *type = actor->type;

    life->state = weir_alloc(type->state_size);
    actor->paused = false;
    weir_mono *starting = type->start ? type->start(life->state, actor, actor->argument) : NULL;
    if (starting || weir_raised) {
        actor->paused = true;
        weir_stage_adopt(&life->scope.stage, weir_mono_as_flux(starting), WEIR_UNBOUNDED);
    } else if (!actor->announces_itself) {
        weir_life_announce(life);
    }
}

/* ---- Handling mail ---- */

void weir_life_receive(weir_life *life, weir_value message)
{
    weir_actor *actor = life->actor;
    if (actor->type->receive)
        actor->type->receive(life->state, actor, message);
    else
        weir_count_dead_letter();
}

static void exit_as_asked(weir_life *life)
{
    weir_actor *actor = life->actor;

    weir_actor_lock(actor);
    weir_error *reason = actor->reason;
    actor->reason = NULL;
    weir_actor_unlock(actor);
    weir_life_end(life, reason);
}

static inline bool goes_on(weir_life *life)
{
    if (WEIR_UNLIKELY(weir_raised))
        weir_life_end(life, weir_take_raised());
    else if (WEIR_UNLIKELY(atomic_load_explicit(&life->actor->exiting, memory_order_relaxed)))
        exit_as_asked(life);
    return !life->scope.stage.ended;
}

/* Handles what has been collected. Returns true if it got through all of that. */
static bool handle_collected(weir_life *life)
{
    weir_actor *actor = life->actor;
    weir_loop *loop = life->scope.loop;
    __auto_type receive = actor->type->receive; /* `type` may share a cache line with senders */

    while (goes_on(life) && !actor->paused) {
        if (!actor->collected)
            return true;
        if (WEIR_UNLIKELY(loop->budget-- <= 0)) {
            weir_stage_schedule(&life->scope.stage);
            break;
        }
        weir_value mail = weir_mailbox_take(actor);
        weir_errand *errand = weir_as_errand(mail);
        if (errand)
            errand->kind->run(errand, life);
        else if (receive)
            receive(life->state, actor, mail);
        else
            weir_count_dead_letter();
        weir_drop(mail);
    }
    return false;
}

/* Mail that comes after the collection rings the bell again. */
static void life_pump(weir_stage *stage)
{
    weir_life *life = (weir_life *)stage;

    set_activity(life, weir_actor_label(life->actor));
    if (WEIR_UNLIKELY(!life->state) && goes_on(life))
        start(life);
    if (!stage->scheduled && handle_collected(life)) {
        weir_mailbox_collect(life->actor);
        handle_collected(life);
    } else {
        goes_on(life);
    }
    set_activity(life, NULL);
}

/* ---- Ending ---- */

static void life_stop(weir_stage *stage)
{
    weir_actor *actor = ((weir_life *)stage)->actor;

    weir_actor_lock(actor);
    weir_error_unref(actor->reason);
    actor->reason = NULL;
    actor->between_lives = true;
    actor->exiting = actor->dismissed;
    weir_actor_unlock(actor);

    weir_bell_close(&actor->bell);
    if (!actor->supervised)
        weir_mailbox_close(actor);
}

static void life_destroy(weir_stage *stage)
{
    weir_life *life = (weir_life *)stage;
    weir_actor *actor = life->actor;

    if (life->reason)
        weir_log(NULL, WEIR_WARNING, "%s failed: %s", weir_actor_label(actor),
                 life->reason->message);
    if (life->state && actor->type->stop) {
        const char *outer = life->scope.loop->activity;
        set_activity(life, weir_actor_label(actor));
        actor->type->stop(life->state, life->reason);
        set_activity(life, outer);
        weir_disown_raised();
    }
    weir_free(life->state);
    if (!actor->supervised)
        weir_actor_bury(actor, life->reason);
    weir_error_unref(life->reason);
    weir_actor_unref(actor);
}

static const weir_operator life_operator = {
    .name = "actor",
    .size = sizeof(weir_life),
    .next = ignore_item,
    .complete = started,
    .error = start_failed,
    .request = ignore_request,
    .pump = life_pump,
    .stop = life_stop,
    .destroy = life_destroy,
};

/* ---- Beginning ---- */

static void open_life(weir_life *life, weir_actor *actor)
{
    life->actor = weir_actor_ref(actor);
    life->scope.context = &weir_empty_context; /* not the deadline of whoever spawned it */
    weir_bell_open(&actor->bell, &life->scope.stage);

    weir_actor_lock(actor);
    actor->between_lives = false;
    bool has_news = actor->first || actor->exiting;
    weir_actor_unlock(actor);
    if (has_news || actor->supervised || actor->type->start)
        weir_bell_ring(&actor->bell);
    else /* that is all there is to starting it, so it needs no task */
        life->state = weir_alloc(actor->type->state_size);
}

void weir_life_begin(weir_actor *actor, weir_scope *scope)
{
    open_life(weir_member_new(&scope->stage, &life_operator), actor);
}

static void living_start(weir_stage *stage)
{
    open_life(weir_stage_open_scope(stage, &life_operator), weir_actor_of_stage(stage));
}

void weir_keeper_start(weir_keeper *keeper, weir_actor *actor, weir_door *door)
{
    static const weir_operator living = {
        .name = "living",
        .start = living_start,
        .release = weir_actor_recipe_release,
    };
    weir_flux *life = weir_actor_recipe_new(&living, sizeof(weir_actor_recipe), NULL, actor);

    keeper->life = door ? weir_flux_behind_door(life, weir_door_ref(door)) : life;
    weir_stage_subscribe(&keeper->scope.stage, keeper->life, 1);
}

void weir_keeper_error(weir_stage *stage, const weir_error *error)
{
    ((weir_keeper *)stage)->failure = weir_error_ref(error);
    weir_stage_cancel(stage);
}

void weir_keeper_destroy(weir_stage *stage)
{
    weir_flux_unref(((weir_keeper *)stage)->life);
    weir_error_unref(((weir_keeper *)stage)->failure);
}

/* A supervisor is an actor whose argument is its *family*: the policy and the children. So these
 * last through its own restarts, and the children die when it does.
 *
 * Two cursors say what is left to do. Children from `to_stop` back to `to_start` are stopped, one
 * at a time, and then those from `to_start` on are started, one at a time. Its mail waits until
 * none is left to start. One-for-one restarts need no order, and go round the cursors. */
#include "actors/life.h"
#include "core/random.h"
#include "supervision/policy.h"

#include <utlist.h>

struct child {
    weir_errand errand; /* which adds it to its family */
    weir_actor *actor;
    weir_door *door; /* NULL for the supervisor's loop */
    weir_restart restart;

    struct child *prev, *next;
    size_t place;
    struct supervisor *supervisor;
    weir_stage *run;     /* NULL while it is down */
    weir_error *failure; /* that it is down for */
    weir_time started;
    weir_streak streak;
    weir_timer backoff;
};

struct family {
    weir_policy policy;
    struct child *children;
    size_t places;
};

/* A member of the supervisor's life. The children's runs are shielded members of this, so that
 * they can be stopped in order however that life ends. */
struct supervisor {
    weir_scope scope;
    struct family *family;
    struct child *to_start, *to_stop;
    weir_intensity intensity;
    weir_timer backoff;
    bool announced;
};

struct run {
    weir_keeper keeper;
    struct child *child;
};

static weir_life *life_of(const struct supervisor *self)
{
    return (weir_life *)weir_stage_down(&self->scope.stage);
}

/* ---- The family ---- */

static void let_go(struct family *family, struct child *child)
{
    DL_DELETE(family->children, child);
    weir_actor_bury(child->actor, child->failure);
    weir_errand_drop(&child->errand);
}

static void family_destroy(void *copy)
{
    struct family *family = copy;
    while (family->children)
        let_go(family, family->children->prev);
}

static const weir_type family_type = {
    .name = "family",
    .size = sizeof(struct family),
    .destroy = family_destroy,
};

/* ---- Stopping and starting in order ---- */

static void step_back(struct supervisor *self)
{
    self->to_stop = self->to_stop == self->to_start ? NULL : self->to_stop->prev;
}

static void remove_child(struct supervisor *self, struct child *child)
{
    if (self->to_stop == child)
        step_back(self);
    if (self->to_start == child)
        self->to_start = child->next;
    let_go(self->family, child);
}

/* Has every child stopped that a restart of the one at `place` affects. */
static void rewind_to(struct supervisor *self, weir_strategy strategy, size_t place)
{
    struct child *first = self->family->children;

    while (first && first != self->to_start && !weir_policy_affects(strategy, place, first->place))
        first = first->next;
    self->to_start = first;
    self->to_stop = first ? self->family->children->prev : NULL;
    life_of(self)->actor->paused = true;
}

/* Goes on until a child has to be waited for. The rest is left to a task. */
static void carry_on(struct supervisor *self)
{
    while (self->to_stop && !self->to_stop->run)
        step_back(self);
    if (self->to_stop)
        weir_stage_cancel(self->to_stop->run);
    else
        weir_stage_schedule(&self->scope.stage);
}

static void launch(struct child *child);

static void supervisor_pump(weir_stage *stage)
{
    struct supervisor *self = (struct supervisor *)stage;
    struct child *child = self->to_start;

    if (self->to_stop || weir_timer_running(&self->backoff))
        return;
    if (!child)
        weir_life_resume(life_of(self));
    else if (!child->run && !weir_timer_running(&child->backoff))
        launch(child);
}

static void supervisor_stop(weir_stage *stage)
{
    struct supervisor *self = (struct supervisor *)stage;

    weir_timer_stop(self->scope.loop, &self->backoff);
    for (struct child *child = self->family->children; child; child = child->next)
        weir_timer_stop(self->scope.loop, &child->backoff);
    weir_intensity_clear(&self->intensity);
    rewind_to(self, WEIR_ONE_FOR_ALL, 0);
    carry_on(self);
}

/* ---- When a child ends ---- */

static void child_backed_off(weir_timer *timer)
{
    launch(WEIR_CONTAINER(timer, struct child, backoff));
}

static void group_backed_off(weir_timer *timer)
{
    carry_on(WEIR_CONTAINER(timer, struct supervisor, backoff));
}

static void restart(struct supervisor *self, struct child *child, weir_time delay)
{
    weir_strategy strategy = self->family->policy.strategy;

    if (strategy == WEIR_ONE_FOR_ONE) {
        weir_timer_start(self->scope.loop, &child->backoff, delay, child_backed_off);
        return;
    }
    weir_time due = weir_time_after(weir_now(self->scope.loop), delay);
    if (!weir_timer_running(&self->backoff) || due > self->backoff.due)
        weir_timer_start_at(self->scope.loop, &self->backoff, due, group_backed_off);
    rewind_to(self, strategy, child->place);
}

static weir_error *too_many_restarts(const weir_policy *policy, const struct child *child)
{
    return weir_error_new(WEIR_ABORTED, "gave up on %s after %u restart%s within %g s: %s",
                          weir_actor_label(child->actor), policy->max_restarts,
                          policy->max_restarts == 1 ? "" : "s",
                          (double)policy->window / WEIR_SECONDS(1),
                          child->failure ? child->failure->message : "it keeps stopping");
}

static void judge(struct supervisor *self, struct child *child)
{
    const weir_policy *policy = &self->family->policy;
    weir_exit event = {
        .restart = child->restart,
        .failed = child->failure,
        .started = child->started,
        .now = weir_now(self->scope.loop),
        .luck = weir_random_fraction(),
    };
    weir_decision decision = weir_policy_decide(policy, &self->intensity, &child->streak, event);

    switch (decision.action) {
    case WEIR_LEAVE:
        remove_child(self, child);
        break;
    case WEIR_RESTART:
        restart(self, child, decision.delay);
        break;
    case WEIR_GIVE_UP:
        weir_life_end(life_of(self), too_many_restarts(policy, child));
        break;
    }
}

static void run_released(weir_stage *stage)
{
    struct run *run = (struct run *)stage;
    struct child *child = run->child;
    struct supervisor *self = child->supervisor;
    bool was_due_to_stop = self->to_stop && child->place >= self->to_start->place;

    child->run = NULL;
    child->failure = run->keeper.failure ? weir_error_ref(run->keeper.failure) : NULL;
    weir_keeper_destroy(stage);
    if (child->actor->dismissed || child->restart == WEIR_TEMPORARY)
        remove_child(self, child);
    else if (!was_due_to_stop)
        judge(self, child);
    carry_on(self);
}

static void run_started(weir_stage *stage, weir_value item)
{
    struct child *child = ((struct run *)stage)->child;
    struct supervisor *self = child->supervisor;

    if (child != self->to_start || self->to_stop)
        return;
    self->to_start = child->next;
    carry_on(self);
}

static void launch(struct child *child)
{
    static const weir_operator run_operator = {
        .name = "child",
        .size = sizeof(struct run),
        .next = run_started,
        .error = weir_keeper_error,
        .destroy = run_released,
    };
    weir_scope *scope = &child->supervisor->scope;
    struct run *run = weir_member_new(&scope->stage, &run_operator);

    weir_member_shield(&run->keeper.scope);
    run->child = child;
    child->run = &run->keeper.scope.stage;
    child->started = weir_now(scope->loop);
    weir_error_unref(child->failure);
    child->failure = NULL;
    weir_keeper_start(&run->keeper, child->actor, child->door);
}

/* ---- The actor ---- */

/* This follows the children that were added before the life began, so they have all started. */
static void announce(weir_errand *errand, weir_life *life)
{
    struct supervisor *self = *(struct supervisor **)life->state;
    if (!self->announced)
        weir_life_announce(life);
    self->announced = true;
}

static weir_mono *supervisor_start(void *state, weir_actor *actor, weir_value argument)
{
    static const weir_errand_kind announcement = {.size = sizeof(weir_errand), .run = announce};
    static const weir_operator supervisor_operator = {
        .name = "supervisor",
        .size = sizeof(struct supervisor),
        .pump = supervisor_pump,
        .stop = supervisor_stop,
    };
    struct supervisor *self =
        weir_member_new(&weir_actor_scope(actor)->stage, &supervisor_operator);

    *(struct supervisor **)state = self;
    self->family = (struct family *)argument.as.object;
    for (struct child *child = self->family->children; child; child = child->next) {
        child->supervisor = self;
        child->streak = (weir_streak){0};
    }
    rewind_to(self, WEIR_ONE_FOR_ALL, 0);
    carry_on(self);

    weir_errand *errand = weir_errand_new(&announcement);
    weir_mailbox_force(actor, errand);
    weir_errand_drop(errand);
    return NULL;
}

static const weir_actor_type supervisor_type = {
    .name = "a supervisor",
    .state_size = sizeof(struct supervisor *),
    .start = supervisor_start,
};

static weir_actor *supervisor_new(const weir_policy *policy)
{
    struct family family = {weir_policy_complete(policy ? *policy : (weir_policy){0})};
    weir_actor_options options = {
        .argument = weir_object(&family_type, &family),
        .mailbox = WEIR_MOST_MAIL,
    };
    weir_actor *actor = weir_actor_new(&supervisor_type, &options);

    actor->announces_itself = true;
    return actor;
}

weir_actor *weir_supervisor_spawn(weir_scope *scope, const weir_policy *policy)
{
    return weir_actor_launch(supervisor_new(policy), scope, NULL);
}

/* ---- Adding children ---- */

static void child_adopt(weir_errand *errand, weir_life *life)
{
    struct supervisor *self = *(struct supervisor **)life->state;
    struct child *child = weir_errand_keep(errand);

    child->supervisor = self;
    child->place = self->family->places++;
    DL_APPEND(self->family->children, child);
    self->to_start = child;
    life->actor->paused = true;
    launch(child);
}

static void child_refuse(weir_errand *errand, weir_actor *supervisor)
{
    weir_error *reason = weir_actor_refusal(supervisor, WEIR_UNAVAILABLE);
    weir_actor_bury(((struct child *)errand)->actor, reason);
    weir_error_unref(reason);
}

static void child_destroy(weir_errand *errand)
{
    struct child *child = (struct child *)errand;

    if (child->door)
        weir_door_unref(child->door);
    weir_error_unref(child->failure);
    weir_actor_unref(child->actor);
}

static weir_actor *add(weir_actor *supervisor, weir_actor *actor, const weir_actor_options *options)
{
    static const weir_errand_kind child_kind = {
        .size = sizeof(struct child),
        .run = child_adopt,
        .refuse = child_refuse,
        .destroy = child_destroy,
    };
    struct child *child = weir_errand_new(&child_kind);

    assert((!supervisor || supervisor->type == &supervisor_type) && "that is not a supervisor");
    actor->supervised = true;
    child->actor = weir_actor_ref(actor);
    child->door = options && options->loop ? weir_door_of(options->loop) : NULL;
    child->restart = options ? options->restart : WEIR_PERMANENT;
    weir_mailbox_force(supervisor, &child->errand);
    weir_errand_drop(&child->errand);
    return actor;
}

weir_actor *weir_supervisor_add(weir_actor *supervisor, const weir_actor_type *type,
                                const weir_actor_options *options)
{
    return add(supervisor, weir_actor_new(type, options), options);
}

weir_actor *weir_supervisor_nest(weir_actor *supervisor, const weir_policy *policy,
                                 const weir_actor_options *options)
{
    return add(supervisor, supervisor_new(policy), options);
}

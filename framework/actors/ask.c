/* Questions. The asker's stage and the answer's scope share only a counted *exchange*, so either
 * may end without waiting for the other: an actor that is stuck, or down, holds up no asker. */
#include "actors/life.h"
#include "threads/channel.h"

#include <weir/operators.h>

typedef weir_flux *(*respond_fn)(weir_life *life, weir_value question);

struct ask_recipe {
    weir_actor_recipe base;
    respond_fn respond;
    weir_value question; /* kept */
    weir_time timeout;
};

struct exchange {
    weir_errand errand;
    respond_fn respond;
    weir_value question; /* kept */
    weir_context context;
    const weir_loop *clock; /* that the deadline is on, if it is virtual; only ever compared */
    weir_time time_left;    /* for an actor on another clock */

    atomic_bool abandoned;
    weir_bell asker, answerer;
    weir_channel replies;
};

static const weir_loop *clock_of(const weir_loop *loop)
{
    return loop->is_virtual ? loop : NULL;
}

static void conclude(struct exchange *exchange, weir_error *error)
{
    weir_channel_end(&exchange->replies, error);
    weir_bell_ring(&exchange->asker);
}

/* ---- On the actor's loop ---- */

struct answer {
    weir_scope scope;
    struct exchange *exchange;
    weir_error *error;
};

static void answer_next(weir_stage *stage, weir_value item)
{
    struct exchange *exchange = ((struct answer *)stage)->exchange;
    weir_channel_send(&exchange->replies, stage, item);
    weir_bell_ring(&exchange->asker);
}

static void answer_error(weir_stage *stage, const weir_error *error)
{
    ((struct answer *)stage)->error = weir_error_ref(error);
    weir_stage_cancel(stage);
}

static bool answer_step(weir_stage *stage)
{
    return weir_channel_draw(&((struct answer *)stage)->exchange->replies, stage);
}

static void answer_pump(weir_stage *stage)
{
    if (((struct answer *)stage)->exchange->abandoned)
        weir_stage_complete(stage);
    else
        weir_stage_drain(stage, answer_step);
}

static weir_error *cut_short(const weir_life *life)
{
    const char *label = weir_actor_label(life->actor);
    if (!life->reason)
        return weir_error_new(WEIR_UNAVAILABLE, "%s stopped before it had answered", label);
    return weir_error_new(WEIR_UNAVAILABLE, "%s failed before it had answered: %s", label,
                          life->reason->message);
}

static void answer_stop(weir_stage *stage)
{
    struct answer *self = (struct answer *)stage;

    if (stage->ended == WEIR_STAGE_CANCELLED && !self->error)
        self->error = cut_short((weir_life *)weir_stage_down(stage));
    weir_bell_close(&self->exchange->answerer);
    conclude(self->exchange, self->error);
}

static void answer_destroy(weir_stage *stage)
{
    weir_errand_drop(&((struct answer *)stage)->exchange->errand);
}

static const weir_operator answer_operator = {
    .name = "answer",
    .size = sizeof(struct answer),
    .next = answer_next,
    .error = answer_error,
    .pump = answer_pump,
    .stop = answer_stop,
    .destroy = answer_destroy,
};

static void exchange_run(weir_errand *errand, weir_life *life)
{
    struct exchange *exchange = (struct exchange *)errand;
    const weir_loop *loop = life->scope.loop;

    if (exchange->abandoned)
        return;
    if (exchange->context.deadline != WEIR_FOREVER && exchange->clock != clock_of(loop))
        exchange->context.deadline = weir_time_after(weir_now(loop), exchange->time_left);

    struct answer *self = weir_member_new(&life->scope.stage, &answer_operator);
    weir_stage *stage = &self->scope.stage;

    self->exchange = weir_errand_keep(errand);
    self->scope.context = &exchange->context;
    weir_bell_open(&exchange->answerer, stage);
    weir_flux *replies = exchange->respond(life, exchange->question);
    weir_stage_adopt(stage, replies, weir_channel_first_draw(&exchange->replies));
    if (exchange->abandoned) /* perhaps before the bell was open */
        weir_stage_complete(stage);
}

static void exchange_refuse(weir_errand *errand, weir_actor *actor)
{
    weir_count_dead_letter();
    conclude((struct exchange *)errand, weir_actor_refusal(actor, WEIR_UNAVAILABLE));
}

static void exchange_destroy(weir_errand *errand)
{
    struct exchange *exchange = (struct exchange *)errand;

    weir_drop(exchange->question);
    weir_channel_clear(&exchange->replies);
    for (const weir_metadata *entry = exchange->context.metadata, *next; entry; entry = next) {
        next = entry->next;
        weir_free((void *)entry);
    }
}

static const weir_errand_kind exchange_kind = {
    .size = sizeof(struct exchange),
    .run = exchange_run,
    .refuse = exchange_refuse,
    .destroy = exchange_destroy,
};

/* ---- On the asker's loop ---- */

struct ask {
    weir_stage stage;
    struct exchange *exchange;
    weir_timer timer;
};

static inline bool ask_step(weir_stage *stage)
{
    return weir_channel_relay(&((struct ask *)stage)->exchange->replies, stage);
}

static void give_credit(struct ask *self)
{
    if (weir_channel_grant(&self->exchange->replies, self->stage.demand))
        weir_bell_ring(&self->exchange->answerer);
}

static void ask_pump(weir_stage *stage)
{
    if (stage->draining)
        return;
    weir_stage_drain(stage, ask_step);
    if (!stage->ended)
        give_credit((struct ask *)stage);
}

static void ask_expired(weir_timer *timer)
{
    weir_stage *stage = &WEIR_CONTAINER(timer, struct ask, timer)->stage;
    const struct ask_recipe *recipe = stage->recipe;

    ask_pump(stage); /* the answer may be here, behind a loop that was busy */
    weir_stage_fail(stage, weir_error_new(WEIR_DEADLINE_EXCEEDED, "%s did not answer within %g ms",
                                          weir_actor_label(recipe->base.actor),
                                          (double)recipe->timeout / WEIR_MS(1)));
}

static const weir_metadata *copy_metadata(const weir_metadata *entry)
{
    const weir_metadata *first = NULL, **link = &first;

    for (; entry; entry = entry->next) {
        size_t key_size = strlen(entry->key) + 1, value_size = strlen(entry->value) + 1;
        weir_metadata *copy = weir_alloc(sizeof *copy + key_size + value_size);
        char *text = (char *)(copy + 1);

        copy->key = memcpy(text, entry->key, key_size);
        copy->value = memcpy(text + key_size, entry->value, value_size);
        *link = copy;
        link = &copy->next;
    }
    return first;
}

static void pass_context(const struct ask *self)
{
    const weir_scope *scope = self->stage.scope;
    struct exchange *exchange = self->exchange;
    weir_time deadline = scope->context->deadline;

    if (weir_timer_running(&self->timer) && self->timer.due < deadline)
        deadline = self->timer.due;
    exchange->context.deadline = deadline;
    exchange->context.trace = scope->context->trace;
    exchange->context.metadata = copy_metadata(scope->context->metadata);
    exchange->clock = clock_of(scope->loop);
    if (deadline != WEIR_FOREVER)
        exchange->time_left = deadline - weir_now(scope->loop);
}

static void ask_start(weir_stage *stage)
{
    const struct ask_recipe *recipe = stage->recipe;
    struct ask *self = (struct ask *)stage;
    struct exchange *exchange = self->exchange = weir_errand_new(&exchange_kind);

    if (recipe->timeout != WEIR_FOREVER)
        weir_timer_start(weir_stage_loop(stage), &self->timer, recipe->timeout, ask_expired);
    exchange->respond = recipe->respond;
    exchange->question = weir_keep(recipe->question);
    atomic_init(&exchange->answerer.state, WEIR_BELL_FINAL);
    weir_channel_init(&exchange->replies);
    weir_bell_open(&exchange->asker, stage);
    pass_context(self);
    give_credit(self);

    weir_code code = weir_actor_tell(recipe->base.actor, weir_errand_value(&exchange->errand));
    if (code != WEIR_OK)
        weir_stage_fail(stage, weir_actor_refusal(recipe->base.actor, code));
}

static void ask_stop(weir_stage *stage)
{
    struct ask *self = (struct ask *)stage;

    weir_timer_stop(weir_stage_loop(stage), &self->timer);
    weir_bell_close(&self->exchange->asker);
    if (stage->ended != WEIR_STAGE_COMPLETED) {
        self->exchange->abandoned = true;
        weir_bell_ring(&self->exchange->answerer);
    }
}

static void ask_destroy(weir_stage *stage)
{
    weir_errand_drop(&((struct ask *)stage)->exchange->errand);
}

static void ask_release(weir_flux *recipe)
{
    weir_drop(((struct ask_recipe *)recipe)->question);
    weir_actor_recipe_release(recipe);
}

static weir_flux *ask(weir_actor *actor, respond_fn respond, weir_value question, weir_time timeout)
{
    static const weir_operator ask_operator = {
        .name = "ask",
        .size = sizeof(struct ask),
        .start = ask_start,
        .pump = ask_pump,
        .stop = ask_stop,
        .destroy = ask_destroy,
        .release = ask_release,
    };
    struct ask_recipe *recipe = weir_actor_recipe_new(&ask_operator, sizeof *recipe, NULL, actor);

    recipe->respond = respond;
    recipe->question = weir_keep(question);
    recipe->timeout = timeout;
    return &recipe->base.flux;
}

/* ---- The three kinds of question ---- */

static weir_flux *unanswerable(const weir_actor *actor, const char *callback)
{
    weir_count_dead_letter();
    return weir_flux_error(WEIR_UNIMPLEMENTED, "%s has no `%s` callback", weir_actor_label(actor),
                           callback);
}

static weir_flux *respond_once(weir_life *life, weir_value question)
{
    weir_actor *actor = life->actor;
    if (!actor->type->answer)
        return unanswerable(actor, "answer");
    return weir_mono_as_flux(actor->type->answer(life->state, actor, question));
}

static weir_flux *respond_with_stream(weir_life *life, weir_value question)
{
    weir_actor *actor = life->actor;
    if (!actor->type->stream)
        return unanswerable(actor, "stream");
    return actor->type->stream(life->state, actor, question);
}

static weir_flux *respond_with_nothing(weir_life *life, weir_value question)
{
    return weir_flux_empty();
}

weir_mono *weir_actor_ask(weir_actor *actor, weir_value question, weir_time timeout)
{
    return weir_flux_as_mono(ask(actor, respond_once, question, timeout));
}

weir_flux *weir_actor_ask_stream(weir_actor *actor, weir_value question)
{
    return ask(actor, respond_with_stream, question, WEIR_FOREVER);
}

weir_mono *weir_actor_sync(weir_actor *actor)
{
    return weir_flux_as_mono(ask(actor, respond_with_nothing, weir_none(), WEIR_FOREVER));
}

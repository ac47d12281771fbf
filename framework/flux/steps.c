/* Steps over a frame.
 *
 * The frame is a member of the subscriber's stage, and each step's Mono is the frame's input in
 * turn. Committing shields the frame: the stage can then be cancelled without it, and the frame's
 * hold keeps the stage, the request and every scope around them alive until it is done. */
#include "flux/operator.h"

#include <weir/operators.h>
#include <weir/steps.h>

#define COMMIT_LIMIT WEIR_SECONDS(30)

struct steps_recipe {
    weir_flux flux;
    size_t frame_size;
    size_t count;
    weir_step steps[]; /* and then the frame */
};

struct frame {
    weir_scope scope;
    const struct steps_recipe *recipe;
    char *fields; /* the user's struct */
    size_t next_step;
    weir_value result; /* kept */
    weir_context committed;
    weir_timer limit;
};

static void frame_next(weir_stage *stage, weir_value item)
{
    struct frame *self = (struct frame *)stage;
    if (self->next_step == self->recipe->count)
        self->result = weir_scope_keep(&self->scope, item);
}

static bool frame_step(weir_stage *stage)
{
    struct frame *self = (struct frame *)stage;
    if (stage->up)
        return false;

    if (self->next_step < self->recipe->count) {
        weir_step step = self->recipe->steps[self->next_step++];
        weir_stage_adopt(stage, weir_mono_as_flux(step(self->fields, &self->scope)),
                         WEIR_UNBOUNDED);
        return true;
    }
    weir_stage_complete(stage);
    if (weir_is_none(self->result))
        weir_stage_complete(weir_stage_down(stage));
    else
        weir_stage_resolve(weir_stage_down(stage), self->result);
    return true;
}

static void frame_pump(weir_stage *stage)
{
    weir_stage_drain(stage, frame_step);
}

static void frame_error(weir_stage *stage, const weir_error *error)
{
    weir_stage *owner = weir_stage_down(stage);

    if (owner->ended)
        weir_error_report(stage->scope, "committed steps failed after their caller left", error);
    weir_stage_cancel(stage);
    weir_stage_fail(owner, weir_error_ref(error));
}

static void frame_stop(weir_stage *stage)
{
    weir_timer_stop(weir_stage_loop(stage), &((struct frame *)stage)->limit);
}

static const weir_operator frame_operator = {
    .name = "frame",
    .size = sizeof(struct frame),
    .next = frame_next,
    .complete = frame_pump,
    .error = frame_error,
    .pump = frame_pump,
    .stop = frame_stop,
};

static void steps_start(weir_stage *stage)
{
    const struct steps_recipe *recipe = stage->recipe;
    struct frame *frame = weir_member_new(stage, &frame_operator);

    frame->recipe = recipe;
    frame->fields = weir_scope_alloc(&frame->scope, recipe->frame_size);
    memcpy(frame->fields, recipe->steps + recipe->count, recipe->frame_size);
    frame_pump(&frame->scope.stage);
}

weir_mono *weir_steps(const void *frame, size_t frame_size, const weir_step *steps, size_t count)
{
    static const weir_operator steps_operator = {.name = "steps", .start = steps_start};
    size_t steps_size = count * sizeof *steps;
    struct steps_recipe *recipe =
        weir_recipe_new(&steps_operator, sizeof *recipe + steps_size + frame_size, NULL);

    recipe->frame_size = frame_size;
    recipe->count = count;
    memcpy(mempcpy(recipe->steps, steps, steps_size), frame, frame_size);
    return weir_flux_as_mono(&recipe->flux);
}

/* ---- Committing ---- */

static void commit_expired(weir_timer *timer)
{
    struct frame *self = WEIR_CONTAINER(timer, struct frame, limit);
    weir_error *error =
        weir_error_new(WEIR_DEADLINE_EXCEEDED, "committed steps ran out of time in step %zu of %zu",
                       self->next_step, self->recipe->count);

    frame_error(&self->scope.stage, error);
    weir_error_unref(error);
}

weir_mono *weir_commit_within(weir_scope *scope, weir_time limit)
{
    if (scope->stage.kind != &frame_operator)
        return weir_mono_error(WEIR_INTERNAL, "only a step can commit, with the scope it is given");
    struct frame *self = (struct frame *)scope;

    if (!scope->stage.ended) {
        weir_member_shield(scope);
        self->committed = *scope->context;
        self->committed.deadline = weir_time_after(weir_now(scope->loop), limit);
        scope->context = &self->committed;
        weir_timer_start_at(scope->loop, &self->limit, self->committed.deadline, commit_expired);
    }
    return weir_mono_empty();
}

weir_mono *weir_commit(void *frame, weir_scope *scope)
{
    return weir_commit_within(scope, COMMIT_LIMIT);
}

/* ---- Storing a result ---- */

struct store_recipe {
    weir_flux flux;
    void *target;
    weir_slot slot;
};

struct store {
    weir_stage stage;
    bool stored;
};

/* The frame that holds `target` or, if that is in other memory, the frame that lasts longest. */
static struct frame *frame_around(weir_stage *stage, const void *target)
{
    struct frame *frame = NULL;
    for (; stage; stage = weir_stage_down(stage)) {
        if (stage->kind != &frame_operator)
            continue;
        frame = (struct frame *)stage;
        if ((uintptr_t)target - (uintptr_t)frame->fields < frame->recipe->frame_size)
            break;
    }
    return frame;
}

static void assign(void *target, weir_slot slot, weir_value item)
{
    switch (slot) {
    case WEIR_SLOT_VALUE:
        *(weir_value *)target = item;
        break;
    case WEIR_SLOT_INT:
        *(int64_t *)target = weir_as_int(item);
        break;
    case WEIR_SLOT_DOUBLE:
        *(double *)target = weir_as_double(item);
        break;
    case WEIR_SLOT_BOOL:
        *(bool *)target = weir_as_bool(item);
        break;
    case WEIR_SLOT_STRING:
        *(const char **)target = weir_as_string(item);
        break;
    case WEIR_SLOT_OBJECT:
        if (item.tag & WEIR_TAG_KEPT)
            memcpy(target, &item.as.object, sizeof item.as.object);
        else
            weir_fail_type(item, "message or object");
        break;
    }
}

static void store_next(weir_stage *stage, weir_value item)
{
    const struct store_recipe *recipe = stage->recipe;
    struct frame *frame = frame_around(stage, recipe->target);

    if (frame) {
        item = weir_scope_keep(&frame->scope, item);
        assign(recipe->target, recipe->slot, item);
    } else {
        weir_fail(WEIR_INTERNAL, "weir_into() works only in a step, on the frame's loop");
    }
    ((struct store *)stage)->stored = true;
    if (!weir_stage_raised(stage))
        weir_stage_emit(stage, item);
}

static void store_complete(weir_stage *stage)
{
    if (((struct store *)stage)->stored)
        weir_stage_complete(stage);
    else
        weir_stage_fail(stage,
                        weir_error_new(WEIR_NOT_FOUND, "a step's Mono had no item to store"));
}

static const weir_operator store_operator = {
    .name = "into",
    .size = sizeof(struct store),
    .next = store_next,
    .complete = store_complete,
};

weir_mono *weir_store(weir_mono *mono, void *target, weir_slot slot)
{
    struct store_recipe *recipe =
        weir_recipe_new(&store_operator, sizeof *recipe, weir_mono_as_flux(mono));
    recipe->target = target;
    recipe->slot = slot;
    return weir_flux_as_mono(&recipe->flux);
}

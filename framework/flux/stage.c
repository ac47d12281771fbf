/* A stage's life: subscribing, passing signals, ending, and being released. */
#include "flux/items.h"
#include "flux/operator.h"
#include "flux/scope.h"

#include <weir/operators.h>

enum {
    MOST_DEPTH = 4096
};

static bool is_scope(const weir_stage *stage)
{
    return stage == &stage->scope->stage;
}

void weir_stage_ignore(weir_stage *stage, weir_value item)
{
}

/* ---- Beginning ---- */

static void signal_error(weir_stage *stage, weir_error *error)
{
    if (!stage->ended && stage->kind->error) {
        stage->kind->error(stage, error);
        weir_error_unref(error);
    } else {
        weir_stage_fail(stage, error);
    }
}

static inline void signal_completion(weir_stage *stage)
{
    if (stage->kind->complete)
        stage->kind->complete(stage);
    else
        weir_stage_complete(stage);
}

/* One known item that is already asked for needs no stage. Meanwhile the input is a stand-in that
 * has ended, which nothing writes to: it only shows whether `down` unsubscribes. */
static inline void send_only_item(weir_stage *down, const weir_items *items)
{
    static weir_stage stand_in = {.kind = &weir_items_operator, .ended = WEIR_STAGE_COMPLETED};

    down->up = &stand_in;
    weir_stage_next_hook(down)(down, weir_items_at(items, 0));
    if (down->up != &stand_in)
        return;
    down->up = NULL;
    signal_completion(down);
}

static void connect_input(weir_stage *down, const weir_flux *recipe, int64_t demand, bool owned)
{
    assert(!down->up);
    for (; WEIR_LIKELY(down->depth < MOST_DEPTH); owned = false) {
        const weir_operator *kind = recipe->kind;
        if (kind == &weir_items_operator && ((weir_items *)recipe)->count == 1 && demand > 0) {
            send_only_item(down, (const weir_items *)recipe);
            if (owned)
                weir_flux_unref((weir_flux *)recipe);
            return;
        }
        weir_stage *stage = weir_stage_new(down, kind);

        stage->recipe = recipe;
        stage->owns_recipe = owned;
        stage->demand = demand;
        down->up = stage;
        if (kind->start || !recipe->source) {
            void (*start)(weir_stage *) = kind->start ? kind->start : kind->pump;
            if (start)
                start(stage);
            return;
        }
        down = stage;
        recipe = recipe->source;
    }
    if (owned)
        weir_flux_unref((weir_flux *)recipe);
    signal_error(down, weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                                      "the stream is more than %d stages deep", MOST_DEPTH));
}

void weir_stage_subscribe(weir_stage *stage, const weir_flux *source, int64_t demand)
{
    if (!stage->ended)
        connect_input(stage, source, demand, false);
}

weir_error *weir_error_of_null_stream(void)
{
    return weir_error_new(WEIR_INTERNAL, "a callback gave NULL in place of a Flux or Mono");
}

void weir_stage_adopt(weir_stage *stage, weir_flux *source, int64_t demand)
{
    if (WEIR_LIKELY(source && !weir_raised && !stage->ended)) {
        connect_input(stage, source, demand, true);
        return;
    }
    weir_error *error = weir_take_raised();
    if (!error)
        error = weir_error_of_null_stream();
    weir_flux_unref(source);
    signal_error(stage, error);
}

/* ---- Demand ---- */

void weir_stage_request(weir_stage *stage, int64_t count)
{
    for (stage = stage->up; stage && !stage->ended; stage = stage->up) {
        const weir_operator *kind = stage->kind;

        stage->demand = weir_demand_add(stage->demand, count);
        if (kind->request) {
            kind->request(stage, count);
            return;
        }
        if (kind->pump) {
            kind->pump(stage);
            return;
        }
    }
}

static void bury(weir_stage *stage)
{
    weir_tasks_push(&weir_stage_loop(stage)->ended, &stage->task);
}

static inline void release(weir_stage *stage)
{
    if (stage->holds > 1)
        stage->holds--;
    else
        bury(stage); /* the sweep takes the last hold, when the stage is off the stack */
}

static void resume(weir_task *task)
{
    weir_stage *stage = WEIR_CONTAINER(task, weir_stage, task);

    stage->scheduled = false;
    if (stage->ended)
        release(stage); /* it could not be while its task was queued */
    else
        stage->kind->pump(stage);
}

void weir_stage_schedule(weir_stage *stage)
{
    if (stage->scheduled || stage->ended)
        return;
    stage->scheduled = true;
    stage->task.run = resume;
    weir_loop_schedule(weir_stage_loop(stage), &stage->task);
}

/* ---- Ending ---- */

void weir_stage_unsubscribe(weir_stage *stage)
{
    weir_stage *up = stage->up;
    stage->up = NULL;
    if (up)
        weir_stage_cancel(up);
}

WEIR_OUT_OF_LINE static void cancel_inputs(weir_stage *stage)
{
    weir_stage_unsubscribe(stage);
    while (stage->members)
        weir_stage_cancel(&stage->members->stage);
}

static inline void end(weir_stage *stage, weir_ending how)
{
    stage->ended = how;
    stage->out.next = weir_stage_ignore;
    if (is_scope(stage))
        weir_scope_unlink(stage->scope);
    if (stage->up || stage->members)
        cancel_inputs(stage);
    if (stage->kind->stop)
        stage->kind->stop(stage);
    if (!stage->scheduled)
        release(stage);
}

void weir_stage_cancel(weir_stage *stage)
{
    if (!stage->ended)
        end(stage, WEIR_STAGE_CANCELLED);
}

/* Ends the stage. Returns the stage that is waiting to hear of it, if there is one. */
static inline weir_stage *finish(weir_stage *stage, weir_ending how)
{
    if (stage->ended)
        return NULL;
    end(stage, how);

    weir_stage *down = weir_stage_down(stage);
    if (!down || down->up != stage)
        return NULL;
    down->up = NULL;
    return down;
}

void weir_stage_complete(weir_stage *stage)
{
    while ((stage = finish(stage, WEIR_STAGE_COMPLETED))) {
        if (stage->kind->complete) {
            stage->kind->complete(stage);
            return;
        }
    }
}

void weir_stage_fail(weir_stage *stage, weir_error *error)
{
    while ((stage = finish(stage, WEIR_STAGE_FAILED))) {
        if (stage->kind->error) {
            stage->kind->error(stage, error);
            break;
        }
    }
    weir_error_unref(error);
}

void weir_stage_resolve(weir_stage *stage, weir_value item)
{
    if (stage->ended)
        return;
    if (stage->demand > 0) {
        weir_stage_unsubscribe(stage);
        weir_stage_emit(stage, item);
    } else { /* a source of that one item takes this stage's place */
        weir_stage *down = weir_stage_down(stage);
        down->up = NULL;
        connect_input(down, weir_flux_just(item), 0, true);
    }
    weir_stage_complete(stage);
}

/* ---- Releasing ---- */

void weir_stage_release(weir_stage *stage)
{
    release(stage);
}

static inline void destroy(weir_stage *stage)
{
    const weir_operator *kind = stage->kind;

    if (is_scope(stage) && stage->scope->cleanups)
        weir_scope_clean_up(stage->scope);
    if (kind->destroy)
        kind->destroy(stage);
    if (stage->owns_recipe)
        weir_flux_unref((weir_flux *)stage->recipe);
    weir_block_give(stage, weir_stage_size(kind));
}

void weir_loop_sweep(weir_loop *loop)
{
    for (weir_task *task; (task = weir_tasks_pop(&loop->ended));) {
        weir_stage *stage = WEIR_CONTAINER(task, weir_stage, task);

        while (stage && --stage->holds == 0) {
            weir_stage *down = weir_stage_down(stage);
            destroy(stage);
            stage = down;
        }
        weir_disown_raised();
    }
}

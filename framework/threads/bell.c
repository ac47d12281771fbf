#include "threads/bell.h"

static void answer(weir_task *task)
{
    weir_bell *bell = WEIR_CONTAINER(task, weir_bell, task);
    weir_stage *stage = bell->stage;
    unsigned state = atomic_fetch_and(&bell->state, ~(unsigned)WEIR_BELL_RUNG);

    if (!stage->ended)
        stage->kind->pump(stage);
    if (state & WEIR_BELL_FINAL)
        weir_stage_release(stage);
}

void weir_bell_open(weir_bell *bell, weir_stage *stage)
{
    bell->task.run = answer;
    bell->stage = stage;
    bell->loop = weir_stage_loop(stage);
    weir_stage_hold(stage);
    atomic_store(&bell->state, 0);
}

void weir_bell_close(weir_bell *bell)
{
    if (atomic_fetch_or(&bell->state, WEIR_BELL_FINAL) == 0)
        weir_stage_release(bell->stage); /* otherwise the answer that is on its way does */
}

void weir_bell_raise(weir_bell *bell, unsigned state)
{
    if (atomic_fetch_or(&bell->state, state) != 0)
        return;
    if (bell->loop == weir_current_loop)
        weir_loop_schedule(bell->loop, &bell->task);
    else
        weir_loop_post(bell->loop, &bell->task);
}

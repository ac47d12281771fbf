#include "loop/loop.h"

#include <weir/test.h>

weir_loop *weir_loop_new_virtual(void)
{
    weir_loop *loop = weir_loop_new();
    loop->is_virtual = true;
    loop->polling.disabled = true;
    return loop;
}

static void run_all_ready(weir_loop *loop)
{
    while (weir_loop_turn(loop, weir_real_now()))
        continue;
}

void weir_clock_advance(weir_loop *loop, weir_time duration)
{
    assert((loop->is_virtual || duration == 0) && "only a virtual clock can be moved");
    if (loop->entered)
        return; /* inside a callback, where the loop is already running what is ready */
    weir_time until = weir_time_after(loop->virtual_now, duration);

    weir_loop_enter(loop);
    run_all_ready(loop);
    while (loop->virtual_now < until) {
        weir_time due = weir_timers_next_due(&loop->timers);
        loop->virtual_now = due < until ? due : until;
        run_all_ready(loop);
    }
    weir_loop_leave(loop);
}

size_t weir_clock_pending_timers(const weir_loop *loop)
{
    return loop->timers.count;
}

/* What a loop does between two visits to libuv: take turns, poll while that pays, then sleep. */
#include "core/spare.h"
#include "loop/loop.h"

#include <sched.h>

/* The longest that ready tasks keep timers, posts and sockets waiting. */
#define TIME_SLICE WEIR_US(250)

/* A reply from another core often comes sooner than a yield would return. */
#define SPIN_BEFORE_YIELDING WEIR_US(2)

/* A turn that is shorter, and meets no traffic, has only looked for work. */
#define EMPTY_TURN WEIR_US(10)

enum {
    TASKS_PER_CLOCK_READING = 8
};

static void run_ready_tasks(weir_loop *loop, weir_time until)
{
    unsigned count = 0;
    for (weir_task *task; (task = weir_tasks_pop(&loop->ready));) {
        task->run(task);
        bool was_long = loop->budget <= 0;
        weir_loop_settle(loop);
        if ((was_long || ++count % TASKS_PER_CLOCK_READING == 0) && weir_real_now() > until)
            return;
    }
}

static void end_turn(weir_loop *loop)
{
    weir_tasks tasks = loop->turn_end;
    loop->turn_end.first = NULL;
    for (weir_task *task; (task = weir_tasks_pop(&tasks));) {
        task->run(task);
        weir_loop_settle(loop);
    }
}

static bool has_work(const weir_loop *loop)
{
    return loop->ready.first || loop->turn_end.first ||
           (loop->is_virtual && weir_timers_next_due(&loop->timers) <= loop->virtual_now);
}

static void beat(weir_loop *loop)
{
    uint32_t pulse = atomic_load_explicit(&loop->pulse, memory_order_relaxed);
    atomic_store_explicit(&loop->pulse, pulse + 1, memory_order_relaxed);
}

bool weir_loop_turn(weir_loop *loop, weir_time now)
{
    beat(loop);
    weir_loop_settle(loop);
    weir_inbox_collect(loop);
    weir_loop_poll(loop, now);
    weir_loop_fire_timers(loop, loop->is_virtual ? loop->virtual_now : now);
    run_ready_tasks(loop, now + TIME_SLICE);
    end_turn(loop);
    beat(loop);
    return has_work(loop);
}

/* Returns the time afterwards. */
static weir_time wait_a_moment(weir_loop *loop, weir_time now)
{
    if (now - loop->polling.idle_since < SPIN_BEFORE_YIELDING)
        return now;
    sched_yield();
    weir_time after = weir_real_now();
    weir_polling_yielded(&loop->polling, now, after);
    return after;
}

static bool run_is_over(const weir_loop *loop, weir_time now)
{
    return loop->done && (now >= loop->give_up || loop->done(loop->done_context));
}

/* Returns true if the loop may sleep, and false if it is only letting libuv have a look. */
static bool work(weir_loop *loop)
{
    weir_time now = weir_real_now();

    for (weir_time until = now + TIME_SLICE; now < until;) {
        weir_time began = now;
        bool busy = weir_loop_turn(loop, now);
        bool saw_traffic = loop->saw_traffic;
        if (saw_traffic)
            weir_polling_traffic(&loop->polling, now);
        loop->saw_traffic = false;

        now = weir_real_now();
        if (run_is_over(loop, now))
            return false;
        if (busy || (saw_traffic && loop->pollers))
            continue;
        if (!weir_polling_continue(&loop->polling, now)) {
            weir_loop_park(loop);
            return !has_work(loop) && !loop->pollers && !run_is_over(loop, now);
        }
        weir_time idle_from = !saw_traffic && now - began < EMPTY_TURN ? began : now;
        now = wait_a_moment(loop, now);
        weir_stopwatch_deduct(&loop->busy, now - idle_from);
    }
    return false;
}

static void on_idle(uv_idle_t *idle)
{
}

static void on_alarm(uv_timer_t *alarm)
{
}

static void set_alarm(weir_loop *loop)
{
    weir_time now = weir_real_now();
    weir_time due = loop->is_virtual ? WEIR_FOREVER : weir_timers_next_due(&loop->timers);
    weir_time sweep_at = weir_spare_expire(now);

    if (sweep_at < due && loop->uv == &loop->own_uv) /* an alarm would keep a host's loop alive */
        due = sweep_at;
    if (loop->done && loop->give_up < due)
        due = loop->give_up;
    if (due == WEIR_FOREVER) {
        uv_timer_stop(&loop->alarm);
        return;
    }
    weir_time left = due - now;
    uv_update_time(loop->uv);
    uv_timer_start(&loop->alarm, on_alarm, left > 0 ? (uint64_t)((left - 1) / WEIR_MS(1)) + 1 : 0,
                   0);
}

void weir_loop_on_prepare(uv_prepare_t *prepare)
{
    weir_loop *loop = prepare->data;

    weir_loop_enter(loop);
    if (work(loop) && weir_inbox_fall_asleep(loop)) {
        uv_idle_stop(&loop->stay_awake);
        set_alarm(loop);
        weir_stopwatch_stop(&loop->busy, weir_real_now());
    } else {
        uv_idle_start(&loop->stay_awake, on_idle);
    }
    weir_loop_leave(loop);
}

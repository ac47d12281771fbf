/* The framework's side of a loop.
 *
 * A *turn* takes what other threads posted, fires the timers that are due, runs ready tasks for
 * up to a time slice, and then runs the tasks that wait for its end. Turns run in libuv's prepare
 * phase, so whatever a libuv callback queues is run before the loop sleeps again. */
#pragma once

#include "core/error.h"
#include "loop/poller.h"
#include "loop/polling.h"
#include "loop/stopwatch.h"
#include "loop/task.h"
#include "loop/timer.h"

#include <weir/loop.h>

#include <assert.h>
#include <stdatomic.h>
#include <uv.h>

/* The steps that synchronous sources may take in one task before they yield. */
enum {
    WEIR_BUDGET = 128
};

struct weir_loop {
    int32_t budget;
    uint32_t drains;  /* how many weir_stage_drain() calls are on the stack */
    uint32_t entered; /* how many weir_loop_enter() calls are */
    weir_loop *outer; /* the current loop before the first of those */
    weir_tasks ready;
    weir_tasks turn_end;
    weir_tasks ended; /* stages to release once none is on the stack */
    weir_timers timers;
    weir_scope *scope; /* NULL once released */

    bool is_virtual;
    weir_time virtual_now;

    weir_polling polling;
    weir_poller *pollers;
    weir_poller *next_poller; /* during a walk of the list */
    bool saw_traffic;
    bool input_is_piled_up; /* the input being handled is so long that more probably waits */

    /* The name of the handler or actor that is running, or NULL, for a watchdog to read. The text
     * lasts as long as the process. */
    _Atomic(const char *) activity;
    _Atomic uint32_t pulse; /* odd during a turn */
    weir_stopwatch busy;    /* runs unless the loop sleeps, or polls and finds nothing */

    uv_loop_t *uv;
    uv_loop_t own_uv;
    uv_prepare_t prepare;
    uv_idle_t stay_awake;
    uv_timer_t alarm;
    uv_async_t bell;
    unsigned open_handles;

    bool (*done)(void *context); /* what the current run waits for */
    void *done_context;
    weir_time give_up; /* in real time */
    bool stopping;

    _Atomic(const void *) owner; /* see weir_loop_is_mine() */
    weir_loop *next_own;         /* see weir_own_loops */
    bool has_thread;
    uv_thread_t thread;
    char thread_name[16];

    bool asleep;
    uint64_t rings_expected;
    struct { /* shared with other threads, on a cache line of its own */
        char before[64];
        _Atomic(weir_task *) newest;
        _Atomic uint64_t rings;
        char after[64];
    } inbox;
};

extern WEIR_THREAD_LOCAL weir_loop *weir_current_loop;

/* The list of those from weir_loop_new(), which nobody runs unless this thread does. */
extern WEIR_THREAD_LOCAL weir_loop *weir_own_loops;

/* The real clock, even on a loop whose own is virtual. */
static inline weir_time weir_real_now(void)
{
    return (weir_time)uv_hrtime();
}

/* Whether the calling thread is the loop's. Any thread. */
static inline bool weir_loop_is_mine(const weir_loop *loop)
{
    return atomic_load_explicit(&loop->owner, memory_order_relaxed) == &weir_current_loop;
}

/* Runs `task` after the tasks that are already waiting. */
static inline void weir_loop_schedule(weir_loop *loop, weir_task *task)
{
    weir_tasks_push(&loop->ready, task);
}

/* Runs `task` when no task is ready, or the time slice is over: the moment to write a batch. */
static inline void weir_loop_at_turn_end(weir_loop *loop, weir_task *task)
{
    weir_tasks_push(&loop->turn_end, task);
}

/* Like weir_loop_schedule(), from any thread. It makes a system call only if the loop is asleep.
 * The caller knows that the loop is alive until the task has run, as it is while it holds a stage.
 */
void weir_loop_post(weir_loop *loop, weir_task *task);

/* Releases the stages that have ended. Defined beside them. */
void weir_loop_sweep(weir_loop *loop);

/* Follows each task, timer and poll. A task that does many separate jobs, such as reading a batch
 * of calls, may call it between them, provided that no stage's callback is on the stack. */
static inline void weir_loop_settle(weir_loop *loop)
{
    weir_disown_raised();
    if (loop->ended.first)
        weir_loop_sweep(loop);
    loop->budget = WEIR_BUDGET;
}

/* Bracket a libuv callback that touches stages, and a public function that may be called from
 * outside the loop's callbacks. */
static inline void weir_loop_enter(weir_loop *loop)
{
    assert(weir_loop_is_mine(loop) && "this call belongs on the loop's thread");
    if (loop->entered++ == 0) {
        loop->outer = weir_current_loop;
        weir_current_loop = loop;
        weir_disown_raised();
    }
    if (WEIR_UNLIKELY(!weir_stopwatch_is_running(&loop->busy)))
        weir_stopwatch_start(&loop->busy, weir_real_now());
}

void weir_loop_update_liveness(weir_loop *loop);

static inline void weir_loop_leave(weir_loop *loop)
{
    if (loop->entered == 1) {
        weir_loop_settle(loop);
        weir_current_loop = loop->outer;
        if (loop->uv != &loop->own_uv)
            weir_loop_update_liveness(loop);
    }
    loop->entered--;
}

/* ---- Between the files of this folder ---- */

void weir_loop_fire_timers(weir_loop *loop, weir_time now);
void weir_loop_poll(weir_loop *loop, weir_time now);
void weir_loop_park(weir_loop *loop);

/* One turn, begun at real time `now`. Returns true if work is left. */
bool weir_loop_turn(weir_loop *loop, weir_time now);
void weir_loop_on_prepare(uv_prepare_t *prepare);

void weir_inbox_collect(weir_loop *loop);
bool weir_inbox_fall_asleep(weir_loop *loop); /* false if there is post */
void weir_inbox_close(weir_loop *loop);

/* Waits for a loop's thread, which may itself be waiting for a stream on one of the caller's loops
 * to let go, so those run meanwhile. Defined in threads/waiting.c. */
void weir_join(uv_thread_t thread);

/* Defined beside scopes. Releasing the loop's scope sets `loop->scope` to NULL. */
void weir_loop_open_scope(weir_loop *loop);
bool weir_loop_is_empty(const weir_loop *loop);

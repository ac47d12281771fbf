/* A loop's life: making it, running it, and freeing it. */
#include "loop/loop.h"

#include <weir/log.h>
#include <weir/scope.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

WEIR_THREAD_LOCAL weir_loop *weir_current_loop, *weir_own_loops;

static void or_abort(int status, const char *what)
{
    if (status == 0)
        return;
    weir_log(NULL, WEIR_ERROR, "cannot %s: %s", what, uv_strerror(status));
    abort();
}

static void on_bell(uv_async_t *bell)
{
}

static weir_loop *create(uv_loop_t *uv)
{
    weir_loop *loop = weir_alloc(sizeof *loop);
    const char *poll = getenv("WEIR_POLL");

    loop->owner = &weir_current_loop;
    loop->budget = WEIR_BUDGET;
    loop->polling.disabled = poll && strcmp(poll, "0") == 0;
    loop->uv = uv ? uv : &loop->own_uv;
    if (!uv)
        or_abort(uv_loop_init(loop->uv), "make a loop");
    or_abort(uv_async_init(loop->uv, &loop->bell, on_bell), "make a loop");
    uv_timer_init(loop->uv, &loop->alarm);
    uv_idle_init(loop->uv, &loop->stay_awake);
    uv_prepare_init(loop->uv, &loop->prepare);
    loop->prepare.data = loop;
    uv_prepare_start(&loop->prepare, weir_loop_on_prepare);
    uv_unref((uv_handle_t *)&loop->prepare);
    weir_loop_open_scope(loop);
    return loop;
}

weir_loop *weir_loop_new(void)
{
    weir_loop *loop = create(NULL);
    LL_PREPEND2(weir_own_loops, loop, next_own);
    return loop;
}

weir_loop *weir_loop_attach(uv_loop_t *uv)
{
    weir_loop *loop = create(uv);
    weir_loop_update_liveness(loop);
    return loop;
}

static bool has_nothing_left(const weir_loop *loop)
{
    return weir_loop_is_empty(loop) && !loop->ready.first && !loop->turn_end.first;
}

void weir_loop_update_liveness(weir_loop *loop)
{
    (has_nothing_left(loop) ? uv_unref : uv_ref)((uv_handle_t *)&loop->bell);
}

/* ---- Running ---- */

bool weir_loop_run_until(weir_loop *loop, bool (*done)(void *context), void *context,
                         weir_time limit)
{
    assert(!loop->entered && "a loop cannot be run from one of its own callbacks");
    loop->done = done;
    loop->done_context = context;
    loop->give_up = weir_time_after(weir_real_now(), limit);

    weir_loop_enter(loop);
    bool finished;
    do {
        uv_run(loop->uv, UV_RUN_ONCE);
        weir_loop_settle(loop);
        finished = done(context);
    } while (!finished && weir_real_now() < loop->give_up);
    weir_loop_leave(loop);

    loop->done = NULL;
    return finished;
}

static bool is_stopping(void *context)
{
    const weir_loop *loop = context;
    return loop->stopping;
}

static bool is_stopping_or_finished(void *context)
{
    return is_stopping(context) || has_nothing_left(context);
}

void weir_loop_run(weir_loop *loop)
{
    weir_loop_run_until(loop, is_stopping_or_finished, loop, WEIR_FOREVER);
    loop->stopping = false;
}

static void stop(void *context)
{
    weir_loop *loop = context;
    loop->stopping = true;
}

void weir_loop_stop(weir_loop *loop)
{
    weir_loop_call(loop, stop, loop);
}

/* ---- Ending ---- */

static bool is_released(void *context)
{
    weir_loop *loop = context;
    weir_time due = weir_timers_next_due(&loop->timers);

    /* Nobody is left to move a virtual clock, and an uncancellable section may be waiting on it. */
    if (loop->scope && loop->is_virtual && due != WEIR_FOREVER && due > loop->virtual_now)
        loop->virtual_now = due;
    return !loop->scope && has_nothing_left(loop);
}

static void on_closed(uv_handle_t *handle)
{
    weir_loop *loop = handle->data;
    loop->open_handles--;
}

static void close_handle(weir_loop *loop, void *handle)
{
    uv_handle_set_data(handle, loop);
    loop->open_handles++;
    uv_close(handle, on_closed);
}

static void shut_down(weir_loop *loop)
{
    weir_scope_end(loop->scope);
    weir_loop_run_until(loop, is_released, loop, WEIR_FOREVER);
    weir_inbox_collect(loop);
    while (loop->ready.first)
        weir_loop_run_until(loop, is_released, loop, WEIR_FOREVER);
    weir_inbox_close(loop);

    close_handle(loop, &loop->prepare);
    close_handle(loop, &loop->stay_awake);
    close_handle(loop, &loop->alarm);
    close_handle(loop, &loop->bell);
    while (loop->open_handles > 0)
        uv_run(loop->uv, UV_RUN_NOWAIT);
    if (loop->uv == &loop->own_uv)
        or_abort(uv_loop_close(loop->uv), "free a loop that still has libuv handles");
}

void weir_loop_free(weir_loop *loop)
{
    if (loop->has_thread) {
        weir_loop_stop(loop);
        weir_join(loop->thread);
    } else {
        shut_down(loop);
        if (loop->uv == &loop->own_uv)
            LL_DELETE2(weir_own_loops, loop, next_own);
    }
    weir_free(loop->timers.heap);
    weir_free(loop);
}

/* ---- A thread of its own ---- */

static void run_thread(void *context)
{
    weir_loop *loop = context;

    pthread_setname_np(pthread_self(), loop->thread_name);
    loop->owner = &weir_current_loop;
    weir_loop_run_until(loop, is_stopping, loop, WEIR_FOREVER);
    shut_down(loop);
}

weir_loop *weir_loop_start(const char *name)
{
    weir_loop *loop = create(NULL);

    loop->owner = NULL;
    loop->has_thread = true;
    snprintf(loop->thread_name, sizeof loop->thread_name, "%s", name);
    or_abort(uv_thread_create(&loop->thread, run_thread, loop), "start a loop's thread");
    return loop;
}

static weir_loop *shared_loop;

static void start_shared_loop(void)
{
    shared_loop = weir_loop_start("weir");
}

weir_loop *weir_loop_shared(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_shared_loop);
    return shared_loop;
}

/* ---- Asking ---- */

weir_loop *weir_loop_current(void)
{
    return weir_current_loop;
}

weir_scope *weir_loop_scope(weir_loop *loop)
{
    return loop->scope;
}

weir_time weir_now(const weir_loop *loop)
{
    return loop->is_virtual ? loop->virtual_now : weir_real_now();
}

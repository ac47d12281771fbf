/* A loop's pulse goes up at the start and the end of each turn. The loop is stuck if the pulse
 * stands still inside a turn, or while a libuv callback has named its activity. */
#include "loop/loop.h"

#include <weir/log.h>
#include <weir/scope.h>
#include <weir/watchdog.h>

#include <signal.h>
#include <stdlib.h>

/* Looks are counted, not timed, so a process that was suspended is not blamed for it. */
enum {
    LOOKS_PER_LIMIT = 2
};

struct watchdog {
    const weir_loop *loop;
    weir_time interval;
    uint32_t pulse;
    uint64_t looks_stuck;
    const char *blamed; /* one turn may be blocked by several in a row */

    uv_thread_t thread;
    uv_mutex_t mutex;
    uv_cond_t dismissal;
    bool dismissed;
};

static double seconds_stuck(const struct watchdog *self)
{
    return (double)self->looks_stuck * (double)self->interval / WEIR_SECONDS(1);
}

static void look(struct watchdog *self)
{
    const char *activity = atomic_load_explicit(&self->loop->activity, memory_order_acquire);
    uint32_t pulse = atomic_load_explicit(&self->loop->pulse, memory_order_relaxed);

    if (pulse != self->pulse || (pulse % 2 == 0 && !activity)) {
        if (self->looks_stuck >= LOOKS_PER_LIMIT)
            weir_log(NULL, WEIR_WARNING, "the loop is moving again, after more than %g s",
                     seconds_stuck(self));
        self->pulse = pulse;
        self->looks_stuck = 0;
    } else if (++self->looks_stuck == LOOKS_PER_LIMIT ||
               (self->looks_stuck > LOOKS_PER_LIMIT && activity && activity != self->blamed)) {
        self->blamed = activity;
        weir_log(NULL, WEIR_WARNING, "%s has blocked its loop for %g s; move slow work to a pool",
                 activity ? activity : "a callback", seconds_stuck(self));
    }
}

static void keep_watch(void *context)
{
    struct watchdog *self = context;

    pthread_setname_np(pthread_self(), "weir-watchdog");
    uv_mutex_lock(&self->mutex);
    while (!self->dismissed) {
        if (uv_cond_timedwait(&self->dismissal, &self->mutex, (uint64_t)self->interval) != 0)
            look(self);
    }
    uv_mutex_unlock(&self->mutex);
}

static void dismiss(void *context)
{
    struct watchdog *self = context;

    uv_mutex_lock(&self->mutex);
    self->dismissed = true;
    uv_cond_signal(&self->dismissal);
    uv_mutex_unlock(&self->mutex);
    uv_thread_join(&self->thread);
    uv_cond_destroy(&self->dismissal);
    uv_mutex_destroy(&self->mutex);
}

/* The thread takes no signal that is meant for the program. */
static int start_thread(struct watchdog *self)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int status = uv_thread_create(&self->thread, keep_watch, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

void weir_watchdog_start(weir_scope *scope, weir_time limit)
{
    struct watchdog *self = weir_scope_alloc(scope, sizeof *self);

    self->loop = weir_scope_loop(scope);
    self->interval = (limit > WEIR_MS(1) ? limit : WEIR_MS(1)) / LOOKS_PER_LIMIT;
    if (uv_mutex_init(&self->mutex) || uv_cond_init(&self->dismissal) || start_thread(self)) {
        weir_log(NULL, WEIR_ERROR, "cannot start a watchdog's thread");
        abort();
    }
    weir_scope_defer(scope, dismiss, self);
}

#include "threads/waiting.h"
#include "loop/loop.h"

#include <pthread.h>
#include <sched.h>

/* How long one of the thread's own loops runs, or sleeps, before the next has its turn. */
#define TURN WEIR_MS(1)

static WEIR_THREAD_LOCAL weir_polling polling;

weir_error *weir_refuse_to_block(const char *function)
{
    if (!weir_current_loop)
        return NULL;
    return weir_error_new(WEIR_FAILED_PRECONDITION,
                          "%s would block a loop's thread: return the stream or subscribe to it, "
                          "or do the waiting on a pool",
                          function);
}

struct waiter {
    weir_wait_fn wait;
    void *context;
    bool has_come;
};

static bool has_come(void *context)
{
    struct waiter *waiter = context;
    waiter->has_come = waiter->has_come || waiter->wait(waiter->context, 0);
    return waiter->has_come;
}

static weir_loop *idle_from(weir_loop *loop)
{
    while (loop && loop->entered)
        loop = loop->next_own;
    return loop;
}

bool weir_wait(weir_wait_fn wait, void *context, weir_time limit)
{
    struct waiter waiter = {wait, context};
    weir_time due = weir_time_after(weir_real_now(), limit);

    if (!idle_from(weir_own_loops))
        return wait(context, limit);
    for (weir_loop *loop = NULL; !has_come(&waiter) && weir_real_now() < due;) {
        loop = idle_from(loop ? loop->next_own : NULL);
        if (!loop)
            loop = idle_from(weir_own_loops);
        weir_loop_run_until(loop, has_come, &waiter, TURN);
    }
    return waiter.has_come;
}

static bool join(void *thread, weir_time limit)
{
    return (limit ? pthread_join : pthread_tryjoin_np)(*(pthread_t *)thread, NULL) == 0;
}

void weir_join(uv_thread_t thread)
{
    weir_wait(join, &thread, WEIR_FOREVER);
}

static bool take(void *semaphore, weir_time limit)
{
    return (limit ? sem_wait : sem_trywait)(semaphore) == 0;
}

static bool poll_for(sem_t *semaphore)
{
    polling.disabled = weir_loop_shared()->polling.disabled;
    for (weir_time now = weir_real_now(); weir_polling_continue(&polling, now);) {
        weir_time before = now;
        sched_yield();
        now = weir_real_now();
        weir_polling_yielded(&polling, before, now);
        if (sem_trywait(semaphore) == 0)
            return true;
    }
    return false;
}

void weir_await(sem_t *semaphore)
{
    if (sem_trywait(semaphore) == 0)
        return;
    if (weir_own_loops || !poll_for(semaphore))
        while (!weir_wait(take, semaphore, WEIR_FOREVER))
            continue; /* a signal's handler ran */
    weir_polling_traffic(&polling, weir_real_now());
}

#include "threads/waiting.h"
#include "loop/loop.h"

#include <sched.h>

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
    if (!poll_for(semaphore))
        while (sem_wait(semaphore) != 0)
            continue; /* a signal's handler ran */
    weir_polling_traffic(&polling, weir_real_now());
}

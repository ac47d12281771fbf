/* Tasks from other threads: a lock-free stack, which the loop takes whole and reverses.
 *
 * A loop that goes to sleep leaves a marker on the empty stack. The one poster that replaces the
 * marker rings the bell, so an awake loop costs its posters no system call. */
#include "loop/loop.h"

#include <sched.h>

static weir_task asleep_marker;

void weir_loop_post(weir_loop *loop, weir_task *task)
{
    weir_task *newest = atomic_load_explicit(&loop->inbox.newest, memory_order_relaxed);
    do
        task->next = newest == &asleep_marker ? NULL : newest;
    while (!atomic_compare_exchange_weak(&loop->inbox.newest, &newest, task));

    if (newest == &asleep_marker) {
        uv_async_send(&loop->bell);
        atomic_fetch_add(&loop->inbox.rings, 1);
    }
}

void weir_inbox_collect(weir_loop *loop)
{
    if (!atomic_load_explicit(&loop->inbox.newest, memory_order_relaxed))
        return;
    weir_task *newest = atomic_exchange(&loop->inbox.newest, NULL);
    bool was_asleep = loop->asleep;
    loop->asleep = false;
    if (newest == &asleep_marker)
        return;
    loop->rings_expected += was_asleep;
    loop->saw_traffic = true;

    weir_task *oldest = NULL;
    for (weir_task *task = newest, *older; task; task = older) {
        older = task->next;
        task->next = oldest;
        oldest = task;
    }
    *(loop->ready.first ? &loop->ready.last->next : &loop->ready.first) = oldest;
    loop->ready.last = newest;
}

bool weir_inbox_fall_asleep(weir_loop *loop)
{
    weir_task *empty = NULL;
    loop->asleep = atomic_compare_exchange_strong(&loop->inbox.newest, &empty, &asleep_marker);
    return loop->asleep;
}

void weir_inbox_close(weir_loop *loop)
{
    /* A poster whose task has already run may still be ringing the bell. */
    while (atomic_load(&loop->inbox.rings) != loop->rings_expected)
        sched_yield();
}

struct call {
    weir_task task;
    void (*function)(void *context);
    void *context;
};

static void run_call(weir_task *task)
{
    struct call *call = WEIR_CONTAINER(task, struct call, task);
    call->function(call->context);
    weir_free(call);
}

void weir_loop_call(weir_loop *loop, void (*function)(void *context), void *context)
{
    struct call *call = weir_alloc(sizeof *call);
    *call = (struct call){{.run = run_call}, function, context};
    weir_loop_post(loop, &call->task);
}

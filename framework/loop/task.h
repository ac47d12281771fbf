/* A unit of work for a loop, embedded in its owner, so that queueing it allocates nothing.
 * A task is in at most one queue, cannot be taken out, and must stay alive until it runs. */
#pragma once

#include <weir/base.h>

typedef struct weir_task {
    struct weir_task *next;
    void (*run)(struct weir_task *task);
} weir_task;

/* First in, first out. Starts zeroed. */
typedef struct weir_tasks {
    weir_task *first;
    weir_task *last;
} weir_tasks;

static inline void weir_tasks_push(weir_tasks *tasks, weir_task *task)
{
    task->next = NULL;
    if (tasks->first)
        tasks->last->next = task;
    else
        tasks->first = task;
    tasks->last = task;
}

static inline weir_task *weir_tasks_pop(weir_tasks *tasks) /* NULL if there is none */
{
    weir_task *task = tasks->first;
    if (task)
        tasks->first = task->next;
    return task;
}

/* The framework's side of a pool. */
#pragma once

#include "flux/operator.h"

#include <weir/pool.h>

/* Embedded in its owner, which sets the first three fields and zeroes the rest. */
typedef struct weir_job {
    weir_stage *stage;                  /* held from submission until `done` has returned */
    void (*run)(struct weir_job *job);  /* on the pool */
    void (*done)(struct weir_job *job); /* then on the stage's loop, even if the stage has ended */

    atomic_bool cancelled;
    weir_task task;
    struct weir_job *prev, *next; /* while it waits */
} weir_job;

/* On the stage's loop. Offering returns false if the queue is full. Submitting is for the one job
 * that a stream needs to make progress, and always succeeds. */
bool weir_pool_offer(weir_pool *pool, weir_job *job);
void weir_pool_submit(weir_pool *pool, weir_job *job);

/* Counts a job that was offered in vain, and will not be again. */
weir_error *weir_pool_refuse(weir_pool *pool);

/* Marks a job as cancelled. If it is still waiting, it skips `run`. */
void weir_pool_withdraw(weir_pool *pool, weir_job *job);

uint32_t weir_pool_size(const weir_pool *pool);

/* The process's pool for files and name look-ups, which is never freed. */
weir_pool *weir_pool_system(void);

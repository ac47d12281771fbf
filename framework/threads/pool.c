#include "threads/pool.h"

#include <weir/log.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

enum {
    DEFAULT_QUEUE = 4096,
    SYSTEM_THREADS = 8,
    SYSTEM_QUEUE = 65536,
};

struct weir_pool {
    weir_references references;
    char *name;
    uint32_t most_threads;
    uint32_t most_waiting;

    pthread_mutex_t lock;
    pthread_cond_t work;
    weir_job *queue;
    uint32_t queued; /* with those that a free thread is about to take */
    uint32_t running;
    uint64_t refused;
    bool closing;
    uint32_t started;
    pthread_t *threads;
};

static WEIR_THREAD_LOCAL const weir_job *current_job;

bool weir_work_is_cancelled(void)
{
    return current_job && current_job->cancelled;
}

/* ---- On the pool's threads ---- */

static void dequeue(weir_pool *pool, weir_job *job)
{
    DL_DELETE(pool->queue, job);
    job->prev = NULL;
    pool->queued--;
}

static weir_job *take_job(weir_pool *pool) /* NULL once the pool closes */
{
    pthread_mutex_lock(&pool->lock);
    while (!pool->queue && !pool->closing)
        pthread_cond_wait(&pool->work, &pool->lock);
    weir_job *job = pool->queue;
    if (job) {
        dequeue(pool, job);
        pool->running++;
    }
    pthread_mutex_unlock(&pool->lock);
    return job;
}

static void *work(void *context)
{
    weir_pool *pool = context;
    char name[16];

    snprintf(name, sizeof name, "%s", pool->name);
    pthread_setname_np(pthread_self(), name);
    for (weir_job *job; (job = take_job(pool));) {
        current_job = job;
        job->run(job);
        weir_disown_raised();

        pthread_mutex_lock(&pool->lock);
        pool->running--; /* first, so that whoever hears of the result finds room */
        pthread_mutex_unlock(&pool->lock);
        weir_loop_post(weir_stage_loop(job->stage), &job->task);
    }
    return NULL;
}

/* ---- On a loop ---- */

static void finish_job(weir_task *task)
{
    weir_job *job = WEIR_CONTAINER(task, weir_job, task);
    weir_stage *stage = job->stage;

    job->done(job);
    weir_stage_release(stage);
}

static uint32_t count_waiting(const weir_pool *pool)
{
    uint32_t jobs = pool->running + pool->queued;
    return jobs > pool->most_threads ? jobs - pool->most_threads : 0;
}

static void add_thread(weir_pool *pool)
{
    pool->threads = weir_realloc(pool->threads, (pool->started + 1) * sizeof *pool->threads);
    int failure = pthread_create(&pool->threads[pool->started], NULL, work, pool);
    if (failure) {
        weir_log(NULL, WEIR_ERROR, "cannot start a thread for the pool '%s': %s", pool->name,
                 strerror(failure));
        abort();
    }
    pool->started++;
}

static bool enqueue(weir_pool *pool, weir_job *job, uint32_t most_waiting)
{
    pthread_mutex_lock(&pool->lock);
    bool has_room = count_waiting(pool) < most_waiting;
    if (has_room) {
        weir_stage_hold(job->stage);
        job->task.run = finish_job;
        DL_APPEND(pool->queue, job);
        if (++pool->queued + pool->running > pool->started && pool->started < pool->most_threads)
            add_thread(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    if (has_room)
        pthread_cond_signal(&pool->work);
    return has_room;
}

bool weir_pool_offer(weir_pool *pool, weir_job *job)
{
    return enqueue(pool, job, pool->most_waiting);
}

void weir_pool_submit(weir_pool *pool, weir_job *job)
{
    enqueue(pool, job, UINT32_MAX);
}

weir_error *weir_pool_refuse(weir_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->refused++;
    pthread_mutex_unlock(&pool->lock);
    return weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                          "the pool '%s' is full: %u jobs are running, and %u waiting", pool->name,
                          pool->most_threads, pool->most_waiting);
}

void weir_pool_withdraw(weir_pool *pool, weir_job *job)
{
    job->cancelled = true;
    pthread_mutex_lock(&pool->lock);
    if (job->prev) {
        dequeue(pool, job);
        weir_loop_schedule(weir_stage_loop(job->stage), &job->task);
    }
    pthread_mutex_unlock(&pool->lock);
}

/* ---- The pool itself ---- */

weir_pool *weir_pool_new(const char *name, uint32_t threads, uint32_t queue)
{
    weir_pool *pool = weir_alloc(sizeof *pool);

    pool->references = 1;
    pool->name = weir_strdup(name);
    pool->most_threads = threads ? threads : uv_available_parallelism();
    pool->most_waiting = queue ? queue : DEFAULT_QUEUE;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work, NULL);
    return pool;
}

weir_pool *weir_pool_ref(weir_pool *pool)
{
    weir_references_add(&pool->references);
    return pool;
}

void weir_pool_unref(weir_pool *pool)
{
    if (!pool || !weir_references_remove(&pool->references))
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work);
    pthread_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i],
                     NULL); /* brief, as every job has a recipe, and they are gone */

    pthread_cond_destroy(&pool->work);
    pthread_mutex_destroy(&pool->lock);
    weir_free(pool->threads);
    weir_free(pool->name);
    weir_free(pool);
}

weir_pool_load weir_pool_measure(weir_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    uint32_t waiting = count_waiting(pool);
    weir_pool_load load = {pool->running + pool->queued - waiting, waiting, pool->refused};
    pthread_mutex_unlock(&pool->lock);
    return load;
}

uint32_t weir_pool_size(const weir_pool *pool)
{
    return pool->most_threads;
}

static weir_pool *system_pool;

static void create_system_pool(void)
{
    system_pool = weir_pool_new("weir-io", SYSTEM_THREADS, SYSTEM_QUEUE);
}

weir_pool *weir_pool_system(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_system_pool);
    return system_pool;
}

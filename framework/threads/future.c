#include "threads/outcome.h"
#include "threads/waiting.h"

#include <weir/blocking.h>

#include <pthread.h>
#include <utlist.h>

/* A subscription that waits for a future. */
struct listener {
    weir_stage stage;
    weir_bell bell;
    struct listener *prev, *next;
};

struct weir_future {
    weir_outcome stream;
    bool has_stream;
    weir_references references;

    pthread_mutex_t lock;
    pthread_cond_t settled;
    struct listener *listeners;
    atomic_bool done; /* from then on, the next two do not change */
    weir_value result;
    weir_error *error;
};

weir_future *weir_future_new(void)
{
    weir_future *future = weir_alloc(sizeof *future);
    pthread_condattr_t monotonic;

    future->references = 1;
    pthread_mutex_init(&future->lock, NULL);
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&future->settled, &monotonic);
    pthread_condattr_destroy(&monotonic);
    return future;
}

weir_future *weir_future_ref(weir_future *future)
{
    weir_references_add(&future->references);
    return future;
}

void weir_future_unref(weir_future *future)
{
    if (!future || !weir_references_remove(&future->references))
        return;
    weir_drop(future->result);
    weir_error_unref(future->error);
    pthread_cond_destroy(&future->settled);
    pthread_mutex_destroy(&future->lock);
    weir_free(future);
}

/* ---- Settling ---- */

static bool settle(weir_future *future, weir_value result, weir_error *error)
{
    weir_future_ref(future); /* a waiter may drop the reference that the caller relies on */
    pthread_mutex_lock(&future->lock);
    bool is_first = !future->done;
    if (is_first) {
        future->result = weir_keep(result);
        future->error = error;
        future->done = true;
        for (struct listener *listener = future->listeners; listener; listener = listener->next)
            weir_bell_ring(&listener->bell);
        pthread_cond_broadcast(&future->settled);
    } else {
        weir_error_unref(error);
    }
    pthread_mutex_unlock(&future->lock);
    weir_future_unref(future);
    return is_first;
}

bool weir_future_resolve(weir_future *future, weir_value result)
{
    return settle(future, result, NULL);
}

bool weir_future_reject(weir_future *future, weir_error *error)
{
    return settle(future, weir_none(), error);
}

static void stream_done(weir_outcome *outcome)
{
    weir_future *future = (weir_future *)outcome;

    settle(future, outcome->result, outcome->error);
    weir_drop(outcome->result);
    weir_future_unref(future);
}

weir_future *weir_mono_to_future(weir_mono *mono)
{
    weir_future *future = weir_future_new();

    future->has_stream = true;
    weir_outcome_start(&weir_future_ref(future)->stream, mono, stream_done);
    return future;
}

void weir_future_cancel(weir_future *future)
{
    if (future->has_stream)
        weir_remote_cancel(&future->stream.remote);
    else
        weir_future_reject(future, weir_error_new(WEIR_CANCELLED, "the future was cancelled"));
}

/* ---- Waiting ---- */

bool weir_future_is_done(weir_future *future)
{
    return future->done;
}

static bool is_settled_within(void *context, weir_time limit)
{
    weir_future *future = context;
    weir_time due = weir_time_after(weir_real_now(), limit);
    struct timespec until = {due / WEIR_SECONDS(1), due % WEIR_SECONDS(1)};

    if (limit <= 0)
        return future->done;
    pthread_mutex_lock(&future->lock);
    while (!future->done && pthread_cond_timedwait(&future->settled, &future->lock, &until) == 0)
        continue;
    pthread_mutex_unlock(&future->lock);
    return future->done;
}

static weir_error *await(weir_future *future, weir_time timeout)
{
    if (weir_wait(is_settled_within, future, timeout))
        return NULL;
    return weir_error_new(WEIR_DEADLINE_EXCEEDED, "the future was not done within %g ms",
                          (double)timeout / WEIR_MS(1));
}

weir_error *weir_future_wait(weir_future *future, weir_time timeout, weir_value *result)
{
    weir_error *error = future->done ? NULL : weir_refuse_to_block(__func__);

    if (!error && !future->done)
        error = await(future, timeout);
    if (!error && future->error)
        error = weir_error_ref(future->error);
    if (result)
        *result = error ? weir_none() : weir_keep(future->result);
    return error;
}

/* ---- As a Mono ---- */

struct future_recipe {
    weir_flux flux;
    weir_future *future;
};

static weir_future *future_of(const weir_stage *stage)
{
    return ((const struct future_recipe *)stage->recipe)->future;
}

static void listener_pump(weir_stage *stage)
{
    weir_future *future = future_of(stage);

    if (!future->done || stage->draining)
        return;
    stage->draining = true;
    if (future->error)
        weir_stage_fail(stage, weir_error_ref(future->error));
    else if (weir_is_none(future->result))
        weir_stage_complete(stage);
    else
        weir_stage_resolve(stage, future->result);
}

static void listener_start(weir_stage *stage)
{
    struct listener *self = (struct listener *)stage;
    weir_future *future = future_of(stage);

    weir_bell_open(&self->bell, stage);
    pthread_mutex_lock(&future->lock);
    DL_APPEND(future->listeners, self);
    pthread_mutex_unlock(&future->lock);
    listener_pump(stage);
}

static void listener_stop(weir_stage *stage)
{
    struct listener *self = (struct listener *)stage;
    weir_future *future = future_of(stage);

    pthread_mutex_lock(&future->lock);
    DL_DELETE(future->listeners, self);
    pthread_mutex_unlock(&future->lock);
    weir_bell_close(&self->bell);
}

static void listener_release(weir_flux *recipe)
{
    weir_future_unref(((struct future_recipe *)recipe)->future);
}

static const weir_operator listener_operator = {
    .name = "from_future",
    .size = sizeof(struct listener),
    .start = listener_start,
    .pump = listener_pump,
    .stop = listener_stop,
    .release = listener_release,
};

weir_mono *weir_mono_from_future(weir_future *future)
{
    struct future_recipe *recipe = weir_recipe_new(&listener_operator, sizeof *recipe, NULL);
    recipe->future = future;
    return weir_flux_as_mono(&recipe->flux);
}

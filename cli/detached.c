#include "detached.h"

#include <pthread.h>
#include <string.h>

struct job {
    void (*wait)(weir_future *outcome);
    weir_future *outcome;
};

static void *run_job(void *context)
{
    struct job *job = context;
    job->wait(job->outcome);
    weir_future_unref(job->outcome);
    weir_free(job);
    return NULL;
}

weir_flux *weir_cli_detach(void (*wait)(weir_future *outcome))
{
    weir_future *outcome = weir_future_new();
    struct job *job = weir_alloc(sizeof *job);
    *job = (struct job){wait, weir_future_ref(outcome)};

    pthread_t thread;
    int failure = pthread_create(&thread, NULL, run_job, job);
    if (failure) {
        weir_future_reject(outcome, weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                                                   "cannot start a thread: %s", strerror(failure)));
        weir_future_unref(job->outcome);
        weir_free(job);
    } else {
        pthread_detach(thread);
    }
    return weir_mono_as_flux(weir_mono_from_future(outcome));
}

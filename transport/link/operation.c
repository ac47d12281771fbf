#include "link/operation.h"

#include "loop/loop.h"

#include <weir/log.h>

#include <pthread.h>
#include <stdlib.h>

/* nng's threads only hand completions to loops, yet by default it starts several for each core. */
static void limit_threads(void)
{
#if NNG_MAJOR_VERSION * 100 + NNG_MINOR_VERSION >= 107
    nng_init_set_parameter(NNG_INIT_NUM_TASK_THREADS, 2);
    nng_init_set_parameter(NNG_INIT_NUM_EXPIRE_THREADS, 1);
    nng_init_set_parameter(NNG_INIT_NUM_POLLER_THREADS, 1);
    nng_init_set_parameter(NNG_INIT_NUM_RESOLVER_THREADS, 1);
#endif
}

/* Listeners and dialers make an aio before they call anything else in nng, so this starts it. */
static nng_aio *new_aio(void (*callback)(void *context), void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    nng_aio *aio;

    pthread_once(&once, limit_threads);
    int status = nng_aio_alloc(&aio, callback, context);
    if (status != 0) {
        weir_log(NULL, WEIR_ERROR, "cannot start nng: %s", nng_strerror(status));
        abort();
    }
    return aio;
}

static void hand_to_loop(void *context)
{
    weir_operation *operation = context;

    weir_loop_post(operation->loop, &operation->task);
}

static void arrive(weir_task *task)
{
    weir_operation *operation = WEIR_CONTAINER(task, weir_operation, task);

    operation->pending = false;
    if (operation->aio)
        operation->done(operation->owner);
    else
        weir_free(operation);
}

weir_operation *weir_operation_new(void (*done)(void *owner), void *owner)
{
    weir_operation *operation = weir_alloc(sizeof *operation);

    *operation = (weir_operation){.done = done, .owner = owner, .task.run = arrive};
    operation->aio = new_aio(hand_to_loop, operation);
    return operation;
}

nng_aio *weir_operation_post(weir_operation *operation, weir_loop *loop)
{
    assert(!operation->pending);
    operation->pending = true;
    operation->loop = loop;
    return operation->aio;
}

void weir_operation_free(weir_operation *operation)
{
    if (!operation)
        return;
    nng_aio_stop(operation->aio);
    if (operation->pending && nng_aio_get_output(operation->aio, 0))
        nng_stream_free(nng_aio_get_output(operation->aio, 0));
    nng_aio_free(operation->aio);
    operation->aio = NULL;
    if (!operation->pending) /* otherwise its task is in the loop's queue by now, and frees it */
        weir_free(operation);
}

nng_aio *weir_attempt_new(void)
{
    return new_aio(NULL, NULL); /* without a callback, it completes on the calling thread */
}

void weir_attempt_end(nng_aio *attempt)
{
    nng_aio_cancel(attempt);
    nng_aio_wait(attempt);
}

char *weir_nng_tcp_url(const char *host, uint16_t port)
{
    return weir_url_format(&(weir_url){.scheme = WEIR_SCHEME_TCP, .host = host, .port = port});
}

weir_error *weir_nng_error(int status)
{
    return weir_error_new(WEIR_UNAVAILABLE, "%s", nng_strerror(status));
}

#ifdef __SANITIZE_THREAD__
/* nng is not instrumented, so ThreadSanitizer misses the counts that order its last use of a dialer
 * before another thread destroys it. And its threads outlive main(), which would cost a second. */
const char *__tsan_default_suppressions(void);
const char *__tsan_default_options(void);

__attribute__((weak)) const char *__tsan_default_suppressions(void)
{
    return "race_top:pthread_mutex_destroy";
}

__attribute__((weak)) const char *__tsan_default_options(void)
{
    return "atexit_sleep_ms=0";
}
#endif

/* What it costs calls to share a connection. It prints the same figures as bench-client.
 *
 *     bench-sharing URL beside BYTES SECONDS     one call at a time, beside a stream of such items
 *     bench-sharing URL shared THREADS SECONDS   threads that block on one client
 *     bench-sharing URL pool THREADS SECONDS     threads that block on a connection each */
#include "orders.h"

#include <weir/blocking.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct workload job = {.payload_bytes = SMALL_PAYLOAD};

static void count_call(int64_t began)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int64_t now = meter_now();

    pthread_mutex_lock(&lock);
    meter_latency(now - began);
    meter_count(1, now);
    pthread_mutex_unlock(&lock);
}

static void *call_through_shared_client(void *client)
{
    for (uint64_t id = 0;; id++) {
        int64_t began = meter_now();
        weir_value reply;
        weir_error *error = weir_mono_block(echo_order(client, id), WEIR_FOREVER, &reply);

        if (error)
            exit_with_error(NULL, error);
        check_order(reply, id, SMALL_PAYLOAD);
        weir_drop(reply);
        count_call(began);
    }
    return NULL;
}

struct progress {
    uint64_t asked;
    uint64_t answered;
};

static void on_reply(void *progress, weir_value reply)
{
    check_order(reply, ((struct progress *)progress)->answered++, SMALL_PAYLOAD);
}

static bool is_answered(void *context)
{
    const struct progress *progress = context;

    return progress->answered == progress->asked;
}

static void *call_through_own_connection(void *unused)
{
    weir_loop *loop = weir_loop_new();
    bench_bench *client = bench_bench_connect(weir_loop_scope(loop), job.url);
    struct progress progress = {0};
    const weir_subscriber subscriber = {&progress, .next = on_reply, .error = exit_with_error};

    for (;;) {
        int64_t began = meter_now();

        weir_mono_subscribe(echo_order(client, progress.asked++), weir_loop_scope(loop),
                            &subscriber);
        weir_loop_run_until(loop, is_answered, &progress, WEIR_FOREVER);
        count_call(began);
    }
    return NULL;
}

static void run_threads(void *(*body)(void *client), bench_bench *client, unsigned long count)
{
    pthread_t thread;

    while (count-- > 0)
        require(pthread_create(&thread, NULL, body, client) == 0, "cannot start a thread");
    pause();
}

static void run_beside_stream(uint32_t payload_bytes)
{
    weir_loop *loop = weir_loop_new();
    weir_scope *scope = weir_loop_scope(loop);
    bench_bench *client = bench_bench_connect(scope, job.url);

    keep_downloading(client, scope, payload_bytes, false);
    keep_echoing(client, scope, 1);
    weir_loop_run(loop);
}

int main(int argc, char **argv)
{
    const char *usage = "usage: bench-sharing URL beside|shared|pool BYTES|THREADS SECONDS";

    require(argc == 5, usage);
    const char *mode = argv[2];
    unsigned long number = strtoul(argv[3], NULL, 10);
    job.url = argv[1];
    job.seconds = strtod(argv[4], NULL);
    require(number > 0 && job.seconds > 0, usage);

    meter_start(&job); /* it exits when the time is up */
    if (strcmp(mode, "beside") == 0)
        run_beside_stream((uint32_t)number);
    else if (strcmp(mode, "shared") == 0)
        run_threads(call_through_shared_client, bench_bench_connect(NULL, job.url), number);
    else if (strcmp(mode, "pool") == 0)
        run_threads(call_through_own_connection, NULL, number);
    require(false, usage);
}

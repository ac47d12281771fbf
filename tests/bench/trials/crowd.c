/* Opens many connections with some streams on each, and takes one item from every stream. Then it
 * prints "open" and holds them. On SIGUSR1 it takes a second item from each, and exits.
 *
 *     bench-crowd URL CONNECTIONS STREAMS_ON_EACH */
#include "../orders.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DIALS_AT_ONCE = 100 /* fewer than a listener's backlog, past which TCP waits a second */
};

struct stream {
    weir_subscription *subscription;
    uint64_t received;
};

static size_t awaited;
static volatile sig_atomic_t told_to_go_on;

static void on_subscribe(void *context, weir_subscription *subscription)
{
    ((struct stream *)context)->subscription = subscription;
}

static void on_order(void *context, weir_value order)
{
    check_order(order, ((struct stream *)context)->received++, SMALL_PAYLOAD);
    awaited--;
}

static void ask_for_one(const struct stream *stream)
{
    awaited++;
    weir_request(stream->subscription, 1);
}

static void open_stream(struct stream *stream, bench_bench *client, weir_scope *scope)
{
    weir_flux_subscribe(
        bench_bench_download(client, &BENCH_COUNT(.n = 10, .payload_bytes = SMALL_PAYLOAD)), scope,
        &(weir_subscriber){.context = stream,
                           .subscribe = on_subscribe,
                           .next = on_order,
                           .error = exit_with_error});
    ask_for_one(stream);
}

static bool all_have_come(void *context)
{
    return awaited == 0;
}

static void await_items(weir_loop *loop)
{
    require(weir_loop_run_until(loop, all_have_come, NULL, WEIR_SECONDS(60)), "items are missing");
}

static void on_signal(int number)
{
    told_to_go_on = true;
}

static bool is_told_to_go_on(void *context)
{
    return told_to_go_on;
}

int main(int argc, char **argv)
{
    require(argc == 4, "usage: bench-crowd URL CONNECTIONS STREAMS_ON_EACH");
    size_t connections = strtoul(argv[2], NULL, 10), each = strtoul(argv[3], NULL, 10);
    weir_loop *loop = weir_loop_new();
    weir_scope *scope = weir_loop_scope(loop);
    struct stream *streams = weir_scope_alloc(scope, connections * each * sizeof *streams);

    (void)signal(SIGUSR1, on_signal);
    for (size_t i = 0; i < connections; i++) {
        bench_bench *client = bench_bench_connect(scope, argv[1]);
        for (size_t k = 0; k < each; k++)
            open_stream(&streams[i * each + k], client, scope);
        if (i % DIALS_AT_ONCE == 0)
            await_items(loop);
    }
    await_items(loop);
    require(puts("open") >= 0 && fflush(stdout) == 0, "cannot print");

    while (!weir_loop_run_until(loop, is_told_to_go_on, NULL, WEIR_MS(20)))
        continue;
    for (size_t i = 0; i < connections * each; i++)
        ask_for_one(&streams[i]);
    await_items(loop);
    weir_loop_free(loop);
    return 0;
}

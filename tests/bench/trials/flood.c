/* Calls Echo at a fixed rate, whether or not it is answered, and prints how many replies a second
 * came within their deadline.
 *
 *     bench-flood URL CONNECTIONS CALLS_PER_SECOND DEADLINE_MS SECONDS */
#include "../orders.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_CONNECTIONS = 1024
};

static struct {
    weir_loop *loop;
    bench_bench *clients[MOST_CONNECTIONS];
    uint64_t connections;
    double rate;
    weir_time deadline;
    int64_t began;
    uint64_t offered, answered;
} flood;

static void on_reply(void *context, weir_value reply)
{
    check_order(reply, bench_as_order(reply)->id, SMALL_PAYLOAD);
    flood.answered++;
}

static void on_error(void *context, const weir_error *error)
{
    if (error->code != WEIR_UNAVAILABLE && error->code != WEIR_DEADLINE_EXCEEDED)
        exit_with_error(context, error);
}

static bool never(void *context)
{
    return false;
}

static void flood_for(weir_time duration)
{
    for (int64_t now = meter_now(), until = now + duration; now < until; now = meter_now()) {
        uint64_t due = (uint64_t)((double)(now - flood.began) / 1e9 * flood.rate);

        for (; flood.offered < due; flood.offered++) {
            bench_bench *client = flood.clients[flood.offered % flood.connections];
            weir_mono_subscribe(
                weir_mono_with_deadline(echo_order(client, flood.offered), flood.deadline),
                weir_loop_scope(flood.loop),
                &(weir_subscriber){.next = on_reply, .error = on_error});
        }
        weir_loop_run_until(flood.loop, never, NULL, WEIR_MS(1));
    }
}

int main(int argc, char **argv)
{
    require(argc == 6, "usage: bench-flood URL CONNECTIONS CALLS_PER_SECOND DEADLINE_MS SECONDS");
    flood.connections = strtoull(argv[2], NULL, 10);
    flood.rate = strtod(argv[3], NULL);
    flood.deadline = WEIR_MS(strtoll(argv[4], NULL, 10));
    require(flood.connections > 0 && flood.connections <= MOST_CONNECTIONS, "bad CONNECTIONS");

    flood.loop = weir_loop_new();
    for (uint64_t i = 0; i < flood.connections; i++)
        flood.clients[i] = bench_bench_connect(weir_loop_scope(flood.loop), argv[1]);
    flood.began = meter_now();
    flood_for(3 * flood.deadline); /* until every queue is as long as it will get */

    uint64_t offered = flood.offered, answered = flood.answered;
    int64_t began = meter_now();
    flood_for((weir_time)(strtod(argv[5], NULL) * 1e9));
    double seconds = (double)(meter_now() - began) / 1e9;
    printf("{\"offered_per_second\": %.1f, \"per_second\": %.1f}\n",
           (double)(flood.offered - offered) / seconds,
           (double)(flood.answered - answered) / seconds);
    weir_loop_free(flood.loop);
    return 0;
}

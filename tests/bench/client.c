/* Runs one workload through the generated client, checks every reply, and prints the figures.
 *
 *     bench-client --connect URL --workload latency|unary|stream|bulk [--seconds S] */
#include "orders.h"

int main(int argc, char **argv)
{
    const struct workload job = workload_parse(argc, argv);
    weir_loop *loop = weir_loop_new();
    weir_scope *scope = weir_loop_scope(loop);
    bench_bench *client = bench_bench_connect(scope, job.url);

    meter_start(&job);
    if (job.in_flight > 0)
        keep_echoing(client, scope, job.in_flight);
    else
        keep_downloading(client, scope, job.payload_bytes, true);
    weir_loop_run(loop); /* the meter exits when the time is up */
    return 1;
}

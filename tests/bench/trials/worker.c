/* An Echo with a small capacity. With WEIR_CONFIG_WORK=compute, a call takes 200 µs of the loop.
 * Otherwise it waits 10 ms, as for a database, and only 64 may do so at once. */
#include "../orders.h"

#include <string.h>

static weir_mono *compute(void *state, weir_call *call, const Bench__Order *order)
{
    int64_t until = meter_now() + WEIR_US(200);

    while (meter_now() < until)
        continue;
    return weir_mono_just(weir_message(order));
}

static weir_mono *wait_a_while(void *state, weir_call *call, const Bench__Order *order)
{
    return weir_flux_as_mono(
        weir_flux_delay_subscription(weir_flux_just(weir_message(order)), WEIR_MS(10)));
}

int main(int argc, char **argv)
{
    bool computes = strcmp(weir_config("work", "wait"), "compute") == 0;
    const weir_service service = {
        .endpoints = {BENCH_BENCH_ENDPOINTS(.echo = computes ? compute : wait_a_while)},
        .limits.calls = computes ? 0 : MOST_IN_FLIGHT,
    };
    return weir_serve(argc, argv, &service);
}

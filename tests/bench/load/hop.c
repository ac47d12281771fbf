/* A link of a chain, which relays calls to WEIR_CONFIG_NEXT. Without that, it is the end of one. */
#include "collector.h"
#include "notices.weir.h"

#include <weir/weir.h>

struct hop {
    bench_bench *orders;
    traces_collector *collector;
    uint64_t notices;
};

static weir_mono *start(void *state, weir_scope *scope)
{
    struct hop *self = state;
    const char *next = weir_config("next", NULL);

    if (next) {
        self->orders = bench_bench_connect(scope, next);
        self->collector = traces_collector_from_client(bench_bench_client(self->orders));
    }
    return NULL;
}

static weir_mono *echo(void *state, weir_call *call, const Bench__Order *order)
{
    const struct hop *self = state;
    return self->orders ? bench_bench_echo(self->orders, order)
                        : weir_mono_just(weir_message(order));
}

static weir_mono *export(void *state, weir_call *call, const Traces__Batch *batch)
{
    const struct hop *self = state;

    if (self->collector)
        return traces_collector_export(self->collector, batch);
    return weir_mono_just(weir_message(&TRACES_RECEIPT(.attributes = count_attributes(batch))));
}

static void notify(void *state, weir_call *call, const Bench__Order *order)
{
    ((struct hop *)state)->notices++;
}

static weir_mono *tally(void *state, weir_call *call, const Google__Protobuf__Empty *request)
{
    return weir_mono_just(weir_message(&BENCH_COUNT(.n = ((struct hop *)state)->notices)));
}

int main(int argc, char **argv)
{
    const weir_service service = {
        .state_size = sizeof(struct hop),
        .start = start,
        .endpoints = {BENCH_BENCH_ENDPOINTS(.echo = echo),
                      TRACES_COLLECTOR_ENDPOINTS(.export_ = export),
                      NOTICES_NOTICES_ENDPOINTS(.notify = notify, .tally = tally)},
    };
    return weir_serve(argc, argv, &service);
}

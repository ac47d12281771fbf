/* bench.proto as an ordinary service. */
#include "bench.weir.h"

#include <weir/weir.h>

enum {
    MOST_PAYLOAD = 32 << 20
};

static weir_mono *echo(void *state, weir_call *call, const Bench__Order *order)
{
    return weir_mono_just(weir_message(order));
}

static void to_order(void *payload, weir_value number, weir_sink *out)
{
    uint64_t id = (uint64_t)weir_as_int(number);

    weir_emit(out, weir_message(&BENCH_ORDER(.id = id, .symbol = "ACME", .price = (double)id * 0.5,
                                             .quantity = (uint32_t)(id % 1000),
                                             .payload = *(ProtobufCBinaryData *)payload)));
}

static weir_flux *download(void *state, weir_call *call, const Bench__Count *count)
{
    if (count->payload_bytes > MOST_PAYLOAD)
        return weir_flux_error(WEIR_RESOURCE_EXHAUSTED, "payload_bytes is over %d", MOST_PAYLOAD);

    ProtobufCBinaryData *payload = weir_scope_alloc(weir_call_scope(call), sizeof *payload);
    payload->len = count->payload_bytes;
    payload->data = weir_scope_alloc(weir_call_scope(call), payload->len);
    for (size_t k = 0; k < payload->len; k++)
        payload->data[k] = (uint8_t)k;

    int64_t n = count->n < INT64_MAX ? (int64_t)count->n : INT64_MAX;
    return weir_flux_map(weir_flux_range(0, n), to_order, payload);
}

static void add_order(void *context, weir_value total, weir_value order, weir_sink *out)
{
    uint32_t size = (uint32_t)bench_as_order(order)->payload.len;

    weir_emit(out,
              weir_message(&BENCH_COUNT(.n = bench_as_count(total)->n + 1, .payload_bytes = size)));
}

static weir_mono *upload(void *state, weir_call *call, weir_flux *orders)
{
    return weir_flux_reduce(orders, weir_message(&BENCH_COUNT()), add_order, NULL);
}

static weir_flux *chat(void *state, weir_call *call, weir_flux *orders)
{
    return orders;
}

int main(int argc, char **argv)
{
    const weir_service service = {
        .endpoints = {BENCH_BENCH_ENDPOINTS(.echo = echo, .download = download, .upload = upload,
                                            .chat = chat)},
    };
    return weir_serve(argc, argv, &service);
}

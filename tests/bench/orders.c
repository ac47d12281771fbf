#include "orders.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    SLICE = 2048 /* of a large payload, each order has a different slice compared */
};

static uint8_t pattern[SLICE];

__attribute__((constructor)) static void fill_pattern(void)
{
    for (size_t k = 0; k < sizeof pattern; k++)
        pattern[k] = (uint8_t)k;
}

weir_mono *echo_order(bench_bench *client, uint64_t id)
{
    return bench_bench_echo(client,
                            &BENCH_ORDER(.id = id, .symbol = "ACME", .price = (double)id * 0.5,
                                         .quantity = (uint32_t)(id % 1000),
                                         .payload = {SMALL_PAYLOAD, pattern}));
}

static bool has_pattern(const uint8_t *payload, size_t size, uint64_t id)
{
    if (size <= SLICE)
        return size == 0 || memcmp(payload, pattern, size) == 0;
    return memcmp(payload + id % (size / SLICE) * SLICE, pattern, SLICE) == 0;
}

void check_order(weir_value reply, uint64_t id, uint32_t payload_bytes)
{
    const Bench__Order *order = bench_as_order(reply);

    require(order->id == id && order->price == (double)id * 0.5 && order->quantity == id % 1000 &&
                strcmp(order->symbol, "ACME") == 0 && order->payload.len == payload_bytes &&
                has_pattern(order->payload.data, payload_bytes, id),
            "a reply is wrong");
}

void exit_with_error(void *context, const weir_error *error)
{
    (void)fprintf(stderr, "a call failed: %s: %s\n", weir_code_name(error->code), error->message);
    _exit(1);
}

/* ---- Echo ---- */

/* One of the calls in flight, which is replaced as soon as it is answered. */
struct caller {
    bench_bench *client;
    weir_scope *scope;
    uint64_t id;
    int64_t sent_at;
};

static void call(struct caller *caller, int64_t now);

static void on_echo(void *context, weir_value reply)
{
    struct caller *caller = context;
    int64_t now = meter_now();

    check_order(reply, caller->id, SMALL_PAYLOAD);
    meter_latency(now - caller->sent_at);
    meter_count(1, now);
    call(caller, now);
}

static void call(struct caller *caller, int64_t now)
{
    static uint64_t next_id;

    caller->id = next_id++;
    caller->sent_at = now;
    weir_mono_subscribe(
        echo_order(caller->client, caller->id), caller->scope,
        &(weir_subscriber){.context = caller, .next = on_echo, .error = exit_with_error});
}

void keep_echoing(bench_bench *client, weir_scope *scope, int count)
{
    static struct caller callers[MOST_IN_FLIGHT];

    for (int i = 0; i < count; i++) {
        callers[i] = (struct caller){client, scope};
        call(&callers[i], meter_now());
    }
}

/* ---- Download ---- */

struct download {
    uint32_t payload_bytes;
    bool metered;
    uint64_t received;
};

static void on_order(void *context, weir_value order)
{
    struct download *download = context;
    uint64_t between_clock_readings = download->payload_bytes > SLICE ? 4 : 256;

    check_order(order, download->received++, download->payload_bytes);
    if (download->metered && (download->received & (between_clock_readings - 1)) == 0)
        meter_count(between_clock_readings, meter_now());
}

static void on_end(void *context)
{
    require(false, "the server ended an endless stream");
}

void keep_downloading(bench_bench *client, weir_scope *scope, uint32_t payload_bytes, bool metered)
{
    static struct download download;

    download = (struct download){payload_bytes, metered};
    weir_flux_subscribe(
        bench_bench_download(client, &BENCH_COUNT(.n = INT64_MAX, .payload_bytes = payload_bytes)),
        scope,
        &(weir_subscriber){
            .context = &download, .next = on_order, .complete = on_end, .error = exit_with_error});
}

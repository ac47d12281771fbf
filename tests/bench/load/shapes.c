#include "shapes.h"

#include "collector.h"
#include "notices.weir.h"

#include <stdatomic.h>
#include <string.h>

static weir_value batch;
static uint64_t batch_attributes;

static Bench__Order order_for(const struct load *load, uint64_t id)
{
    if (load->bytes == 0)
        return BENCH_ORDER();
    return BENCH_ORDER(.id = id, .symbol = "ACME", .price = (double)id * 0.5,
                       .quantity = (uint32_t)(id % 1000),
                       .payload = {load->bytes, (uint8_t *)load->payload});
}

/* Reads the clock only now and then, if the items are small. */
static void count_item(const struct load *load)
{
    static _Thread_local uint64_t uncounted;

    if (++uncounted * (load->bytes + 64) >= 16384) {
        load_count(uncounted, 0);
        uncounted = 0;
    }
}

static void check_echoed(struct lane *lane, weir_value reply, uint64_t id)
{
    if (lane->load->bytes > 0)
        check_order(reply, id, (uint32_t)lane->load->bytes);
    else
        require(bench_as_order(reply)->payload.len == 0, "a reply is not empty");
}

static weir_flux *echo(struct lane *lane)
{
    const Bench__Order order = order_for(lane->load, (uint64_t)lane->began);
    return weir_mono_as_flux(bench_bench_echo(lane->client, &order));
}

static void check_echo(struct lane *lane, weir_value reply)
{
    check_echoed(lane, reply, (uint64_t)lane->began);
    load_count(1, lane->began);
}

static weir_flux *download(struct lane *lane)
{
    return bench_bench_download(
        lane->client,
        &BENCH_COUNT(.n = lane->load->items, .payload_bytes = (uint32_t)lane->load->bytes));
}

static void check_download(struct lane *lane, weir_value reply)
{
    check_order(reply, lane->replies++, (uint32_t)lane->load->bytes);
    count_item(lane->load);
}

static void to_order(void *load, weir_value number, weir_sink *out)
{
    const Bench__Order order = order_for(load, (uint64_t)weir_as_int(number));
    weir_emit(out, weir_message(&order));
}

static void to_counted_order(void *load, weir_value number, weir_sink *out)
{
    count_item(load);
    to_order(load, number, out);
}

static weir_flux *numbers(const struct lane *lane)
{
    return weir_flux_range(0, (int64_t)lane->load->items);
}

/* Orders are counted as they are sent, which credit keeps in step with the server. */
static weir_flux *upload(struct lane *lane)
{
    return weir_mono_as_flux(bench_bench_upload(
        lane->client, weir_flux_map(numbers(lane), to_counted_order, (void *)lane->load)));
}

static void check_upload(struct lane *lane, weir_value reply)
{
    require(bench_as_count(reply)->n == lane->load->items, "orders were lost");
}

static weir_flux *chat(struct lane *lane)
{
    return bench_bench_chat(lane->client,
                            weir_flux_map(numbers(lane), to_order, (void *)lane->load));
}

static void check_chat(struct lane *lane, weir_value reply)
{
    check_echoed(lane, reply, lane->replies++);
    count_item(lane->load);
}

static notices_notices *notices_of(const struct lane *lane)
{
    return notices_notices_from_client(bench_bench_client(lane->client));
}

static weir_flux *notify_once(void *context, weir_value number, weir_scope *scope)
{
    const struct lane *lane = context;
    const Bench__Order order = order_for(lane->load, (uint64_t)weir_as_int(number));

    return weir_mono_as_flux(notices_notices_notify(notices_of(lane), &order));
}

static weir_flux *notify(struct lane *lane)
{
    weir_mono *tally = notices_notices_tally(notices_of(lane), &GOOGLE_PROTOBUF_EMPTY());

    return weir_flux_concat(weir_flux_concat_map(numbers(lane), notify_once, lane),
                            weir_mono_as_flux(tally));
}

static void check_tally(struct lane *lane, weir_value reply)
{
    static _Atomic uint64_t tallied;

    /* Another lane's later tally may have been checked first, so only one lane can be exact. */
    uint64_t sent = atomic_fetch_add(&tallied, lane->load->items) + lane->load->items;
    require(bench_as_count(reply)->n >= (lane->load->calls == 1 ? sent : lane->load->items),
            "notices were lost");
    load_count(lane->load->items, lane->began);
}

static weir_flux *export(struct lane *lane)
{
    traces_collector *collector = traces_collector_from_client(bench_bench_client(lane->client));
    return weir_mono_as_flux(traces_collector_export(collector, traces_as_batch(batch)));
}

static void check_receipt(struct lane *lane, weir_value reply)
{
    require(traces_as_receipt(reply)->attributes == batch_attributes, "a receipt is wrong");
    load_count(1, lane->began);
}

static void decode_batch(const struct load *load)
{
    weir_error *error = weir_message_decode(WEIR_PROTOBUF, &traces__batch__descriptor, load->batch,
                                            load->batch_size, &batch);
    if (error)
        exit_with_error(NULL, error);
    batch_attributes = count_attributes(traces_as_batch(batch));
}

const struct shape *shape_prepare(const struct load *load)
{
    static const struct shape shapes[] = {
        {"echo", echo, check_echo},
        {"download", download, check_download, true},
        {"upload", upload, check_upload},
        {"chat", chat, check_chat, true},
        {"notify", notify, check_tally},
        {"export", export, check_receipt},
        {NULL},
    };
    const struct shape *shape = shapes;

    while (shape->name && strcmp(shape->name, load->shape) != 0)
        shape++;
    require(shape->name, "shape: echo, download, upload, chat, notify or export");
    decode_batch(load);
    return shape;
}

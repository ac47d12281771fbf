/* The floor: what the workloads cost with no framework at all. Blocking sockets carry batches of
 * length-prefixed protobuf-c messages, with no calls, credits or errors. */
#include "workload.h"

#include "bench.pb-c.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    PREFIX = sizeof(uint32_t),
    READ_BYTES = 256 * 1024,
    BATCH_BYTES = 64 * 1024,
    BULK_BATCH_BYTES = 256 * 1024,
    LARGEST_MESSAGE = 2 * BULK_PAYLOAD,
    CALLS_PER_WRITE = MOST_IN_FLIGHT / 2, /* so that both processes work at once */
};

static struct workload workload;
static int peer;
static uint8_t input[READ_BYTES + LARGEST_MESSAGE], output[BULK_BATCH_BYTES + LARGEST_MESSAGE];
static size_t input_size, output_size, output_count;
static alignas(16) uint8_t arena[LARGEST_MESSAGE];
static size_t arena_used;
static int64_t sent_at[MOST_IN_FLIGHT], now;
static uint64_t next_id, expected_id;

static void *arena_allocate(void *context, size_t size)
{
    (void)context;
    void *block = arena + arena_used;

    arena_used += (size + 15) & ~(size_t)15;
    return arena_used <= sizeof arena ? block : NULL;
}

static void arena_release(void *context, void *block)
{
    (void)context;
    (void)block;
}

static void flush(void)
{
    if (output_size && send(peer, output, output_size, MSG_NOSIGNAL) != (ssize_t)output_size)
        _exit(workload.serving ? 0 : 1);
    output_size = output_count = 0;
}

static void put(const Bench__Order *order)
{
    uint32_t size = (uint32_t)bench__order__pack(order, output + output_size + PREFIX);

    memcpy(output + output_size, &size, PREFIX);
    output_size += PREFIX + size;
    if (workload.in_flight && ++output_count == CALLS_PER_WRITE)
        flush();
}

static void put_next_order(void)
{
    Bench__Order order = BENCH__ORDER__INIT;

    order.id = next_id++;
    order.symbol = "ACME";
    order.price = (double)order.id * 0.5;
    order.quantity = (uint32_t)(order.id % 1000);
    order.payload = (ProtobufCBinaryData){workload.payload_bytes, (uint8_t *)workload.payload};
    sent_at[order.id % MOST_IN_FLIGHT] = now;
    put(&order);
}

/* Reads once, and passes on each whole message. Returns how many there were. */
static uint64_t take(void (*handle)(const Bench__Order *order))
{
    static ProtobufCAllocator allocator = {arena_allocate, arena_release, NULL};
    ssize_t got = read(peer, input + input_size, READ_BYTES);
    uint64_t messages = 0;
    size_t at = 0;

    if (got <= 0)
        _exit(workload.serving ? 0 : 1);
    input_size += (size_t)got;
    now = meter_now();
    for (uint32_t size; input_size - at >= PREFIX; at += PREFIX + size, messages++) {
        memcpy(&size, input + at, PREFIX);
        if (input_size - at - PREFIX < size)
            break;
        arena_used = 0;
        const Bench__Order *order = bench__order__unpack(&allocator, size, input + at + PREFIX);
        if (!order)
            abort();
        handle(order);
    }
    input_size -= at;
    memmove(input, input + at, input_size);
    return messages;
}

static void check(const Bench__Order *order)
{
    require(order->id == expected_id++ && order->payload.len == workload.payload_bytes &&
                strcmp(order->symbol, "ACME") == 0,
            "a reply is wrong");
    if (workload.in_flight) {
        meter_latency(now - sent_at[order->id % MOST_IN_FLIGHT]);
        put_next_order();
    }
}

static void serve(void)
{
    size_t batch = workload.payload_bytes == BULK_PAYLOAD ? BULK_BATCH_BYTES : BATCH_BYTES;

    for (;; flush()) {
        if (workload.in_flight)
            take(put);
        while (!workload.in_flight && output_size < batch)
            put_next_order();
    }
}

static void call(void)
{
    meter_start(&workload);
    now = meter_now();
    for (int i = 0; i < workload.in_flight; i++)
        put_next_order();
    for (;;) {
        flush();
        uint64_t messages = take(check);
        meter_count(messages, now);
    }
}

/* The first connection that says nothing is the runner, asking whether we listen yet. */
static int accept_client(int listener)
{
    for (;;) {
        int client = accept(listener, NULL, NULL);
        char hello;

        require(client >= 0, "cannot accept");
        if (read(client, &hello, 1) == 1)
            return client;
        close(client);
    }
}

static int open_socket(const struct sockaddr *address, socklen_t size)
{
    int descriptor = socket(address->sa_family, SOCK_STREAM, 0);
    int on = 1;

    if (address->sa_family == AF_INET) /* an accepted socket inherits it */
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (workload.serving) {
        require(!bind(descriptor, address, size) && !listen(descriptor, 1), "cannot listen");
        return accept_client(descriptor);
    }
    require(!connect(descriptor, address, size) && write(descriptor, "!", 1) == 1,
            "cannot connect");
    return descriptor;
}

static int open_url(const char *url)
{
    if (strncmp(url, "ipc://", 6) == 0) {
        struct sockaddr_un address = {.sun_family = AF_UNIX};

        strncpy(address.sun_path, url + 6, sizeof address.sun_path - 1);
        return open_socket((struct sockaddr *)&address, sizeof address);
    }
    struct sockaddr_in address = {.sin_family = AF_INET};
    char host[16];
    char port[6];

    require(sscanf(url, "tcp://%15[0-9.]:%5[0-9]", host, port) == 2 &&
                inet_pton(AF_INET, host, &address.sin_addr) == 1,
            "use ipc://PATH or tcp://IPV4:PORT");
    address.sin_port = htons((uint16_t)strtol(port, NULL, 10));
    return open_socket((struct sockaddr *)&address, sizeof address);
}

int main(int argc, char **argv)
{
    workload = workload_parse(argc, argv);
    peer = open_url(workload.url);
    if (workload.serving)
        serve();
    else
        call();
}

/* Drives one end of a connection with a script of what its peer sends and what its owner does,
 * inside events too. Streams are freed as soon as they end, so any later use of one shows. */
#include "fuzz.h"

#include "rsocket/connection.h"

#include <weir/memory.h>

enum {
    SLOTS = 8,
    MESSAGE_SIZE = 200
};

static weir_rsocket connection;
static weir_rsocket_stream *streams[SLOTS];
static weir_bytes script;
static weir_buffer input;
static weir_time now;

static uint32_t choose(uint32_t count)
{
    uint32_t choice = 0;

    weir_bytes_take_number(&script, 1, &choice);
    return choice % count;
}

static weir_bytes take_some(void)
{
    weir_bytes some = {0};

    weir_bytes_take_counted(&script, 1, &some);
    return some;
}

static void append_some(weir_buffer *out)
{
    weir_bytes some = take_some();

    weir_buffer_append(out, some.data, some.size);
}

static void free_ended_streams(void)
{
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (streams[slot] && !weir_rsocket_is_open(streams[slot])) {
            weir_free(streams[slot]);
            streams[slot] = NULL;
        }
    }
}

static weir_rsocket_stream *new_stream(void)
{
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (!streams[slot])
            return streams[slot] = weir_alloc(sizeof(weir_rsocket_stream));
    }
    return NULL;
}

static void make_request(void)
{
    weir_frame_type type = (weir_frame_type)(WEIR_FRAME_REQUEST_RESPONSE + choose(4));
    weir_rsocket_stream *stream = NULL;

    if (connection.is_server || connection.state != WEIR_RSOCKET_OPEN || !(stream = new_stream()))
        return;
    weir_rsocket_begin_request(&connection, type);
    append_some(weir_rsocket_begin_data(&connection));
    weir_rsocket_end_request(&connection, stream, type, 1 + choose(4), choose(2));
}

static void send_item(weir_rsocket_stream *stream)
{
    if (!stream->sending || stream->send_credit == 0)
        return;
    append_some(weir_rsocket_begin_item(&connection));
    weir_rsocket_end_item(&connection, stream, choose(2));
}

static void act(void)
{
    uint32_t action = choose(16);
    weir_rsocket_stream *stream = streams[choose(SLOTS)];

    if (action == 1)
        make_request();
    else if (action == 2 && stream)
        send_item(stream);
    else if (action == 3 && stream)
        weir_rsocket_grant(&connection, stream, 1 + choose(4));
    else if (action == 4 && stream)
        weir_rsocket_complete(&connection, stream);
    else if (action == 5 && stream)
        weir_rsocket_cancel(&connection, stream);
    else if (action == 6 && stream)
        weir_rsocket_fail(&connection, stream, WEIR_WIRE_APPLICATION_ERROR, take_some());
    else if (action == 7)
        weir_rsocket_pause(&connection);
    else if (action == 8)
        weir_rsocket_resume(&connection, now);
    else if (action == 9 && connection.is_server)
        weir_rsocket_announce_drain(&connection);
    else if (action == 10)
        weir_rsocket_close(&connection, WEIR_WIRE_CONNECTION_CLOSE, "bye");
    free_ended_streams();
}

/* Reads every byte, so that a range that is out of bounds shows. */
static void touch(weir_bytes bytes)
{
    static volatile uint8_t last;

    for (size_t i = 0; i < bytes.size; i++)
        last = bytes.data[i];
    (void)last;
}

static const char *on_setup(weir_rsocket *unused, weir_bytes data_type, weir_bytes token)
{
    (void)unused;
    touch(token);
    return data_type.size > 0 ? NULL : "no data type";
}

static void on_request(weir_rsocket *unused, const weir_rsocket_request *request)
{
    weir_rsocket_stream *stream = new_stream();

    (void)unused;
    REQUIRE(connection.state == WEIR_RSOCKET_OPEN && request->data.size <= MESSAGE_SIZE);
    touch(request->metadata.route);
    touch(request->data);
    if (stream)
        weir_rsocket_accept(&connection, stream, request);
    else
        weir_rsocket_refuse(&connection, request, WEIR_WIRE_REJECTED, weir_bytes_of("busy"));
    act();
}

static void on_news(weir_rsocket *unused)
{
    (void)unused;
    act();
}

static void on_closed(weir_rsocket *unused, uint32_t code, weir_bytes reason)
{
    (void)code;
    touch(reason);
    on_news(unused);
}

static void on_signal(weir_rsocket_stream *stream)
{
    size_t slot = 0;

    while (slot < SLOTS && streams[slot] != stream)
        slot++;
    REQUIRE(slot < SLOTS);
    act();
}

static void on_item(weir_rsocket_stream *stream, weir_bytes data)
{
    REQUIRE(data.size <= MESSAGE_SIZE && stream->receive_credit < UINT32_MAX);
    touch(data);
    on_signal(stream);
}

static void on_error(weir_rsocket_stream *stream, uint32_t code, weir_bytes reason)
{
    (void)code;
    REQUIRE(!weir_rsocket_is_open(stream));
    touch(reason);
    on_signal(stream);
}

static const weir_rsocket_events events = {
    .setup = on_setup,
    .request = on_request,
    .ready = on_news,
    .draining = on_news,
    .closed = on_closed,
    .item = on_item,
    .complete = on_signal,
    .credit = on_signal,
    .cancel = on_signal,
    .error = on_error,
};

/* The input is copied to a block of its exact size, so that reading past it shows. */
static void offer_input(void)
{
    if (input.size == 0)
        return;

    uint8_t *copy = memcpy(weir_alloc(input.size), input.data, input.size);
    size_t used = weir_rsocket_receive(&connection, (weir_bytes){copy, input.size}, now);
    REQUIRE(used <= input.size);
    input.size -= used;
    memcpy(input.data, copy + used, input.size);
    weir_free(copy);
}

/* Everything that the connection writes must be whole frames. */
static void check_output(void)
{
    weir_buffer *batch = NULL;
    weir_bytes bytes;
    weir_frame frame;

    while ((batch = weir_output_take(&connection.output))) {
        for (weir_bytes rest = {batch->data, batch->size}; rest.size > 0;)
            REQUIRE(weir_bytes_take_counted(&rest, 3, &bytes) && weir_frame_parse(bytes, &frame));
        batch->size = 0;
    }
    weir_rsocket_sent(&connection, 0, now);
}

/* A well-framed body on a likely stream, which raw bytes would seldom be. */
static void append_frame(void)
{
    uint32_t id = choose(8);
    weir_frame_type type = (weir_frame_type)choose(16);
    uint32_t flags = choose(32) << 5;
    weir_bytes body = take_some();
    uint8_t *to = weir_buffer_extend(&input, 3 + WEIR_FRAME_HEADER_SIZE + body.size);

    to = weir_store_number(to, 3, (uint32_t)(WEIR_FRAME_HEADER_SIZE + body.size));
    weir_store_bytes(weir_frame_store_header(to, id, type, flags), body);
}

static void append_handshake(void)
{
    static const uint8_t position[8];

    if (connection.is_server)
        weir_frame_write_setup(
            &input, &(weir_frame_setup){.major_version = 1,
                                        .metadata_type = weir_bytes_of(WEIR_MIME_COMPOSITE),
                                        .data_type = weir_bytes_of("a/b"),
                                        .metadata = take_some()});
    else
        weir_frame_write(&input,
                         &(weir_frame){.type = WEIR_FRAME_KEEPALIVE, .data = {position, 8}});
}

static void step(void)
{
    switch (choose(8)) {
    case 0:
        append_handshake();
        break;
    case 1:
        append_some(&input);
        break;
    case 2:
        act();
        break;
    case 3:
        now += WEIR_MS(100 * choose(256));
        weir_rsocket_tick(&connection, now);
        REQUIRE(connection.state == WEIR_RSOCKET_CLOSED ||
                weir_rsocket_deadline(&connection) > now);
        break;
    case 4:
        check_output();
        break;
    default:
        append_frame();
    }
    offer_input();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const weir_rsocket_limits limits = {.message_size = MESSAGE_SIZE,
                                        .reassembly_size = 1000,
                                        .streams = 3,
                                        .output_pause = 100,
                                        .output_size = 400};

    script = (weir_bytes){data, size};
    now = 0;
    if (choose(2))
        weir_rsocket_init_server(&connection, &events, &limits, 1, now);
    else
        weir_rsocket_init_client(&connection, &events, &limits, 1, now, "a/b");
    while (script.size > 0)
        step();

    weir_rsocket_abort(&connection, WEIR_WIRE_CONNECTION_ERROR, (weir_bytes){0});
    check_output();
    REQUIRE(connection.streams.count == 0 && connection.assembled_size == 0);
    for (size_t slot = 0; slot < SLOTS; slot++)
        REQUIRE(!streams[slot]);
    weir_rsocket_destroy(&connection);
    weir_buffer_free(&input);
    return 0;
}

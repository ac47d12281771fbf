#include "rsocket/composite.h"
#include "rsocket/frame.h"
#include "rsocket/table.h"
#include "rsocket/window.h"

#include "support/test.h"

#define BYTES(literal) ((weir_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static weir_bytes without_prefix(const weir_buffer *frame)
{
    ck_assert_uint_eq(weir_load_number(frame->data, 3), frame->size - 3);
    return (weir_bytes){frame->data + 3, frame->size - 3};
}

TEST(a_frame_is_laid_out_as_the_protocol_says)
{
    static const char expected[] = "\0\0\x11"
                                   "\0\0\1\3"
                                   "\x19\0"
                                   "\0\0\0\5"
                                   "\0\0\2mmdd";
    weir_buffer out = {0};

    weir_frame_write(&out, &(weir_frame){0x103, WEIR_FRAME_REQUEST_STREAM, WEIR_FLAG_METADATA, 5,
                                         BYTES("mm"), BYTES("dd")});
    ck_assert_uint_eq(out.size, sizeof expected - 1);
    ck_assert_mem_eq(out.data, expected, out.size);
    weir_buffer_free(&out);
}

TEST(every_frame_makes_a_round_trip_and_is_refused_when_cut_short)
{
    const weir_frame frames[] = {
        {1, WEIR_FRAME_REQUEST_RESPONSE, WEIR_FLAG_METADATA, 0, BYTES("meta"), BYTES("data")},
        {3, WEIR_FRAME_REQUEST_FNF, 0, 0, {0}, BYTES("data")},
        {5, WEIR_FRAME_REQUEST_STREAM, WEIR_FLAG_METADATA, 7, BYTES("meta"), {0}},
        {7, WEIR_FRAME_REQUEST_CHANNEL, WEIR_FLAG_COMPLETE, WEIR_FRAME_UNBOUNDED, {0}, BYTES("d")},
        {9, WEIR_FRAME_REQUEST_N, 0, 256, {0}, {0}},
        {WEIR_FRAME_MAX_ID, WEIR_FRAME_CANCEL, 0, 0, {0}, {0}},
        {1, WEIR_FRAME_PAYLOAD, WEIR_FLAG_NEXT | WEIR_FLAG_METADATA, 0, BYTES("m"), BYTES("d")},
        {1, WEIR_FRAME_ERROR, 0, WEIR_WIRE_REJECTED, {0}, BYTES("no")},
    };

    for (const weir_frame *frame = frames; frame < frames + sizeof frames / sizeof *frame;
         frame++) {
        weir_buffer out = {0};
        weir_frame parsed;

        weir_frame_write(&out, frame);
        weir_bytes bytes = without_prefix(&out);
        ck_assert(weir_frame_parse(bytes, &parsed));
        ck_assert(parsed.stream_id == frame->stream_id && parsed.type == frame->type);
        ck_assert(parsed.flags == frame->flags && parsed.number == frame->number);
        ck_assert_uint_eq(parsed.metadata.size, frame->metadata.size);
        ck_assert_uint_eq(parsed.data.size, frame->data.size);
        for (size_t size = 0; size < bytes.size - frame->data.size; size++)
            ck_assert(!weir_frame_parse((weir_bytes){bytes.data, size}, &parsed));
        weir_buffer_free(&out);
    }
}

TEST(setup_makes_a_round_trip_and_is_refused_when_cut_short)
{
    weir_buffer out = {0};
    weir_frame frame;
    weir_frame_setup setup = {1, 20, 90, BYTES("a/b"), BYTES("c/d"), BYTES("meta")};

    weir_frame_write_setup(&out, &setup);
    ck_assert(weir_frame_parse(without_prefix(&out), &frame));
    ck_assert(weir_frame_parse_setup(&frame, &setup));
    ck_assert(setup.major_version == 1 && setup.keepalive_ms == 20 && setup.lifetime_ms == 90);
    ck_assert(weir_bytes_equal(setup.metadata_type, "a/b"));
    ck_assert(weir_bytes_equal(setup.data_type, "c/d"));
    ck_assert(weir_bytes_equal(setup.metadata, "meta"));
    while (frame.data.size-- > 0)
        ck_assert(!weir_frame_parse_setup(&frame, &setup));
    weir_buffer_free(&out);
}

TEST(metadata_makes_a_round_trip)
{
    weir_buffer out = {0};
    weir_composite parsed = {0};
    weir_bytes key;
    weir_bytes value;

    weir_composite_write_header(&out, BYTES("tenant"), BYTES("acme"));
    weir_composite_write(&out, &(weir_composite){.route = BYTES("shop.Orders.Get"),
                                                 .token = BYTES("secret"),
                                                 .traceparent = BYTES("00-ab"),
                                                 .timeout = WEIR_MS(30000),
                                                 .no_item = true});
    weir_composite_write_header(&out, BYTES("empty"), BYTES(""));

    ck_assert(weir_composite_parse((weir_bytes){out.data, out.size}, &parsed));
    ck_assert(weir_bytes_equal(parsed.route, "shop.Orders.Get"));
    ck_assert(weir_bytes_equal(parsed.token, "secret"));
    ck_assert(weir_bytes_equal(parsed.traceparent, "00-ab"));
    ck_assert(parsed.timeout == WEIR_MS(30000) && parsed.no_item && !parsed.draining);
    ck_assert(weir_composite_next_header(&parsed.headers, &key, &value));
    ck_assert(weir_bytes_equal(key, "tenant") && weir_bytes_equal(value, "acme"));
    ck_assert(weir_composite_next_header(&parsed.headers, &key, &value));
    ck_assert(weir_bytes_equal(key, "empty") && value.size == 0);
    ck_assert(!weir_composite_next_header(&parsed.headers, &key, &value));
    weir_buffer_free(&out);
}

TEST(unknown_entries_are_skipped_and_the_first_tag_is_the_route)
{
    weir_composite parsed = {0};

    ck_assert(weir_composite_parse(BYTES("\2x/y\0\0\2hi"
                                         "\x85\0\0\2{}"
                                         "\x1bmessage/x.rsocket.routing.v0\0\0\6\2go\2no"),
                                   &parsed));
    ck_assert(weir_bytes_equal(parsed.route, "go"));
}

TEST(an_entry_that_is_cut_short_is_refused)
{
    const weir_bytes whole = BYTES("\xfe\0\0\3\2go");

    for (size_t size = 1; size < whole.size; size++)
        ck_assert(!weir_composite_parse((weir_bytes){whole.data, size}, &(weir_composite){0}));
    ck_assert(!weir_composite_parse(BYTES("\xfe\0\0\3\3go"), &(weir_composite){0}));
}

TEST(the_longest_timeout_can_be_added_to_a_clock)
{
    weir_composite parsed = {0};

    ck_assert(weir_composite_parse(
        BYTES("\x15message/x.weir.timeout\0\0\x08\xff\xff\xff\xff\xff\xff\xff\xff"), &parsed));
    ck_assert(parsed.timeout > 0 && parsed.timeout < INT64_MAX / 2);
}

TEST(the_table_finds_each_of_many_streams)
{
    enum {
        COUNT = 20000
    };
    static weir_table_entry entries[COUNT];
    weir_stream_table table;
    size_t wrong = 0;

    weir_stream_table_init(&table, 7);
    for (uint32_t i = 0; i < COUNT; i++) {
        entries[i].id = 2 * i + 1;
        weir_stream_table_add(&table, &entries[i]);
    }
    for (uint32_t i = 0; i < COUNT; i += 3)
        weir_stream_table_remove(&table, &entries[i]);
    for (uint32_t i = 0; i < COUNT; i++)
        wrong += weir_stream_table_find(&table, 2 * i + 1) != (i % 3 ? &entries[i] : NULL);
    ck_assert_uint_eq(wrong, 0);
    weir_stream_table_destroy(&table);
}

/* The window after 30 rounds on a path that carries `bytes_per_ms`. */
static uint32_t settle(weir_window *window, size_t item_size, weir_time round_trip,
                       int64_t bytes_per_ms)
{
    for (int round = 0; round < 30; round++) {
        uint32_t items = window->size;
        weir_time sending = WEIR_MS(1) * (int64_t)(items * item_size) / bytes_per_ms;
        weir_time now = window->since + (sending > round_trip ? sending : round_trip);

        for (uint32_t i = 0; i < items; i++)
            weir_window_count(window, item_size, now, round_trip);
    }
    return window->size;
}

TEST(the_window_covers_a_long_path_and_shrinks_for_a_short_one)
{
    weir_window window = weir_window_start(0);

    ck_assert_uint_ge(settle(&window, 1000, WEIR_MS(20), 200000), 20 * 200);
    ck_assert_uint_le(settle(&window, 1000, WEIR_MS(1) / 20, 200000), 1024);
}

TEST(the_window_shrinks_as_items_grow_but_never_below_eight)
{
    weir_window window = weir_window_start(0);

    ck_assert_uint_ge(settle(&window, 50, WEIR_MS(1) / 20, 500000), 1024);
    ck_assert_uint_le(settle(&window, 1 << 20, WEIR_MS(20), 5000000), 16);
    ck_assert_uint_eq(settle(&window, 30 << 20, WEIR_MS(20), 5000000), 8);
}

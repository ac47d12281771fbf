#include "rsocket_end.h"

#include "support/test.h"

static const weir_rsocket_limits defaults;
static struct end client;
static struct end server;
static weir_rsocket_stream *asking;
static weir_rsocket_stream *const answering = &server.streams[0].stream;

static void open_stream(weir_frame_type type, uint32_t credit, weir_rsocket_limits limits)
{
    ends_connect(&client, &server, limits);
    asking = end_request(&client, type, credit, 1);
    end_pass(&client, &server);
    ck_assert_str_eq(end_events(&server), "request(r,1)");
}

static void disconnect(void)
{
    end_destroy(&client);
    end_destroy(&server);
}

static void expect_no_streams_and_disconnect(void)
{
    ends_settle(&client, &server);
    ck_assert_uint_eq(client.connection.streams.count + server.connection.streams.count, 0);
    disconnect();
}

static void feed_payload(struct end *end, uint32_t id, uint32_t flags, size_t size)
{
    end_feed_frame(end, (weir_frame){id, WEIR_FRAME_PAYLOAD, flags, 0, {0}, pattern(size)});
}

static void feed_request(uint32_t id, uint32_t flags, size_t size)
{
    end_feed_frame(&server,
                   (weir_frame){id, WEIR_FRAME_REQUEST_RESPONSE, flags, 0, {0}, pattern(size)});
}

TEST(a_response_is_one_frame_that_ends_the_stream)
{
    open_stream(WEIR_FRAME_REQUEST_RESPONSE, 0, defaults);
    end_send(&server, answering, 4, false);
    ck_assert_str_eq(end_frames(&server), "PAYLOAD#1[NC]");
    feed_payload(&client, 1, WEIR_FLAG_NEXT, 4); /* as some peers send it */
    ck_assert_str_eq(end_events(&client), "last(4)");
    expect_no_streams_and_disconnect();
}

TEST(fire_and_forget_leaves_nothing_open)
{
    open_stream(WEIR_FRAME_REQUEST_FNF, 0, defaults);
    expect_no_streams_and_disconnect();
}

TEST(an_empty_message_is_an_item)
{
    open_stream(WEIR_FRAME_REQUEST_STREAM, 2, defaults);
    end_send(&server, answering, 0, false);
    weir_rsocket_complete(&server.connection, answering);
    end_pass(&server, &client);
    ck_assert_str_eq(end_events(&client), "item(0) complete");
    expect_no_streams_and_disconnect();
}

TEST(credit_adds_up_past_what_a_frame_holds_and_never_wraps)
{
    const weir_frame unbounded = {1, WEIR_FRAME_REQUEST_N, 0, WEIR_FRAME_UNBOUNDED, {0}, {0}};

    open_stream(WEIR_FRAME_REQUEST_STREAM, 5, defaults);
    for (int i = 0; i < 3; i++)
        weir_rsocket_grant(&client.connection, asking, WEIR_FRAME_UNBOUNDED - 1);
    end_pass(&client, &server);
    ck_assert_uint_eq(answering->send_credit, 5 + 3 * (uint64_t)(WEIR_FRAME_UNBOUNDED - 1));

    end_feed_frame(&server, unbounded);
    end_feed_frame(&server, unbounded);
    end_feed_frame(&server, (weir_frame){1, WEIR_FRAME_REQUEST_N, 0, 9, {0}, {0}});
    ck_assert_uint_eq(answering->send_credit, UINT64_MAX);
    disconnect();
}

TEST(an_item_beyond_credit_fails_its_stream_alone)
{
    open_stream(WEIR_FRAME_REQUEST_STREAM, 1, defaults);
    for (int i = 0; i < 3; i++)
        feed_payload(&client, 1, WEIR_FLAG_NEXT, 1);
    ck_assert_str_eq(end_events(&client), "item(1) error(30d)");
    ck_assert_str_eq(end_frames(&client), "ERROR#1(30d) CANCEL#1[]");
    ck_assert_int_eq(client.connection.state, WEIR_RSOCKET_OPEN);
    disconnect();
}

TEST(a_responders_cancel_ends_only_the_requests)
{
    open_stream(WEIR_FRAME_REQUEST_CHANNEL, 2, defaults);
    weir_rsocket_cancel(&server.connection, answering);
    end_send(&server, answering, 3, true);
    end_pass(&server, &client);
    ck_assert_str_eq(end_events(&client), "cancel last(3)");
    expect_no_streams_and_disconnect();
}

TEST(a_requesters_cancel_ends_both_directions)
{
    open_stream(WEIR_FRAME_REQUEST_CHANNEL, 2, defaults);
    weir_rsocket_cancel(&client.connection, asking);
    expect_no_streams_and_disconnect();
}

TEST(requests_go_on_after_the_replies_complete)
{
    open_stream(WEIR_FRAME_REQUEST_CHANNEL, 1, defaults);
    weir_rsocket_complete(&server.connection, answering);
    weir_rsocket_grant(&server.connection, answering, 1);
    end_pass(&server, &client);
    ck_assert_str_eq(end_events(&client), "complete credit");

    end_send(&client, asking, 2, true);
    end_pass(&client, &server);
    ck_assert_str_eq(end_events(&server), "last(2)");
    expect_no_streams_and_disconnect();
}

TEST(ids_wrap_past_those_in_use)
{
    open_stream(WEIR_FRAME_REQUEST_STREAM, 1, defaults);
    client.connection.last_stream_id = WEIR_FRAME_MAX_ID - 2;
    end_request(&client, WEIR_FRAME_REQUEST_RESPONSE, 0, 0);
    end_request(&client, WEIR_FRAME_REQUEST_RESPONSE, 0, 0);
    ck_assert_str_eq(end_frames(&client), "RESPONSE#2147483647[] RESPONSE#3[]");
    disconnect();
}

TEST(a_stream_over_the_limit_is_rejected)
{
    open_stream(WEIR_FRAME_REQUEST_STREAM, 1, (weir_rsocket_limits){.streams = 1});
    feed_request(3, 0, 0);
    ck_assert_str_eq(end_frames(&server), "ERROR#3(202)");
    disconnect();
}

TEST(messages_around_the_size_of_a_fragment_arrive_whole)
{
    for (size_t size = (2 << 20) - 26; size < (2 << 20) - 8; size++) {
        ends_connect(&client, &server, defaults);
        end_request(&client, WEIR_FRAME_REQUEST_RESPONSE, 0, size);
        end_pass(&client, &server);
        ck_assert(end_got_pattern(&server, size));
        end_send(&server, answering, size, true);
        end_pass(&server, &client);
        ck_assert(end_got_pattern(&client, size));
        expect_no_streams_and_disconnect();
    }
}

TEST(a_fragmented_item_costs_one_credit_and_only_its_last_fragment_completes)
{
    open_stream(WEIR_FRAME_REQUEST_STREAM, 1, defaults);
    end_send(&server, answering, 5 << 19, true);
    ck_assert_str_eq(end_frames(&server), "PAYLOAD#1[NF] PAYLOAD#1[NF] PAYLOAD#1[NC]");

    feed_payload(&client, 1, WEIR_FLAG_FOLLOWS, 2); /* some peers leave NEXT out */
    feed_payload(&client, 1, WEIR_FLAG_FOLLOWS | WEIR_FLAG_NEXT, 2);
    feed_payload(&client, 1, WEIR_FLAG_COMPLETE, 1);
    ck_assert_str_eq(end_events(&client), "last(5)");
    expect_no_streams_and_disconnect();
}

TEST(a_payload_that_completes_is_the_last_though_it_says_that_more_follows)
{
    open_stream(WEIR_FRAME_REQUEST_STREAM, 1, defaults);
    end_send(&server, answering, 1, true);
    feed_payload(&client, 1, WEIR_FLAG_NEXT | WEIR_FLAG_FOLLOWS, 2);
    feed_payload(&client, 1, WEIR_FLAG_NEXT | WEIR_FLAG_FOLLOWS | WEIR_FLAG_COMPLETE, 1);
    ck_assert_str_eq(end_events(&client), "last(3)");
    expect_no_streams_and_disconnect();
}

TEST(another_peer_gets_fragments_only_past_the_largest_frame)
{
    end_init_foreign_server(&server, defaults);
    feed_request(1, 0, 0);
    feed_request(3, 0, 0);
    end_send(&server, &server.streams[0].stream, WEIR_FRAME_MAX_SIZE - 6, true);
    end_send(&server, &server.streams[1].stream, WEIR_FRAME_MAX_SIZE - 5, true);

    const char *frames = end_frames(&server);
    assert_contains(frames, "PAYLOAD#1[NC] PAYLOAD#3[NF] PAYLOAD#3[NF]");
    ck_assert_str_eq(strstr(frames, "PAYLOAD#3[NC]"), "PAYLOAD#3[NC]");
    end_destroy(&server);
}

TEST(a_route_may_be_split_between_fragments)
{
    const uint8_t *route = (const uint8_t *)"\xfe\0\0\3\2go";

    end_init_foreign_server(&server, defaults);
    end_feed_frame(&server, (weir_frame){1,
                                         WEIR_FRAME_REQUEST_CHANNEL,
                                         WEIR_FLAG_METADATA | WEIR_FLAG_FOLLOWS,
                                         4,
                                         {route, 5},
                                         {0}});
    end_feed_frame(&server, (weir_frame){1,
                                         WEIR_FRAME_PAYLOAD,
                                         WEIR_FLAG_METADATA | WEIR_FLAG_NEXT | WEIR_FLAG_COMPLETE,
                                         0,
                                         {route + 5, 2},
                                         pattern(3)});
    ck_assert_str_eq(end_events(&server), "request(go,3)");
    ck_assert(answering->send_credit == 4 && !answering->receiving);
    end_destroy(&server);
}

TEST(a_sender_refuses_a_message_over_the_limit_and_sends_nothing)
{
    open_stream(WEIR_FRAME_REQUEST_STREAM, 1, (weir_rsocket_limits){.message_size = 100});
    ck_assert_ptr_null(end_request(&client, WEIR_FRAME_REQUEST_RESPONSE, 0, 101));
    ck_assert_str_eq(end_frames(&client), "");
    ck_assert(!end_send(&server, answering, 101, false));
    ck_assert(end_send(&server, answering, 100, false));
    ck_assert_str_eq(end_frames(&server), "PAYLOAD#1[N]");
    disconnect();
}

TEST(a_receiver_fails_only_the_call_whose_message_is_over_the_limit)
{
    end_init_foreign_server(&server, (weir_rsocket_limits){.message_size = 100});
    feed_request(1, 0, 101);
    feed_request(3, WEIR_FLAG_FOLLOWS, 60);
    feed_payload(&server, 3, WEIR_FLAG_FOLLOWS, 60);
    feed_payload(&server, 3, WEIR_FLAG_NEXT, 60);
    feed_request(5, 0, 100);
    ck_assert_str_eq(end_frames(&server), "ERROR#1(308) ERROR#3(308)");
    ck_assert_str_eq(end_events(&server), "request(,100)");
    end_destroy(&server);
}

TEST(a_frame_far_over_the_limit_is_skipped_without_being_held)
{
    end_init_foreign_server(&server, (weir_rsocket_limits){.message_size = 100});
    end_feed(&server, "\x10\0\6\0\0\0\1\x10\0", 9);
    ck_assert_str_eq(end_frames(&server), "ERROR#1(308)");
    for (int i = 0; i < 16; i++) {
        end_feed(&server, pattern(1 << 16).data, 1 << 16);
        ck_assert_uint_eq(server.input.size, 0);
    }
    feed_request(3, 0, 5);
    ck_assert_str_eq(end_events(&server), "request(,5)");
    end_destroy(&server);
}

TEST(unfinished_messages_are_bounded_and_then_given_up)
{
    end_init_foreign_server(&server, (weir_rsocket_limits){.message_size = 1 << 20});
    for (uint32_t id = 1; id <= 5; id += 2)
        feed_request(id, WEIR_FLAG_FOLLOWS, 900000);
    ck_assert_str_eq(end_frames(&server), "ERROR#5(202)");

    end_advance(&server, WEIR_MS(10000));
    feed_payload(&server, 3, WEIR_FLAG_FOLLOWS, 1);
    end_frames(&server);
    end_advance(&server, WEIR_MS(5000));
    ck_assert_str_eq(end_frames(&server), "KEEPALIVE ERROR#1(304)");

    end_feed_frame(&server, (weir_frame){.stream_id = 3, .type = WEIR_FRAME_CANCEL});
    ck_assert_uint_eq(server.connection.assembled_size + server.connection.streams.count, 0);
    ck_assert_str_eq(end_events(&server), "");
    end_destroy(&server);
}

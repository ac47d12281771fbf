#include "rsocket_end.h"

#include "support/test.h"

static const weir_rsocket_limits defaults;
static struct end client;
static struct end server;

static void disconnect(void)
{
    end_destroy(&client);
    end_destroy(&server);
}

TEST(a_client_is_ready_at_the_echo_and_knows_a_weir_server_by_then)
{
    end_init_client(&client, defaults);
    end_init_server(&server, defaults);
    end_pass(&client, &server);
    ck_assert_str_eq(end_events(&client), "");

    client.now = WEIR_MS(20);
    end_pass(&server, &client);
    ck_assert_str_eq(end_events(&client), "ready");
    ck_assert(client.connection.peer_is_weir && server.connection.peer_is_weir);
    ck_assert_int_eq(client.connection.round_trip, WEIR_MS(20));
    disconnect();
}

/* Times the client's next probe, whose echo comes after `delay` and an item of `size` bytes. */
static weir_time round_trip_after(weir_time delay, size_t size)
{
    end_advance(&client, weir_rsocket_deadline(&client.connection) - client.now);
    client.now += delay;
    end_send(&server, &server.streams[0].stream, size, false);
    end_pass(&server, &client);
    ends_settle(&client, &server);
    return client.connection.round_trip;
}

TEST(an_echo_that_waited_behind_data_does_not_lengthen_the_round_trip)
{
    ends_connect(&client, &server, defaults);
    end_request(&client, WEIR_FRAME_REQUEST_STREAM, 9, 0);
    end_pass(&client, &server);
    ck_assert_int_eq(round_trip_after(WEIR_MS(4), 1), WEIR_MS(4));
    ck_assert_int_eq(round_trip_after(WEIR_MS(50), 100000), WEIR_MS(4));
    ck_assert_int_eq(round_trip_after(WEIR_MS(50), 1), WEIR_MS(5));
    ck_assert_int_eq(round_trip_after(WEIR_MS(2), 100000), WEIR_MS(2));
    disconnect();
}

TEST(only_a_weir_client_hears_of_a_drain)
{
    ends_connect(&client, &server, defaults);
    weir_rsocket_announce_drain(&server.connection);
    end_pass(&server, &client);
    ck_assert_str_eq(end_events(&client), "draining");
    disconnect();

    end_init_foreign_server(&server, defaults);
    weir_rsocket_announce_drain(&server.connection);
    ck_assert_str_eq(end_frames(&server), "");
    end_destroy(&server);
}

static void expect_refusal(weir_frame_setup setup, uint8_t flags, const char *frames,
                           const char *reason)
{
    weir_buffer bytes = {0};

    weir_frame_write_setup(&bytes, &setup);
    bytes.data[8] |= flags;
    end_init_server(&server, defaults);
    end_feed(&server, bytes.data, bytes.size);
    ck_assert_str_eq(end_frames(&server), frames);
    ck_assert_ptr_nonnull(strstr(server.reason, reason));
    end_destroy(&server);
    weir_buffer_free(&bytes);
}

TEST(a_setup_that_cannot_be_served_is_refused_with_the_reason)
{
    weir_bytes composite = weir_bytes_of(WEIR_MIME_COMPOSITE);
    weir_bytes text = weir_bytes_of("text/plain");
    weir_bytes other = weir_bytes_of("a/b");

    expect_refusal((weir_frame_setup){2, 1, 1, composite, text, {0}}, 0, "ERROR#0(2)", "version");
    expect_refusal((weir_frame_setup){1, 1, 1, other, text, {0}}, 0, "ERROR#0(2)", "metadata type");
    expect_refusal((weir_frame_setup){1, 1, 1, composite, other, {0}}, 0, "ERROR#0(2)",
                   "only text");
    expect_refusal((weir_frame_setup){1, 1, 1, composite, text, other}, 0, "ERROR#0(1)",
                   "malformed");
    expect_refusal((weir_frame_setup){1, 1, 1, composite, text, {0}}, WEIR_FLAG_LEASE, "ERROR#0(2)",
                   "leases");
}

TEST(resumption_is_refused)
{
    end_init_server(&server, defaults);
    end_feed_frame(&server, (weir_frame){.type = WEIR_FRAME_RESUME, .data = pattern(30)});
    ck_assert_str_eq(end_frames(&server), "ERROR#0(4)");
    end_destroy(&server);

    static const char setup[] = "\0\0\x16\0\0\0\0\x04\x80" /* with the flag for resumption */
                                "\0\1\0\0\0\0\0\1\0\0\0\1" /* version, and two times */
                                "\0\0\0\0";                /* no token, and no types */
    end_init_server(&server, defaults);
    end_feed(&server, setup, sizeof setup - 1);
    ck_assert_str_eq(end_frames(&server), "ERROR#0(3)");
    end_destroy(&server);
}

TEST(another_protocol_is_refused_from_its_first_bytes)
{
    end_init_server(&server, defaults);
    end_feed(&server, "GET / HTTP/1.1\r\n", 16);
    ck_assert_str_eq(end_events(&server), "closed(1)");
    end_destroy(&server);
}

TEST(trickling_does_not_extend_the_time_to_set_up)
{
    end_init_server(&server, defaults);
    end_advance(&server, WEIR_MS(9999));
    end_feed(&server, "\0", 1);
    ck_assert_str_eq(end_events(&server), "");
    end_advance(&server, WEIR_MS(1));
    ck_assert_str_eq(end_events(&server), "closed(101)");
    end_destroy(&server);
}

TEST(an_idle_connection_lives_and_a_silent_peer_is_given_up)
{
    ends_connect(&client, &server, defaults);
    end_request(&client, WEIR_FRAME_REQUEST_STREAM, 1, 0);
    for (int second = 0; second < 60; second++) {
        end_advance(&client, WEIR_MS(1000));
        end_advance(&server, WEIR_MS(1000));
        ends_settle(&client, &server);
    }
    end_advance(&client, WEIR_MS(14999));
    ck_assert_str_eq(end_events(&client), "");
    end_advance(&client, WEIR_MS(1));
    ck_assert_str_eq(end_events(&client), "closed(101) error(101)");
    disconnect();
}

TEST(a_paused_connection_consumes_nothing_and_keeps_probing)
{
    ends_connect(&client, &server, defaults);
    end_request(&client, WEIR_FRAME_REQUEST_FNF, 0, 2);
    weir_rsocket_pause(&server.connection);
    end_pass(&client, &server);
    end_advance(&server, WEIR_MS(20000));
    ck_assert_str_eq(end_events(&server), "");
    ck_assert_str_eq(end_frames(&server), "KEEPALIVE KEEPALIVE KEEPALIVE KEEPALIVE");

    weir_rsocket_resume(&server.connection, server.now);
    end_feed(&server, NULL, 0);
    end_advance(&server, WEIR_MS(14000));
    ck_assert_str_eq(end_events(&server), "request(r,2)");
    disconnect();
}

TEST(a_keepalive_overtakes_queued_data)
{
    ends_connect(&client, &server, defaults);
    end_request(&client, WEIR_FRAME_REQUEST_RESPONSE, 0, 3 << 19);
    end_advance(&client, WEIR_MS(5000));
    ck_assert_str_eq(end_frames(&client), "KEEPALIVE RESPONSE#1[F] PAYLOAD#1[N]");
    disconnect();
}

TEST(echoes_that_are_never_read_take_bounded_memory)
{
    end_init_foreign_server(&server, defaults);
    for (int i = 0; i < 1000; i++)
        end_feed_frame(&server, (weir_frame){.type = WEIR_FRAME_KEEPALIVE,
                                             .flags = WEIR_FLAG_RESPOND,
                                             .data = pattern(1000)});
    ck_assert_uint_le(weir_rsocket_output_size(&server.connection), 65536 + 3);
    end_destroy(&server);
}

TEST(a_client_that_never_reads_its_refusals_is_not_read_and_then_given_up)
{
    end_init_foreign_server(&server,
                            (weir_rsocket_limits){.output_pause = 100, .output_size = 999});
    for (uint32_t id = 1; id < 1000; id += 2)
        end_feed_frame(&server, (weir_frame){id,
                                             WEIR_FRAME_REQUEST_RESPONSE,
                                             WEIR_FLAG_METADATA,
                                             0,
                                             weir_bytes_of("malformed"),
                                             {0}});
    ck_assert_uint_lt(weir_rsocket_output_size(&server.connection), 1100);
    ck_assert(!weir_rsocket_wants_input(&server.connection));

    end_frames(&server);
    ck_assert(weir_rsocket_wants_input(&server.connection));
    end_feed(&server, NULL, 0);
    end_advance(&server, WEIR_MS(15000));
    ck_assert_str_eq(server.reason, "the peer does not read the replies to its calls");
    end_destroy(&server);
}

TEST(closing_ends_each_open_stream_with_one_error)
{
    ends_connect(&client, &server, defaults);
    end_request(&client, WEIR_FRAME_REQUEST_RESPONSE, 0, 0);
    end_request(&client, WEIR_FRAME_REQUEST_CHANNEL, 1, 0);
    end_pass(&client, &server);
    end_events(&server);

    weir_rsocket_close(&server.connection, WEIR_WIRE_CONNECTION_CLOSE, "going away");
    end_pass(&server, &client);
    ck_assert_str_eq(end_events(&server), "closed(102) error(102) error(102)");
    ck_assert_str_eq(end_events(&client), "closed(102) error(102) error(102)");
    ck_assert_str_eq(client.reason, "going away");
    disconnect();
}

TEST(ends_whose_last_words_cross_need_not_wait_for_each_other)
{
    ends_connect(&client, &server, defaults);
    weir_rsocket_close(&server.connection, WEIR_WIRE_CONNECTION_CLOSE, "going away");
    end_request(&client, WEIR_FRAME_REQUEST_RESPONSE, 0, 100);
    end_pass(&client, &server);
    ck_assert(server.connection.has_last_word);

    weir_rsocket_close(&client.connection, WEIR_WIRE_CONNECTION_CLOSE, "so am I");
    ends_settle(&client, &server);
    ck_assert(!server.connection.has_last_word && !client.connection.has_last_word);
    ck_assert_str_eq(end_events(&server), "closed(102)");
    disconnect();
}

TEST(stray_frames_are_ignored_and_an_unknown_type_is_not)
{
    end_init_foreign_server(&server, defaults);
    end_feed_frame(&server, (weir_frame){.type = WEIR_FRAME_LEASE, .data = pattern(8)});
    end_feed_frame(&server, (weir_frame){.stream_id = 9, .type = WEIR_FRAME_CANCEL});
    end_feed_frame(&server, (weir_frame){9, WEIR_FRAME_PAYLOAD, WEIR_FLAG_NEXT, 0, {0}, {0}});
    end_feed_frame(&server, (weir_frame){.type = WEIR_FRAME_EXTENSION, .flags = WEIR_FLAG_IGNORE});
    end_feed_frame(&server, (weir_frame){0, WEIR_FRAME_ERROR, 0, WEIR_WIRE_REJECTED_SETUP});
    ck_assert_str_eq(end_frames(&server), "");

    end_feed_frame(&server, (weir_frame){.type = WEIR_FRAME_EXTENSION});
    ck_assert_str_eq(end_frames(&server), "ERROR#0(101)");
    end_destroy(&server);
}

TEST(a_conversation_survives_arriving_a_byte_at_a_time)
{
    weir_buffer bytes = {0};

    ends_connect(&client, &server, defaults);
    end_request(&client, WEIR_FRAME_REQUEST_FNF, 0, 100);
    weir_rsocket_cancel(&client.connection, end_request(&client, WEIR_FRAME_REQUEST_STREAM, 2, 7));
    end_take_output(&client, &bytes);
    for (size_t i = 0; i < bytes.size; i++)
        end_feed(&server, bytes.data + i, 1);
    ck_assert_str_eq(end_events(&server), "request(r,100) request(r,7) cancel");
    weir_buffer_free(&bytes);
    disconnect();
}

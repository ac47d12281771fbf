/* Peers that are not Weir, and peers that misbehave. Another client is served throughout. */
#include "raw_peer.h"

enum {
    PATIENT = 90000, /* a lifetime, in ms */
    KIB = 1024,
    MIB = 1024 * 1024,
    IN_TRANSIT = 16 * MIB /* more than sockets or rings hold */
};

static struct trial trial;
static struct raw_peer peer;

static void begin(int link, uint32_t lifetime_ms)
{
    use_real_clock();
    trial_start(&trial, link, (weir_limits){0});
    raw_peer_connect(&peer, trial.url, lifetime_ms);
}

static void finish(void)
{
    trial_round_trip(&trial);
    raw_peer_vanish(&peer);
    wait_until(trial.open == 0);
    trial_stop(&trial);
}

static void request_stream(const char *method, const Trial__Count *count, uint32_t credit)
{
    raw_peer_request(&peer, (weir_frame){1, WEIR_FRAME_REQUEST_STREAM, 0, credit}, method,
                     weir_message(count));
}

static void request_echo(uint32_t id, uint32_t flags, size_t size)
{
    raw_peer_request(&peer, (weir_frame){id, WEIR_FRAME_REQUEST_RESPONSE, flags}, "Echo",
                     weir_message(&TRIAL_ITEM(.id = id, .payload = trial_payload(size))));
}

static void expect_echo(uint32_t id)
{
    request_echo(id, 0, 0);
    ck_assert_uint_eq(raw_item_id(raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, id)), id);
}

static void send_item(uint32_t id, uint32_t flags)
{
    raw_peer_send(&peer, (weir_frame){id, WEIR_FRAME_PAYLOAD, WEIR_FLAG_NEXT | flags});
}

/* Returns once `*count` has passed `least` and then stopped growing. */
static void await_standstill(const uint64_t *count, uint64_t least)
{
    uint64_t before = 0;

    wait_until(*count > least);
    do {
        before = *count;
        run_for(WEIR_MS(100));
    } while (*count != before);
}

/* ---- Clients ---- */

TEST(a_stream_flows_on_when_grants_add_up_past_the_largest)
{
    begin(TRIAL_IPC, PATIENT);
    request_stream("Download", &TRIAL_COUNT(.n = 2000), WEIR_FRAME_UNBOUNDED - 1);
    raw_peer_send(&peer, (weir_frame){1, WEIR_FRAME_REQUEST_N, 0, 7});
    for (int i = 0; i < 2; i++)
        raw_peer_send(&peer, (weir_frame){1, WEIR_FRAME_REQUEST_N, 0, WEIR_FRAME_UNBOUNDED});
    for (uint64_t id = 0; id < 2000; id++)
        ck_assert_uint_eq(raw_item_id(raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, 1)), id);
    ck_assert_uint_eq(raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, 1).flags, WEIR_FLAG_COMPLETE);
    finish();
}

TEST_EACH(a_source_pauses_for_a_peer_with_endless_credit_that_does_not_read, TRIAL_LINKS)
{
    begin(round, PATIENT);
    weir_link_pause(peer.link);
    request_stream("Download", &TRIAL_COUNT(.n = 320, .payload_bytes = 64 * KIB),
                   WEIR_FRAME_UNBOUNDED);
    await_standstill(&trial.produced, 2 * MIB / (65 * KIB));
    ck_assert_uint_le(trial.produced * 64 * KIB, 2 * MIB + IN_TRANSIT);
    trial_round_trip(&trial);

    weir_link_resume(peer.link);
    for (uint64_t id = 0; id < 320; id++)
        ck_assert_uint_eq(raw_item_id(raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, 1)), id);
    finish();
}

TEST(a_source_whose_items_jump_in_size_overshoots_by_one)
{
    begin(TRIAL_IPC, PATIENT);
    weir_link_pause(peer.link);
    request_stream("Download",
                   &TRIAL_COUNT(.n = 9999, .payload_bytes = 8 * MIB, .small_until = 999),
                   WEIR_FRAME_UNBOUNDED);
    await_standstill(&trial.produced, 999);
    ck_assert_uint_eq(trial.produced, 1000);
    finish();
}

TEST(a_keepalive_passes_data_that_fills_the_link)
{
    begin(TRIAL_IPC, PATIENT);
    weir_link_pause(peer.link);
    request_stream("Download", &TRIAL_COUNT(.n = 200, .payload_bytes = 64 * KIB),
                   WEIR_FRAME_UNBOUNDED);
    await_standstill(&trial.produced, 2 * MIB / (65 * KIB));
    uint64_t queued = trial.produced;

    raw_peer_keepalive(&peer, WEIR_FLAG_RESPOND);
    for (int i = 0; i < 20; i++)
        trial_round_trip(&trial);
    weir_link_resume(peer.link);

    uint64_t ahead = 0;
    while (raw_peer_next(&peer).type != WEIR_FRAME_KEEPALIVE)
        ahead++;
    ck_assert_uint_lt(ahead, queued);
    finish();
}

enum {
    SMALL = 5000,
    LARGE = 56
};

static struct trial source;

/* The relay has granted much credit for small items, when they grow and their reader stalls. */
static void flood_relay(void)
{
    weir_link_pause(peer.link);
    request_stream("Relay",
                   &TRIAL_COUNT(.n = SMALL + LARGE, .payload_bytes = MIB, .small_until = SMALL),
                   WEIR_FRAME_UNBOUNDED);
    await_standstill(&source.produced, SMALL);
}

TEST(a_relay_whose_items_jump_in_size_is_bounded_serves_others_and_loses_nothing)
{
    begin(TRIAL_IPC, PATIENT);
    trial_start(&source, TRIAL_IPC, (weir_limits){0});
    trial.upstream = source.client;
    flood_relay();
    ck_assert_uint_gt((source.produced - SMALL) * MIB, 32 * MIB);
    ck_assert_uint_le((source.produced - SMALL) * MIB, 32 * MIB + IN_TRANSIT);
    trial_expect_items(trial_watch(trial_trial_relay(trial.client, &TRIAL_COUNT(.n = 9)), 9), 9, 0);

    weir_link_resume(peer.link);
    for (uint64_t id = 0; id < SMALL + LARGE; id++)
        ck_assert_uint_eq(raw_item_id(raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, 1)), id);
    trial_stop(&source);
    finish();
}

static void send_keepalive(void *context, weir_value tick)
{
    raw_peer_keepalive(&peer, 0);
}

TEST(a_stalled_reader_that_holds_up_another_relayed_stream_is_given_up)
{
    use_real_clock();
    trial_start(&trial, TRIAL_IPC, (weir_limits){0});
    trial_start(&source, TRIAL_IPC, (weir_limits){0});
    trial.upstream = source.client;
    weir_probe *bystander = trial_watch(trial_trial_relay(trial.client, &TRIAL_COUNT(.n = 9)), 1);
    ck_assert(weir_probe_await(bystander, 1));

    raw_peer_connect(&peer, trial.url, 1000);
    weir_flux_subscribe(weir_flux_interval(WEIR_MS(20)), source.scope,
                        &(weir_subscriber){.next = send_keepalive});
    flood_relay();
    weir_probe_request(bystander, 8);
    trial_expect_items(bystander, 9, 0);
    trial_stop(&source);
    finish();
}

TEST(a_client_that_calls_and_never_reads_is_no_longer_read)
{
    begin(TRIAL_IPC, PATIENT);
    weir_link_pause(peer.link);
    for (uint32_t id = 1; id < 2 * 60; id += 2)
        request_echo(id, 0, MIB);
    wait_until(weir_link_unsent(peer.link) < 30 * MIB);
    run_for(WEIR_MS(200));
    ck_assert_uint_gt(weir_link_unsent(peer.link), 60 * MIB - 32 * MIB - IN_TRANSIT);
    trial_round_trip(&trial);

    weir_link_resume(peer.link);
    for (uint32_t id = 1; id < 2 * 60; id += 2)
        ck_assert_uint_eq(raw_item_id(raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, id)), id);
    finish();
}

static weir_probe *listener;

static weir_flux *ask_for_three(weir_call *call, weir_flux *requests)
{
    listener = weir_probe_subscribe_in(weir_call_scope(call), requests, 3);
    return weir_flux_never();
}

TEST(a_handler_that_asks_for_three_gets_three_and_a_fourth_fails_the_stream)
{
    begin(TRIAL_IPC, PATIENT);
    trial.improvise = ask_for_three;
    raw_peer_request(&peer, (weir_frame){1, WEIR_FRAME_REQUEST_CHANNEL, 0, 1}, "Improvise",
                     weir_message(&TRIAL_ITEM()));
    ck_assert_uint_eq(raw_peer_expect(&peer, WEIR_FRAME_REQUEST_N, 1).number, 2);
    for (int i = 0; i < 100; i++)
        send_item(1, 0);
    raw_peer_expect(&peer, WEIR_FRAME_ERROR, 1);
    ck_assert_uint_eq(weir_probe_items(listener).count, 3);
    trial_expect_error(listener, WEIR_INTERNAL, "beyond the credit");
    expect_echo(3);
    finish();
}

TEST(messages_that_are_never_finished_are_refused_at_the_limit)
{
    use_real_clock();
    trial_start(&trial, TRIAL_IPC, (weir_limits){.message_bytes = 2 * MIB});
    raw_peer_connect(&peer, trial.url, PATIENT);
    for (uint32_t id = 1; id <= 9; id += 2)
        request_echo(id, WEIR_FLAG_FOLLOWS, MIB);
    ck_assert_uint_eq(raw_peer_expect(&peer, WEIR_FRAME_ERROR, 9).number, WEIR_WIRE_REJECTED);
    expect_echo(11);
    finish();
}

TEST(the_fullest_connection_is_closed_when_all_together_hold_too_much)
{
    use_real_clock();
    trial_start(&trial, TRIAL_IPC, (weir_limits){.buffered_bytes = 4 * MIB});
    trial_round_trip(&trial);
    raw_peer_connect(&peer, trial.url, PATIENT);
    request_echo(1, WEIR_FLAG_FOLLOWS, 9 * MIB);
    wait_until(peer.closed);
    finish();
}

TEST_EACH(a_client_that_sends_a_byte_at_a_time_is_served, TRIAL_LINKS)
{
    weir_buffer bytes = {0};

    use_real_clock();
    trial_start(&trial, round, (weir_limits){0});
    raw_peer_dial(&peer, trial.url);
    raw_setup(&bytes, PATIENT);
    raw_request(&bytes, (weir_frame){1, WEIR_FRAME_REQUEST_RESPONSE}, "Echo",
                weir_message(&TRIAL_ITEM(.id = 300)));
    for (size_t i = 0; i < bytes.size; i++) {
        weir_buffer byte = {0};

        weir_buffer_append(&byte, bytes.data + i, 1);
        raw_peer_write(&peer, &byte);
        trial_round_trip(&trial);
    }
    ck_assert_uint_eq(raw_item_id(raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, 1)), 300);
    weir_buffer_free(&bytes);
    finish();
}

TEST_EACH(a_client_that_vanishes_has_its_producers_cancelled, TRIAL_LINKS)
{
    begin(round, PATIENT);
    trial.improvise = ask_for_three;
    weir_link_pause(peer.link);
    request_stream("Download", &TRIAL_COUNT(.n = INT64_MAX, .payload_bytes = KIB),
                   WEIR_FRAME_UNBOUNDED);
    raw_peer_request(&peer, (weir_frame){3, WEIR_FRAME_REQUEST_CHANNEL, 0, 1}, "Improvise",
                     weir_message(&TRIAL_ITEM()));
    wait_until(trial.open == 2);
    finish();
    trial_expect_error(listener, WEIR_UNAVAILABLE, "");
}

TEST(a_client_that_goes_silent_is_given_up)
{
    begin(TRIAL_TCP, 500);
    request_stream("Download", &TRIAL_COUNT(.n = 9), 1);
    raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, 1);
    ck_assert(weir_bytes_equal(raw_peer_expect(&peer, WEIR_FRAME_ERROR, 0).data,
                               "the peer has gone silent"));
    wait_until(trial.open == 0);
    finish();
}

TEST(a_client_that_never_sets_up_is_closed)
{
    use_real_clock();
    trial_start(&trial, TRIAL_IPC, (weir_limits){.greeting = WEIR_MS(300)});
    raw_peer_dial(&peer, trial.url);
    ck_assert(weir_bytes_equal(raw_peer_expect(&peer, WEIR_FRAME_ERROR, 0).data,
                               "the peer did not finish the RSocket handshake in time"));
    finish();
}

TEST(a_drain_rejects_new_calls_finishes_old_ones_and_then_closes)
{
    begin(TRIAL_IPC, PATIENT);
    request_stream("Download", &TRIAL_COUNT(.n = 2), 1);
    raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, 1);
    weir_host_drain(trial.host);
    run_for(WEIR_MS(20));

    request_echo(3, 0, 0);
    ck_assert_uint_eq(raw_peer_expect(&peer, WEIR_FRAME_ERROR, 3).number, WEIR_WIRE_REJECTED);
    raw_peer_send(&peer, (weir_frame){1, WEIR_FRAME_REQUEST_N, 0, 1});
    raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, 1);
    raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, 1);
    ck_assert_uint_eq(raw_peer_expect(&peer, WEIR_FRAME_ERROR, 0).number,
                      WEIR_WIRE_CONNECTION_CLOSE);
    raw_peer_vanish(&peer);
    wait_until(!trial.host);
    trial_stop(&trial);
}

TEST(a_client_that_says_it_is_closing_still_gets_its_stream)
{
    begin(TRIAL_IPC, PATIENT);
    request_stream("Download", &TRIAL_COUNT(.n = 2), 1);
    raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, 1);
    raw_peer_send(&peer, (weir_frame){0, WEIR_FRAME_ERROR, 0, WEIR_WIRE_CONNECTION_CLOSE});
    raw_peer_send(&peer, (weir_frame){1, WEIR_FRAME_REQUEST_N, 0, 1});
    ck_assert_uint_eq(raw_item_id(raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, 1)), 1);
    raw_peer_expect(&peer, WEIR_FRAME_PAYLOAD, 1);
    raw_peer_expect(&peer, WEIR_FRAME_ERROR, 0);
    finish();
}

/* ---- Servers ---- */

static trial_trial *client;

static void serve(void)
{
    use_real_clock();
    client = trial_trial_connect(weir_loop_scope(loop), raw_peer_listen(&peer));
    raw_peer_accept(&peer);
}

TEST(a_server_that_vanishes_fails_each_call_once_and_stops_its_requests)
{
    uint64_t made = 0;

    serve();
    weir_probe *unary = trial_watch(weir_mono_as_flux(trial_trial_echo(client, &TRIAL_ITEM())), 1);
    raw_peer_expect(&peer, WEIR_FRAME_REQUEST_RESPONSE, 1);
    weir_probe *channel = trial_watch(trial_trial_chat(client, trial_items(99, &made)), 1);
    raw_peer_expect(&peer, WEIR_FRAME_REQUEST_CHANNEL, 3);
    raw_peer_vanish(&peer);

    weir_probe_await(unary, SIZE_MAX);
    weir_probe_await(channel, SIZE_MAX);
    assert_signals(unary, "error(unavailable)");
    assert_signals(channel, "error(unavailable)");
    ck_assert(!weir_probe_error(unary)->not_processed);
    ck_assert_uint_eq(made, 1);
    weir_probe_free(unary);
    weir_probe_free(channel);
}

TEST(a_server_that_says_it_is_closing_may_finish_its_calls)
{
    serve();
    weir_probe *probe = trial_watch(trial_trial_download(client, &TRIAL_COUNT()), 1);
    raw_peer_expect(&peer, WEIR_FRAME_REQUEST_STREAM, 1);
    raw_peer_send(&peer, (weir_frame){0, WEIR_FRAME_ERROR, 0, WEIR_WIRE_CONNECTION_CLOSE});
    send_item(1, WEIR_FLAG_COMPLETE);
    trial_expect_items(probe, 1, 0);
    raw_peer_expect(&peer, WEIR_FRAME_ERROR, 0);
    raw_peer_vanish(&peer);
}

TEST(a_server_that_overruns_its_credit_fails_that_call_alone)
{
    serve();
    weir_probe *overrun = trial_watch(trial_trial_download(client, &TRIAL_COUNT()), 2);
    ck_assert_uint_eq(raw_peer_expect(&peer, WEIR_FRAME_REQUEST_STREAM, 1).number, 2);
    weir_probe *bystander = trial_watch(trial_trial_download(client, &TRIAL_COUNT()), 1);
    raw_peer_expect(&peer, WEIR_FRAME_REQUEST_STREAM, 3);

    for (int i = 0; i < 3; i++)
        send_item(1, 0);
    send_item(3, WEIR_FLAG_COMPLETE);
    trial_expect_items(bystander, 1, 0);
    ck_assert_uint_eq(weir_probe_items(overrun).count, 2);
    trial_expect_error(overrun, WEIR_INTERNAL, "beyond the credit");
    raw_peer_expect(&peer, WEIR_FRAME_ERROR, 1);
    raw_peer_vanish(&peer);
}

TEST(a_rejection_after_a_reply_is_not_taken_to_mean_unprocessed)
{
    serve();
    weir_probe *probe = trial_watch(trial_trial_download(client, &TRIAL_COUNT()), 2);
    raw_peer_expect(&peer, WEIR_FRAME_REQUEST_STREAM, 1);
    send_item(1, 0);
    raw_peer_send(&peer, (weir_frame){1, WEIR_FRAME_ERROR, 0, WEIR_WIRE_REJECTED});
    weir_probe_await(probe, SIZE_MAX);
    ck_assert(!weir_probe_error(probe)->not_processed);
    trial_expect_error(probe, WEIR_UNAVAILABLE, "RSocket error 0x202, with no reason");
    raw_peer_vanish(&peer);
}

TEST(requests_pause_for_a_server_with_endless_credit_that_does_not_read)
{
    uint64_t made = 0;

    serve();
    weir_probe *probe = trial_watch(trial_trial_chat(client, trial_items(INT64_MAX, &made)), 1);
    raw_peer_expect(&peer, WEIR_FRAME_REQUEST_CHANNEL, 1);
    weir_link_pause(peer.link);
    raw_peer_send(&peer, (weir_frame){1, WEIR_FRAME_REQUEST_N, 0, WEIR_FRAME_UNBOUNDED});
    await_standstill(&made, 100000);
    ck_assert_uint_le(made * 9, 2 * MIB + IN_TRANSIT);
    weir_probe_free(probe);
    raw_peer_vanish(&peer);
}

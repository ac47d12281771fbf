/* A Weir client and a Weir server, over real links. */
#include "trial.h"

static struct trial trial;

static void begin(int link)
{
    use_real_clock();
    trial_start(&trial, link, (weir_limits){0});
}

/* Long enough for credit, and the items that it lets through, to make several trips. */
static void settle(void)
{
    for (int i = 0; i < 5; i++)
        trial_round_trip(&trial);
}

static weir_probe *watch_download(const Trial__Count *count, int64_t demand)
{
    return trial_watch(trial_trial_download(trial.client, count), demand);
}

static weir_probe *watch_echo(size_t size)
{
    weir_mono *call = trial_trial_echo(trial.client, &TRIAL_ITEM(.payload = trial_payload(size)));

    return trial_watch(weir_mono_as_flux(call), 1);
}

TEST_EACH(every_shape_works, TRIAL_LINKS)
{
    begin(round);
    trial_expect_items(watch_echo(32), 1, 32);
    trial_expect_items(watch_download(&TRIAL_COUNT(.n = 9000, .payload_bytes = 9), 9000), 9000, 9);
    trial_expect_items(
        trial_watch(trial_trial_chat(trial.client, trial_items(9000, NULL)), WEIR_UNBOUNDED), 9000,
        0);

    weir_value count = trial_reply(trial_trial_upload(trial.client, trial_items(9000, NULL)));
    ck_assert_uint_eq(trial_as_count(count)->n, 9000);

    weir_mono *note = trial_trial_note(trial.client, &TRIAL_ITEM(.id = 5));
    trial_expect_items(trial_watch(weir_mono_as_flux(note), 1), 0, 0);
    wait_until(trial.noted == 5);
    trial_stop(&trial);
}

TEST_EACH(the_source_produces_exactly_what_is_requested_and_stops_on_cancel, TRIAL_LINKS)
{
    begin(round);
    weir_probe *probe = watch_download(&TRIAL_COUNT(.n = 1000000), 5);
    weir_probe_await(probe, 5);
    settle();
    ck_assert_uint_eq(trial.produced, 5);

    weir_probe_request(probe, 3001);
    weir_probe_await(probe, 3006);
    settle();
    ck_assert_uint_eq(trial.produced, 3006);

    weir_probe_free(probe);
    wait_until(trial.open == 0);
    trial_stop(&trial);
}

TEST(demand_is_exact_through_a_relay_and_through_an_echo)
{
    uint64_t made = 0;

    begin(TRIAL_IPC);
    trial.upstream = trial.client;
    weir_probe *relayed = trial_watch(trial_trial_relay(trial.client, &TRIAL_COUNT(.n = 999)), 50);
    weir_probe *echoed = trial_watch(trial_trial_chat(trial.client, trial_items(999, &made)), 50);
    weir_probe_await(relayed, 50);
    weir_probe_await(echoed, 50);
    settle();
    ck_assert_uint_eq(trial.produced, 50);
    ck_assert_uint_eq(made, 50);
    weir_probe_free(relayed);
    weir_probe_free(echoed);
    wait_until(trial.open == 0);
    trial_stop(&trial);
}

static uint64_t received;
static uint64_t most_in_flight;

static void note_in_flight(void *context, weir_value item, weir_sink *out)
{
    uint64_t in_flight = trial.produced - received++;

    most_in_flight = in_flight > most_in_flight ? in_flight : most_in_flight;
    weir_emit(out, item);
}

TEST(a_call_can_cap_its_window)
{
    begin(TRIAL_IPC);
    weir_flux *capped =
        weir_flux_with_window(trial_trial_download(trial.client, &TRIAL_COUNT(.n = 300)), 3);
    trial_expect_items(trial_watch(weir_flux_map(capped, note_in_flight, NULL), 300), 300, 0);
    ck_assert_uint_le(most_in_flight, 3);
    trial_stop(&trial);
}

TEST(an_empty_request_stream_stays_empty_and_an_empty_message_is_an_item)
{
    begin(TRIAL_IPC);
    for (int count = 0; count < 2; count++) {
        weir_value reply = trial_reply(trial_trial_upload(trial.client, trial_items(count, NULL)));
        ck_assert_int_eq((int)trial_as_count(reply)->n, count);
    }
    trial_expect_items(watch_download(&TRIAL_COUNT(.n = 1), 9), 1, 0);
    trial_stop(&trial);
}

static weir_flux *reply_to_the_first(weir_call *call, weir_flux *requests)
{
    return weir_flux_concat(weir_flux_take(requests, 1), weir_flux_skip(trial_items(100, NULL), 1));
}

TEST(replies_go_on_after_the_responder_cancels_its_input)
{
    uint64_t made = 0;

    begin(TRIAL_IPC);
    trial.improvise = reply_to_the_first;
    trial_expect_items(
        trial_watch(trial_trial_improvise(trial.client, trial_items(999, &made)), 999), 100, 0);
    ck_assert_uint_eq(made, 1);
    trial_stop(&trial);
}

static weir_flux *ignore_the_requests(weir_call *call, weir_flux *requests)
{
    weir_flux_unref(requests);
    return trial_items(3, NULL);
}

TEST(requests_that_nobody_reads_are_never_made)
{
    uint64_t made = 0;

    begin(TRIAL_IPC);
    trial.improvise = ignore_the_requests;
    trial_expect_items(trial_watch(trial_trial_improvise(trial.client, trial_items(9, &made)), 9),
                       3, 0);
    wait_until(trial.open == 0);
    ck_assert_uint_eq(made, 0);
    trial_stop(&trial);
}

static weir_probe *listener;

static weir_flux *listen_in_silence(weir_call *call, weir_flux *requests)
{
    listener = weir_probe_subscribe_in(weir_call_scope(call), requests, 0);
    return weir_flux_empty();
}

TEST(requests_go_on_after_the_responder_completes)
{
    begin(TRIAL_IPC);
    trial.improvise = listen_in_silence;
    trial_expect_items(trial_watch(trial_trial_improvise(trial.client, trial_items(500, NULL)), 1),
                       0, 0);
    weir_probe_request(listener, WEIR_UNBOUNDED);
    trial_expect_items(listener, 500, 0);
    wait_until(trial.open == 0);
    trial_stop(&trial);
}

TEST(requests_that_outlive_the_replies_still_end_with_their_scope)
{
    begin(TRIAL_IPC);
    trial.improvise = listen_in_silence;

    weir_scope *scope = weir_scope_new(weir_loop_scope(loop));
    weir_flux *call = trial_trial_improvise(trial.client, weir_flux_never());
    weir_probe *probe = weir_probe_subscribe_in(scope, call, 1);
    weir_probe_await(probe, 1);
    assert_signals(probe, "complete");
    settle();
    ck_assert_uint_eq(trial.open, 1);

    weir_scope_end(scope);
    wait_until(trial.open == 0);
    weir_probe_free(probe);
    weir_probe_free(listener);
    trial_stop(&trial);
}

TEST(a_failing_or_mistyped_request_stream_fails_the_call_at_both_ends)
{
    begin(TRIAL_IPC);
    weir_flux *failing = weir_flux_error(WEIR_ABORTED, "no more");
    trial_expect_error(trial_watch(trial_trial_chat(trial.client, failing), 1), WEIR_ABORTED,
                       "no more");
    trial_expect_error(trial_watch(trial_trial_chat(trial.client, weir_flux_range(0, 1)), 1),
                       WEIR_INTERNAL, "trial.Item");
    wait_until(trial.open == 0);
    trial_stop(&trial);
}

TEST(an_error_follows_the_items_before_it_and_names_where_it_began)
{
    begin(TRIAL_IPC);
    trial.upstream = trial.client;
    weir_probe *probe =
        trial_watch(trial_trial_relay(trial.client, &TRIAL_COUNT(.n = 9, .fail_at = 3)), 9);
    weir_probe_await(probe, SIZE_MAX);
    ck_assert_uint_eq(weir_probe_items(probe).count, 3);
    ck_assert_str_eq(weir_probe_error(probe)->origin, "trial.Trial.Download");
    trial_expect_error(probe, WEIR_DATA_LOSS, "item 3 is missing");
    trial_stop(&trial);
}

TEST(the_context_reaches_the_handler)
{
    const weir_trace trace = {.id = {1, [15] = 0xfe}, .parent = {2}, .flags = 1};

    begin(TRIAL_IPC);
    weir_mono *call = trial_trial_token(trial.client, &TRIAL_ITEM());
    call =
        weir_mono_with_metadata(weir_mono_with_metadata(call, "tenant", "near"), "tenant", "far");
    call = weir_mono_with_trace(weir_mono_with_bearer(call, "secret"), &trace);

    ProtobufCBinaryData token = trial_as_item(trial_reply(call))->payload;
    ck_assert(token.len == 6 && memcmp(token.data, "secret", 6) == 0);
    ck_assert_str_eq(trial.tenant, "near");
    ck_assert_mem_eq(trial.trace.id, trace.id, sizeof trace.id);
    trial_stop(&trial);
}

TEST_EACH(a_message_too_large_for_one_frame_goes_both_ways, TRIAL_LINKS)
{
    size_t size = round == TRIAL_IPC ? 17 << 20 : 3 << 20;

    begin(round);
    trial_expect_items(watch_echo(size), 1, size);
    trial_stop(&trial);
}

TEST(a_message_over_a_limit_fails_that_call_alone)
{
    use_real_clock();
    trial_start(&trial, TRIAL_IPC, (weir_limits){.message_bytes = 3 << 20});
    weir_probe *bystander = watch_download(&TRIAL_COUNT(.n = 2), 1);

    trial_expect_error(watch_echo(33 << 20), WEIR_RESOURCE_EXHAUSTED, "limit of 33554432 bytes");
    trial_expect_error(watch_echo(4 << 20), WEIR_RESOURCE_EXHAUSTED, "limit of 3145728 bytes");
    trial_expect_error(watch_download(&TRIAL_COUNT(.n = 1, .payload_bytes = 4 << 20), 1),
                       WEIR_RESOURCE_EXHAUSTED, "cannot send the reply");
    weir_probe_request(bystander, 1);
    trial_expect_items(bystander, 2, 0);
    trial_stop(&trial);
}

TEST_EACH(calls_that_would_overflow_the_output_wait_their_turn, TRIAL_LINKS)
{
    weir_probe *probes[6];

    begin(round);
    for (size_t i = 0; i < WEIR_COUNT(probes); i++)
        probes[i] = watch_echo(1 << 20);
    for (size_t i = 0; i < WEIR_COUNT(probes); i++)
        trial_expect_items(probes[i], 1, 1 << 20);
    trial_stop(&trial);
}

static void count_item(void *count, weir_value item)
{
    ++*(uint64_t *)count;
}

TEST(endless_streams_take_turns_and_let_calls_through)
{
    uint64_t counts[3] = {0};

    begin(TRIAL_IPC);
    for (size_t i = 0; i < WEIR_COUNT(counts); i++) {
        const Trial__Count endless = TRIAL_COUNT(.n = INT64_MAX, .payload_bytes = i ? 9 : 65536);

        weir_flux_subscribe(trial_trial_download(trial.client, &endless), trial.scope,
                            &(weir_subscriber){.context = &counts[i], .next = count_item});
    }
    wait_until(counts[0] > 200 && counts[1] > 5000 && counts[2] > 5000);

    /* Not a probe, which would wait for the loop to have nothing to do. */
    weir_mono_subscribe(trial_trial_echo(trial.client, &TRIAL_ITEM()), trial.scope,
                        &(weir_subscriber){.context = &received, .next = count_item});
    wait_until(received == 1);
    trial_stop(&trial);
}

static void ask_for_one(void *context, weir_subscription *subscription)
{
    weir_request(subscription, 1);
}

TEST(one_connection_holds_a_hundred_thousand_streams)
{
#ifdef WEIR_SANITIZED
    const uint64_t count = 10000; /* a sanitizer would take seconds over them all */
#else
    const uint64_t count = 100000;
#endif
    begin(TRIAL_IPC);
    trial_round_trip(&trial);

    weir_flux *stream = trial_trial_download(trial.client, &TRIAL_COUNT(.n = 2));
    const weir_subscriber subscriber = {&received, ask_for_one, count_item};
    for (uint64_t i = 0; i < count; i++)
        weir_flux_subscribe(weir_flux_ref(stream), trial.scope, &subscriber);
    weir_flux_unref(stream);
    wait_until(received == count);
    ck_assert_uint_eq(trial.open, count);
    trial_stop(&trial);
}

TEST(a_drain_lets_a_stream_finish_and_the_client_then_closes)
{
    use_real_clock();
    trial_start(&trial, TRIAL_IPC, (weir_limits){.grace = WEIR_SECONDS(600)});
    weir_probe *probe = watch_download(&TRIAL_COUNT(.n = 100), 1);
    weir_probe_await(probe, 1);

    weir_host_drain(trial.host);
    run_for(WEIR_MS(20));
    weir_probe_request(probe, 99);
    trial_expect_items(probe, 100, 0);
    wait_until(!trial.host);
    trial_stop(&trial);
}

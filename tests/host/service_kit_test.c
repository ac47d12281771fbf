/* The in-process test kit, on the virtual clock. */
#include "support.h"

static weir_flux *note(int64_t number)
{
    return weir_flux_just(weir_message(&LAB_NOTE(.number = number)));
}

static weir_flux *pass(lab_lab *client, int64_t number)
{
    return weir_mono_as_flux(lab_lab_pass(client, &LAB_NOTE(.number = number)));
}

TEST(every_shape_works_in_process)
{
    struct lab *lab = weir_test_state(weir_test_serve(loop, "lab", &lab_service));
    lab_lab *client = connect_to("lab");

    assert_signals(watch(weir_mono_as_flux(lab_lab_echo(client, &LAB_NOTE(.text = "hi"))), 1),
                   "{\"text\":\"hi\"} complete");
    assert_signals(watch(lab_lab_count(client, &LAB_NOTE(.number = 2)), 9),
                   "{} {\"number\":\"1\"} complete");
    assert_signals(watch(weir_mono_as_flux(lab_lab_sum(client, notes(5))), 1),
                   "{\"number\":\"10\"} complete");
    assert_signals(watch(lab_lab_chat(client, notes(2)), 9), "{} {\"number\":\"1\"} complete");
    assert_signals(watch(weir_mono_as_flux(lab_lab_tell(client, &LAB_NOTE(.number = 7))), 1),
                   "complete");
    weir_clock_advance(loop, WEIR_MS(7));
    ck_assert_int_eq(lab->total, 7);
}

TEST(demand_and_cancellation_cross_exactly)
{
    weir_test_service *source = weir_test_serve(loop, "source", &lab_service);
    configure("next", "source");
    weir_test_serve(loop, "relay", &lab_service);

    weir_probe *probe = watch(lab_lab_count(connect_to("relay"), &LAB_NOTE(.number = 99)), 5);
    ck_assert_int_eq(((struct lab *)weir_test_state(source))->produced, 5);
    weir_probe_request(probe, 2);
    ck_assert_int_eq(((struct lab *)weir_test_state(source))->produced, 7);
    ck_assert_uint_eq(weir_test_open_calls(source), 1);
    weir_probe_cancel(probe);
    ck_assert_uint_eq(weir_test_open_calls(source), 0);
}

TEST(an_hour_passes_at_once)
{
    weir_test_serve(loop, "lab", &lab_service);
    weir_probe *probe = watch(
        weir_flux_with_deadline(lab_do(connect_to("lab"), "sleep", 3600000), WEIR_SECONDS(7200)),
        1);

    weir_clock_advance(loop, WEIR_SECONDS(3600) - 1);
    assert_signals(probe, "");
    weir_clock_advance(loop, 1);
    assert_contains(weir_probe_signals(probe), "slept");
}

TEST(a_fake_records_requests_and_replies_as_told)
{
    configure("next", "store");
    weir_test_serve(loop, "lab", &lab_service);
    weir_test_service *store = weir_test_fake(loop, "store", &lab_lab_interface);
    lab_lab *client = connect_to("lab");

    expect_failure(watch(pass(client, 1), 1), WEIR_UNIMPLEMENTED, "no reply for lab.Lab.Pass");
    weir_test_reply(store, "Pass", note(42));
    ck_assert_int_eq(note_from(pass(client, 2))->number, 42);
    ck_assert_int_eq(note_from(pass(client, 3))->number, 42);
    weir_test_reply(store, "Pass", weir_flux_error(WEIR_NOT_FOUND, "sold out"));
    expect_failure(watch(pass(client, 4), 1), WEIR_NOT_FOUND, "sold out");

    weir_list requests = weir_test_requests(store, "Pass");
    ck_assert_uint_eq(requests.count, 4);
    for (size_t i = 0; i < requests.count; i++)
        ck_assert_int_eq(lab_as_note(requests.items[i])->number, (int64_t)i + 1);
}

TEST(a_fake_reads_streams_of_requests)
{
    weir_test_service *fake = weir_test_fake(loop, "lab", &lab_lab_interface);
    lab_lab *client = connect_to("lab");

    weir_test_reply(fake, "Sum", note(1));
    weir_test_reply(fake, "Chat", note(2));
    ck_assert_int_eq(note_from(weir_mono_as_flux(lab_lab_sum(client, notes(300))))->number, 1);
    ck_assert_int_eq(note_from(lab_lab_chat(client, notes(300)))->number, 2);
    watch(weir_mono_as_flux(lab_lab_tell(client, &LAB_NOTE())), 1);
    ck_assert_uint_eq(weir_test_requests(fake, "Sum").count, 300);
    ck_assert_uint_eq(weir_test_requests(fake, "Chat").count, 300);
    ck_assert_uint_eq(weir_test_requests(fake, "Tell").count, 1);
    ck_assert_uint_eq(weir_test_open_calls(fake), 0);
}

static weir_mono *add_one(void *state, weir_call *call, const Lab__Note *request)
{
    return weir_flux_as_mono(note(request->number + 1));
}

TEST(a_handler_table_need_not_outlast_the_start)
{
    lab_lab_handlers handlers = {.pass = add_one};

    weir_test_serve(loop, "lab", &(weir_service){.endpoints = {{&lab_lab_interface, &handlers}}});
    handlers.pass = NULL;
    ck_assert_int_eq(note_from(pass(connect_to("lab"), 1))->number, 2);
}

TEST(a_dependency_that_the_test_lacks_is_named)
{
    configure("next", "store");
    weir_test_serve(loop, "lab", &lab_service);
    expect_failure(watch(pass(connect_to("lab"), 1), 1), WEIR_UNAVAILABLE, "no service 'store'");
}

TEST(calls_wait_for_a_slow_start)
{
    configure("start_ms", "50");
    weir_test_serve(loop, "lab", &lab_service);
    lab_lab *client = connect_to("lab");
    weir_probe *patient = watch(lab_do(client, "add", 3), 1);

    weir_probe_cancel(watch(lab_do(client, "add", 100), 1));
    weir_clock_advance(loop, WEIR_MS(49));
    assert_signals(patient, "");
    weir_clock_advance(loop, WEIR_MS(1));
    assert_signals(patient, "{\"number\":\"3\"} complete");
}

TEST(a_failed_start_is_reported)
{
    configure("start_ms", "soon");
    weir_test_service *lab = weir_test_serve(loop, "lab", &lab_service);

    ck_assert_ptr_null(weir_test_state(lab));
    ck_assert_str_eq(
        weir_test_failure(lab)->message,
        "cannot start: the configuration value start_ms is 'soon', not a whole number");
    expect_failure(watch(pass(connect_to("lab"), 1), 1), WEIR_UNAVAILABLE, "lab has failed");
}

TEST(a_service_can_be_restarted_under_its_clients)
{
    weir_test_service *first = weir_test_serve(loop, "lab", &lab_service);
    lab_lab *client = connect_to("lab");
    weir_probe *stream = watch(lab_lab_count(client, &LAB_NOTE(.number = -1)), 1);

    ck_assert_int_eq(note_from(lab_do(client, "add", 5))->number, 5);
    weir_test_stop(first);
    expect_failure(stream, WEIR_UNAVAILABLE, "the service stopped");
    expect_failure(watch(lab_do(client, "add", 1), 1), WEIR_UNAVAILABLE, "shutting down");
    weir_test_serve(loop, "lab", &lab_service);
    ck_assert_int_eq(note_from(lab_do(client, "add", 1))->number, 1);
}

TEST(a_test_may_end_with_calls_open)
{
    weir_test_service *lab = weir_test_serve(loop, "lab", &lab_service);
    lab_lab *client = lab_lab_connect(NULL, "lab");

    watch(lab_lab_chat(client, weir_flux_never()), 1);
    watch(lab_do(client, "sleep", 1000), 1);
    ck_assert_uint_eq(weir_test_open_calls(lab), 2);
    lab_lab_close(client);
}

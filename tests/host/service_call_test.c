/* A call's life, and an instance's, on the virtual clock. */
#include "support.h"

#include "weir/health.weir.h"

static weir_test_service *server;
static lab_lab *client;

static struct lab *serve(weir_service service)
{
    server = weir_test_serve(loop, "lab", &service);
    client = connect_to("lab");
    return weir_test_state(server);
}

static weir_flux *idle_stream(void)
{
    return lab_lab_count(client, &LAB_NOTE(.number = -1));
}

static Weir__HealthReport__Status health(void)
{
    weir_health *checker = weir_health_connect(weir_loop_scope(loop), "lab");
    weir_mono *check = weir_health_check(checker, &WEIR_HEALTH_QUERY());

    return weir_as_health_report(reply_to(weir_mono_as_flux(check)))->status;
}

/* ---- Handlers ---- */

TEST(a_handler_that_is_left_out_is_unimplemented)
{
    serve(lab_service);
    const weir_error *error =
        expect_failure(watch(weir_mono_as_flux(lab_lab_missing(client, &LAB_NOTE())), 1),
                       WEIR_UNIMPLEMENTED, "lab.Lab.Missing is not implemented");
    ck_assert_str_eq(error->origin, "lab.Lab.Missing");
}

TEST(a_unary_call_gives_one_message_or_an_error)
{
    serve(lab_service);
    expect_failure(watch(lab_do(client, "nothing", 0), 1), WEIR_INTERNAL, "gave no lab.Note");
    expect_failure(watch(lab_do(client, "no such deed", 0), 1), WEIR_INTERNAL, "returned NULL");
    assert_contains(
        expect_failure(watch(lab_do(client, "number", 0), 1), WEIR_INTERNAL, "lab.Note")->message,
        "int");
}

TEST(an_error_from_a_handler_is_never_marked_as_not_processed)
{
    serve(lab_service);
    weir_probe *probe = watch(lab_do(client, "fail", WEIR_UNAVAILABLE), 1);
    ck_assert(!expect_failure(probe, WEIR_UNAVAILABLE, "as asked")->not_processed);
}

TEST(one_undecodable_request_fails_only_its_call)
{
    struct lab *lab = serve(lab_service);
    weir_probe *other = watch(lab_do(client, "sleep", 1), 1);

    expect_failure(watch(undecodable_echo(client, 0), 1), WEIR_INVALID_ARGUMENT, "not UTF-8");
    ck_assert_int_eq(lab->handled, 1);
    weir_clock_advance(loop, WEIR_MS(1));
    assert_contains(weir_probe_signals(other), "complete");
}

TEST(a_fire_and_forget_call_lasts_until_its_work_is_done)
{
    struct lab *lab = serve(lab_service);

    watch(weir_mono_as_flux(lab_lab_tell(client, &LAB_NOTE(.number = 500))), 1);
    ck_assert_uint_eq(weir_test_open_calls(server), 1);
    weir_clock_advance(loop, WEIR_MS(500));
    ck_assert_int_eq(lab->total, 500);
    ck_assert_uint_eq(weir_test_open_calls(server), 0);
}

/* ---- Deadlines ---- */

TEST(a_unary_call_has_thirty_seconds_and_leaves_nothing_behind)
{
    struct lab *lab = serve(lab_service);
    weir_probe *call = watch(lab_do(client, "sleep", 60000), 1), *stream = watch(idle_stream(), 1);

    weir_clock_advance(loop, WEIR_SECONDS(30) - 1);
    assert_signals(call, "");
    weir_clock_advance(loop, 1);
    assert_signals(call, "error(deadline_exceeded)");
    weir_clock_advance(loop, WEIR_SECONDS(9999));
    assert_signals(stream, "");
    weir_probe_cancel(stream);
    ck_assert_int_eq(lab->live, 0);
    ck_assert_uint_eq(weir_clock_pending_timers(loop), 0);
}

TEST(the_context_passes_down_a_chain_but_the_token_does_not)
{
    weir_test_serve(loop, "last", &lab_service);
    configure("next", "last");
    serve(lab_service);
    weir_flux *ask = weir_mono_as_flux(lab_lab_pass(client, &LAB_NOTE(.text = "time left")));
    ck_assert_int_eq(note_from(weir_flux_with_deadline(ask, WEIR_MS(70)))->number, 70);

    weir_flux *far = weir_mono_as_flux(lab_lab_pass(client, &LAB_NOTE(.text = "caller")));
    weir_flux *near = lab_do(client, "caller", 0);
    far = weir_flux_with_bearer(weir_flux_with_metadata(far, "tenant", "acme"), "secret");
    near = weir_flux_with_bearer(weir_flux_with_metadata(near, "tenant", "acme"), "secret");
    ck_assert_str_eq(note_from(near)->text, "secret acme");
    ck_assert_str_eq(note_from(far)->text, "- acme");
}

/* ---- Limits ---- */

TEST(a_call_over_a_limit_is_refused_before_it_is_decoded)
{
    weir_service service = lab_service;
    service.limits = (weir_limits){.calls = 1, .streams = 1};
    serve(service);

    watch(lab_do(client, "sleep", 10), 1);
    watch(idle_stream(), 1);
    ck_assert(expect_failure(watch(undecodable_echo(client, 0), 1), WEIR_UNAVAILABLE, "1 calls")
                  ->not_processed);
    ck_assert(
        expect_failure(watch(idle_stream(), 1), WEIR_UNAVAILABLE, "1 streams")->not_processed);
    ck_assert_int_eq(health(), WEIR__HEALTH_REPORT__STATUS__SERVING);
    weir_clock_advance(loop, WEIR_MS(10));
    ck_assert_int_eq(note_from(lab_do(client, "add", 1))->number, 1);
}

TEST(a_request_over_the_size_limit_fails_its_call)
{
    weir_service service = lab_service;
    service.limits.message_bytes = 100;
    serve(service);
    expect_failure(watch(undecodable_echo(client, 100), 1), WEIR_RESOURCE_EXHAUSTED,
                   "limit is 100");
}

TEST(the_requests_in_progress_are_bounded_in_bytes)
{
    weir_service service = lab_service;
    service.limits.request_bytes = 100;
    serve(service);

    watch(lab_do(client, "sleep", 10), 1);
    ck_assert(expect_failure(watch(undecodable_echo(client, 95), 1), WEIR_UNAVAILABLE, "9 bytes")
                  ->not_processed);
    weir_clock_advance(loop, WEIR_MS(10));
    expect_failure(watch(undecodable_echo(client, 200), 1), WEIR_INVALID_ARGUMENT, "not UTF-8");
}

/* ---- Interceptors ---- */

static weir_buffer journal;

static weir_error *admit_token(void *state, weir_call *call)
{
    weir_buffer_printf(&journal, "admit ");
    if (!weir_call_token(call))
        return weir_error_new(WEIR_UNAUTHENTICATED, "who are you?");
    weir_call_attach(call, &journal, (void *)weir_call_token(call));
    return NULL;
}

static weir_flux *wrap_outer(void *state, weir_call *call, weir_flux *replies)
{
    weir_buffer_printf(&journal, "outer ");
    return weir_flux_delay_subscription(replies, WEIR_MS(1));
}

static weir_flux *wrap_inner(void *state, weir_call *call, weir_flux *replies)
{
    weir_buffer_printf(&journal, "inner(%s) ", (char *)weir_call_attached(call, &journal));
    return replies;
}

static void ended_outer(void *state, weir_call *call, const weir_error *error)
{
    weir_buffer_printf(&journal, "outer(%s)", weir_code_name(error ? error->code : WEIR_OK));
}

static void ended_inner(void *state, weir_call *call, const weir_error *error)
{
    weir_buffer_printf(&journal, "inner ");
}

static struct lab *serve_intercepted(void)
{
    weir_service service = lab_service;

    service.interceptors[0] = (weir_server_interceptor){admit_token, wrap_outer, ended_outer};
    service.interceptors[1] = (weir_server_interceptor){NULL, wrap_inner, ended_inner};
    return serve(service);
}

TEST(interceptors_nest_and_can_hold_the_handler_back)
{
    struct lab *lab = serve_intercepted();

    watch(weir_flux_with_bearer(lab_do(client, "add", 1), "ada"), 1);
    ck_assert_int_eq(lab->handled, 0);
    weir_clock_advance(loop, WEIR_MS(1));
    ck_assert_int_eq(lab->handled, 1);
    ck_assert_str_eq(weir_buffer_text(&journal), "admit inner(ada) outer inner outer(ok)");
}

TEST(a_request_is_authorised_before_it_is_decoded_and_health_is_exempt)
{
    serve_intercepted();
    weir_probe *probe = watch(undecodable_echo(client, 0), 1);

    ck_assert(!expect_failure(probe, WEIR_UNAUTHENTICATED, "who are you?")->not_processed);
    ck_assert_int_eq(health(), WEIR__HEALTH_REPORT__STATUS__SERVING);
    ck_assert_str_eq(weir_buffer_text(&journal), "admit outer(unauthenticated)");
}

/* ---- Draining ---- */

TEST(a_drain_refuses_new_calls_finishes_old_ones_and_then_cancels_streams)
{
    serve(lab_service);
    weir_probe *call = watch(lab_do(client, "sleep", 3000), 1), *stream = watch(idle_stream(), 1);

    weir_test_drain(server);
    weir_probe *late = watch(lab_do(client, "add", 1), 1);
    ck_assert(expect_failure(late, WEIR_UNAVAILABLE, "shutting down")->not_processed);
    weir_clock_advance(loop, WEIR_SECONDS(10) - 1);
    assert_contains(weir_probe_signals(call), "complete");
    assert_signals(stream, "");
    weir_clock_advance(loop, 1);
    ck_assert(!expect_failure(stream, WEIR_UNAVAILABLE, "stopped")->not_processed);
    ck_assert_ptr_null(weir_test_state(server));
    ck_assert_ptr_null(weir_test_failure(server));
}

TEST(an_uncancellable_section_outlasts_its_caller_and_the_grace_period)
{
    struct lab kept = {0};
    weir_service service = lab_service;
    service.state = &kept;
    serve(service);

    weir_probe_cancel(watch(lab_do(client, "commit", 20000), 1));
    weir_test_drain(server);
    weir_clock_advance(loop, WEIR_MS(19999));
    ck_assert_ptr_nonnull(weir_test_state(server));
    weir_clock_advance(loop, WEIR_MS(1));
    ck_assert_ptr_null(weir_test_state(server));
    ck_assert_int_eq(kept.total, 20000);
}

/* ---- A service is an actor ---- */

static weir_actor *actor;

static weir_mono *start_ticking(void *state, weir_scope *scope)
{
    actor = weir_service_actor(scope);
    weir_actor_every(actor, WEIR_SECONDS(1), weir_int(100), NULL);
    return NULL;
}

TEST(mail_and_calls_share_the_state)
{
    weir_service service = lab_service;
    service.start = start_ticking;
    serve(service);

    ck_assert_int_eq(weir_actor_tell(actor, weir_int(20)), WEIR_OK);
    weir_clock_advance(loop, WEIR_SECONDS(2));
    ck_assert_int_eq(note_from(lab_do(client, "add", 3))->number, 223);
    assert_signals(watch(weir_mono_as_flux(weir_actor_ask(actor, weir_none(), WEIR_FOREVER)), 1),
                   "223 complete");
    ck_assert_ptr_null(weir_service_actor(weir_loop_scope(loop)));

    weir_actor_tell(actor, weir_string("no number"));
    weir_clock_advance(loop, 0);
    assert_contains(weir_test_failure(server)->message, "string");
}

TEST(a_service_that_stops_its_actor_drains)
{
    serve(lab_service);
    weir_probe *call = watch(lab_do(client, "sleep", 5), 1);

    note_from(lab_do(client, "quit", 0));
    weir_clock_advance(loop, WEIR_MS(5));
    assert_contains(weir_probe_signals(call), "complete");
    ck_assert_ptr_null(weir_test_state(server));
    ck_assert_ptr_null(weir_test_failure(server));
}

/* weir_serve() as a real process: its arguments, instances, overload and reports of trouble. */
#include "support.h"

#include <signal.h>

static lab_lab *serve(process **lab, const char *environment, const char *arguments)
{
    use_real_clock();
    *lab = start_lab("lab", environment, arguments);
    return connect_to(lab_url("lab"));
}

static const struct {
    const char *command;
    int status;
    const char *says;
} mistakes[] = {
    {LAB, 2, "nowhere to listen"},
    {LAB " --help", 0, "lab.Lab.Echo"},
    {LAB " --lisen x", 2, "unknown argument '--lisen'"},
    {LAB " --listen", 2, "--listen needs a value"},
    {LAB " --listen localhost:7000", 2, "localhost:7000"},
    {LAB " --listen ipc://$PWD/a --instances 0", 2, "--instances: '0' is not a whole number"},
    {LAB " --listen ipc://$PWD/a --grace=-1", 2, "--grace: '-1'"},
    {LAB " --listen ipc://$PWD/a --config x", 2, "'x' is not KEY=VALUE"},
    {"WEIR_INSTANCES=many " LAB " --listen ipc://$PWD/a", 2, "WEIR_INSTANCES: 'many'"},
    {LAB " --listen ipc://$PWD/no/folder", 1, "no/folder"},
    {LAB " --listen ipc://$PWD/a --instances 2 --config start_fails=oops", 1, "cannot start: oops"},
};

TEST_EACH(a_mistake_is_named_and_has_a_steady_exit_status, WEIR_COUNT(mistakes))
{
    assert_contains(run(mistakes[round].status, "%s", mistakes[round].command),
                    mistakes[round].says);
}

TEST_EACH(a_configuration_value_comes_from_an_argument_or_else_the_environment, 2)
{
    process *lab;
    lab_lab *client = serve(&lab, "WEIR_CONFIG_GREETING_TEXT=hello WEIR_GRACE_MS='500\r'",
                            round ? "--config 'greeting.text=a=b c'" : "");

    ck_assert_str_eq(note_from(lab_do(client, "greet", 0))->text, round ? "a=b c" : "hello");
}

TEST(configuration_numbers_are_checked)
{
    int64_t count = 1;
    double rate = 1;

    assert_ok(weir_config_int("count", &count));
    ck_assert_int_eq(count, 1);
    configure("count", "-12\r");
    configure("rate", " 0.25");
    assert_ok(weir_config_int("count", &count));
    assert_ok(weir_config_double("rate", &rate));
    ck_assert(count == -12 && rate == 0.25);

    configure("count", "99999999999999999999");
    configure("rate", "0,5");
    weir_error *errors[] = {weir_config_int("count", &count), weir_config_double("rate", &rate)};
    assert_contains(errors[0]->message, "count is '9999");
    assert_contains(errors[1]->message, "rate is '0,5'");
    ck_assert(count == -12 && rate == 0.25);
    weir_error_unref(errors[0]);
    weir_error_unref(errors[1]);
}

TEST(each_instance_has_its_own_thread_and_state)
{
    process *lab;
    lab_lab *client = serve(&lab, "", "--instances 3");
    int64_t seen[3];

    for (size_t i = 0; i < 3; i++) {
        client = i ? connect_to(lab_url("lab")) : client;
        seen[i] = note_from(lab_do(client, "thread", 0))->number;
        ck_assert_int_eq(seen[i] % 1000, 1);
        ck_assert_int_eq(note_from(lab_do(client, "thread", 0))->number, seen[i] + 1);
    }
    ck_assert(seen[0] != seen[1] && seen[1] != seen[2] && seen[0] != seen[2]);
    ck_assert_int_eq(stop(lab, SIGTERM), 0);
}

TEST(an_undecodable_request_leaves_the_connection_alone)
{
    process *lab;
    lab_lab *client = serve(&lab, "", "");
    weir_probe *stream = watch(lab_lab_count(client, &LAB_NOTE(.number = 2)), 1);

    expect_failure(watch(undecodable_echo(client, 9), 1), WEIR_INVALID_ARGUMENT, "text");
    weir_probe_request(stream, 1);
    ck_assert(weir_probe_await(stream, SIZE_MAX));
    ck_assert_ptr_null(weir_probe_error(stream));
}

TEST(a_fire_and_forget_call_that_fails_is_logged)
{
    process *lab;
    weir_client *client = lab_lab_client(serve(&lab, "", ""));
    weir_value note = weir_message(&LAB_LOOSE_NOTE(.text = {1, (uint8_t *)"\xff"}));

    watch(weir_client_call(client, loosen("Tell"), note), 1);
    await_output(lab, "lab.Lab.Tell: invalid_argument: cannot read the request");
}

TEST(expired_calls_leave_nothing_behind_anywhere_in_a_chain)
{
    process *first, *last = start_lab("last", "", "");
    lab_lab *client = serve(&first, "", text("--config next=%s", lab_url("last")));
    weir_flux *slow =
        weir_mono_as_flux(lab_lab_pass(client, &LAB_NOTE(.text = "sleep", .number = 999999)));

    note_from(weir_mono_as_flux(lab_lab_pass(client, &LAB_NOTE(.text = "add"))));
    wait_until((expect_failure(watch(weir_flux_with_deadline(weir_flux_ref(slow), WEIR_MS(50)), 1),
                               WEIR_DEADLINE_EXCEEDED, "deadline"),
                strstr(output_of(last), "sleeping")));
    weir_flux_unref(slow);

    lab_lab *direct = connect_to(lab_url("last"));
    wait_until(note_from(lab_do(client, "live", 0))->number == 0);
    wait_until(note_from(lab_do(direct, "live", 0))->number == 0);
    ck_assert_int_eq(stop(first, SIGTERM), 0);
    ck_assert_int_eq(stop(last, SIGTERM), 0);
}

/* Two seconds of work are asked for, by callers who wait for a tenth of that. */
TEST(a_service_that_is_too_far_behind_sheds_calls_and_recovers)
{
    process *lab;
    lab_lab *client = serve(&lab, "WEIR_LOG=debug", "");
    weir_scope *burst = weir_scope_new(weir_loop_scope(loop));

    note_from(lab_do(client, "add", 0));
    for (int i = 0; i < 200; i++) {
        weir_flux *call = weir_flux_with_deadline(lab_do(client, "spin", 10000), WEIR_MS(200));
        weir_flux_subscribe(weir_flux_on_error_complete(call, WEIR_ANY_CODE), burst, NULL);
    }
    await_output(lab, "too far behind");
    weir_scope_end(burst);
    ck_assert_int_lt(note_from(lab_do(client, "thread", 0))->number % 1000, 200);
}

TEST_EACH(a_crash_leaves_a_backtrace, 2)
{
    process *lab;
    int signal = round ? SIGABRT : SIGSEGV;
    lab_lab *client =
        serve(&lab, "ASAN_OPTIONS=handle_segv=0 TSAN_OPTIONS=handle_segv=0:report_signal_unsafe=0",
              "--instances 2");

    expect_failure(watch(lab_do(client, "crash", signal), 1), WEIR_UNAVAILABLE, "");
    ck_assert_int_eq(await_exit(lab), 128 + signal);
    assert_contains(output_of(lab), round ? "crashed with SIGABRT" : "crashed with SIGSEGV");
    assert_contains(output_of(lab), "/lab(");
}

TEST_EACH(a_service_can_end_itself, 2)
{
    process *lab;

    note_from(lab_do(serve(&lab, "", "--instances 2"), "quit", round));
    ck_assert_int_eq(await_exit(lab), round);
    assert_contains(output_of(lab),
                    round ? "the service failed: data_loss: disk on fire" : "stopped");
}

#include "deployment.h"

#ifdef WEIR_SANITIZED
enum {
    RESTARTS = 4
};
#else
enum {
    RESTARTS = 20
};
#endif

/* bench-client fails with its first failed call. Each restart that counts lies within one run. */
static void restart_under_load(const char *environment, const char *target)
{
    double seconds = 0.25;

    for (int done = 0; done < RESTARTS;) {
        int done_before = done;
        process *client = start("%s bench-client --connect %s --workload unary --seconds %g",
                                environment, target, seconds);
        while (done < RESTARTS && !has_ended(client)) {
            run(0, "weir restart a");
            done += !has_ended(client);
        }
        ck_assert_msg(await_exit(client) == 0, "%s", output_of(client));
        if (done == done_before)
            seconds *= 2;
    }
    ck_assert_int_eq(count_of("a", "restarts"), 0);
}

TEST_EACH(restarts_on_a_fixed_address_fail_no_call, 2)
{
    const char *url = round ? text("tcp://127.0.0.1:%d", reserve_port()) : "ipc://a.sock";
    process *supervisor = up(text("services: {a: {run: bench-server, listen: '%s'}}", url));
    pid_t first = pid_of("a");

    restart_under_load("", url);
    ck_assert(!is_running(first));
    ck_assert_int_eq(count_of("a", "processes"), 1);
    down(supervisor);
}

static const char *as_follower(void)
{
    return text("WEIR_SUPERVISOR=%s", supervisor_address());
}

TEST(restarts_of_three_replicas_fail_no_call_of_a_client_that_follows_them)
{
    process *supervisor = up("services: {a: {run: bench-server, replicas: 3}}");

    restart_under_load(as_follower(), "a");
    ck_assert_int_ge(occurrences(output_of(supervisor), "a.3 is ready"), 1 + RESTARTS);
    ck_assert_int_eq(count_of("a", "processes"), 3);
    down(supervisor);
}

TEST(scaling_fails_no_call)
{
    process *supervisor = up("services: {a: {run: bench-server}}");
    process *client =
        start("%s bench-client --connect a --workload unary --seconds 0.25", as_follower());

    do {
        ck_assert_str_eq(run(0, "weir scale a 3"), "a has 3 replicas ready\n");
        ck_assert_int_eq(count_of("a", "ready"), 3);
        run(0, "weir scale a=0");
        ck_assert_int_eq(count_of("a", "processes"), 0);
        run(0, "weir scale a 1");
    } while (!has_ended(client));
    ck_assert_msg(client->status == 0, "%s", output_of(client));
    down(supervisor);
}

static const struct {
    const char *script, *cause;
} bad_builds[] = {
    {"exec sleep 100", "was not ready within"},
    {"echo bad build; exit 3", "exited with status 3"},
    {"printf 'ready\\n' >&3; read order <&3; printf 'refused\\t\\tno room\\n' >&3; sleep 100",
     "could not listen: no room"},
};

TEST_EACH(the_old_process_serves_on_if_a_new_build_never_does, WEIR_COUNT(bad_builds))
{
    write_file(scratch("source"), "exec bench-server");
    process *supervisor = up("{build: cp source built, start_timeout: 1s, max_restarts: 100,\n"
                             " services: {a: {run: sh built, listen: 'ipc://a.sock'}}}");
    pid_t old = pid_of("a");

    write_file(scratch("source"), bad_builds[round].script);
    assert_contains(run(1, "weir restart a"), bad_builds[round].cause);
    assert_answers("ipc://a.sock");
    ck_assert_int_eq(pid_of("a"), old);
    ck_assert_int_eq(count_of("a", "processes"), 1);
    down(supervisor);
}

TEST(a_service_that_is_restarted_while_it_waits_runs_exactly_once)
{
    process *supervisor =
        begin_up("services:\n"
                 "  back: {run: sleep 100, ready: {command: test -e go}}\n"
                 "  front: {run: echo >> starts; exec bench-server, needs: back}");
    wait_until(await_exit(start("weir status")) == 0);
    for (int i = 0; i < 2; i++)
        ck_assert_str_eq(run(0, "weir restart front"), "front will start when back is ready\n");

    write_file(scratch("go"), "");
    await_output(supervisor, "all services are ready");
    ck_assert_int_eq(count_of("front", "processes"), 1);
    down(supervisor);
    ck_assert_str_eq(read_file(scratch("starts")), "\n");
}

TEST(another_kind_of_program_never_runs_twice_at_once)
{
    process *supervisor = up("services: {db: {run: flock -n data sh -c 'touch up; sleep 100',\n"
                             "                ready: {command: test -e up}}}");
    pid_t old = pid_of("db");

    run(0, "weir restart db");
    ck_assert(!is_running(old));
    ck_assert_int_eq(count_of("db", "restarts"), 0);
    down(supervisor);
}

TEST(an_order_that_cannot_be_followed_says_why)
{
    process *supervisor = up("services: {orders: {run: bench-server, listen: 'ipc://a.sock'}}");

    assert_contains(run(2, "weir scale orders 2"), "cannot share ipc://");
    assert_contains(run(2, "weir scale orders 100000"), "over the limit");
    assert_contains(run(2, "weir restart ordrs"), "did you mean \"orders\"?");
    assert_contains(run(2, "weir logs ordrs"), "did you mean \"orders\"?");
    down(supervisor);
}

static const char *greeter(const char *word, const char *more)
{
    return text("services:\n  b: {run: bench-server}\n"
                "  a: {run: 'echo says $WEIR_CONFIG_WORD; exec bench-server', needs: [b],\n"
                "      config: {word: %s}, %s}\n",
                word, more);
}

TEST(a_restart_takes_up_edits_to_the_manifest_or_says_why_it_cannot)
{
    process *supervisor = up(greeter("hello", ""));

    write_manifest(greeter("goodbye", "replicas: 2"));
    ck_assert_str_eq(run(0, "weir restart a"), "a has 2 replicas ready\n");
    ck_assert_int_eq(occurrences(run(0, "weir logs a"), "says goodbye"), 2);

    pid_t second = pid_of("a");
    write_manifest(greeter("again", "listen: 'ipc://a.sock'"));
    assert_contains(run(2, "weir restart a"), "weir.yaml:3: \"listen\" of \"a\" has changed");
    write_manifest(greeter("again", "dir: absent"));
    assert_contains(run(2, "weir restart a"), "there is no directory");
    ck_assert_int_eq(pid_of("a"), second);
    down(supervisor);
}

TEST(a_client_under_weir_run_finds_services_by_name)
{
    process *supervisor = up("services: {a: {run: bench-server}}");

    run(0, "weir run bench-client --connect a --workload latency --seconds 0.05");
    ck_assert_str_eq(run(7, "weir run sh -c 'echo $0; exit 7' --help"), "--help\n");
    down(supervisor);
}

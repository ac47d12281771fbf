#include "deployment.h"

static pid_t await_new_pid(const char *service, pid_t old)
{
    pid_t now = 0;
    wait_until((now = pid_of(service)) && now != old);
    return now;
}

static pid_t signal_and_await_successor(const char *service, int signal)
{
    pid_t old = await_new_pid(service, 0);
    kill(old, signal);
    return await_new_pid(service, old);
}

static const int endings[] = {SIGKILL, SIGTERM};

TEST_EACH(a_service_that_ends_is_back_on_its_address, WEIR_COUNT(endings))
{
    process *supervisor = up("services: {a: {run: bench-server, listen: 'ipc://a.sock'}}");

    signal_and_await_successor("a", endings[round]);
    assert_answers("ipc://a.sock");
    ck_assert_int_eq(count_of("a", "restarts"), 1);
    assert_contains(output_of(supervisor), "; restarting it\n");
    down(supervisor);
}

TEST(a_crash_is_reported_with_its_signal_last_lines_and_backtrace)
{
    process *supervisor = up("services: {a: {run: echo last words; exec bench-server}}");
    pid_t pid = pid_of("a");

    kill(pid, SIGILL);
    await_output(supervisor, text("a (pid %d) was killed by SIGILL", pid));
    await_output(supervisor, "its last lines:\nweir |     last words\n");
    await_output(supervisor, "weir_serve at serve.c:");
    assert_contains(run(0, "weir status"), "was killed by SIGILL");
    down(supervisor);
}

static const char *const sleepers[] = {
    "{run: bench-server}",
    "{run: sleep 100, ready: started}",
    "{run: sleep 100, ready: {command: 'true'}}",
};

TEST_EACH(a_hung_process_is_replaced, WEIR_COUNT(sleepers))
{
    process *supervisor =
        up(text("{hang_timeout: 300ms, max_restarts: 100, services: {a: %s}}", sleepers[round]));
    signal_and_await_successor("a", SIGSTOP);
    await_output(supervisor, "hung: ");
    down(supervisor);
}

TEST(a_program_whose_check_stops_passing_is_replaced)
{
    process *supervisor = up("{hang_timeout: 200ms, max_restarts: 100, services: {a:\n"
                             "  {run: touch well; exec sleep 100, ready: {command: cat well}}}}");
    pid_t old = await_new_pid("a", 0);

    unlink(scratch("well"));
    await_new_pid("a", old);
    await_output(supervisor, "hung: its check failed");
    down(supervisor);
}

TEST(a_crash_loop_ends_the_deployment_with_its_cause)
{
    write_manifest("backoff: 1ms\n"
                   "services:\n"
                   "  well: {run: bench-server}\n"
                   "  ill: {run: echo >> starts; echo no database; exit 3}\n");

    const char *output = run(5, "weir up 2>&1 >/dev/null");
    assert_contains(output, "weir: ill is in a crash loop: after 5 restarts");
    assert_contains(output, "exited with status 3 before it was ready");
    assert_contains(output, "no database");
    ck_assert_int_eq(occurrences(read_file(scratch("starts")), "\n"), 6);
    await_nothing_left();
}

TEST(a_crash_loop_after_a_long_uptime_still_meets_the_limit)
{
    process *supervisor =
        up("{backoff: 1ms, max_backoff: 10ms, max_restarts: 3, services:\n"
           "  {a: {run: echo >> starts; test ! -e broken && exec bench-server}}}");
    const json_t *first = NULL;
    wait_until((first = json_array_get(json_object_get(status_of("a"), "processes"), 0)) &&
               json_integer_value(json_object_get(first, "uptime_ms")) > 100);

    write_file(scratch("broken"), "");
    kill(pid_of("a"), SIGKILL);
    ck_assert_int_eq(await_exit(supervisor), 5);
    ck_assert_int_eq(occurrences(read_file(scratch("starts")), "\n"), 1 + 3);
}

TEST(a_service_that_is_never_ready_is_a_crash_loop)
{
    write_manifest("{max_restarts: 1, restart_window: 1ms, start_timeout: 50ms,\n"
                   " services: {a: {run: sleep 100}}}");
    assert_contains(run(5, "weir up"), "was not ready within 0.05 s: if it is not a Weir service");
}

TEST(dependants_start_when_a_dependency_is_ready_only_after_a_restart)
{
    process *supervisor = up("services:\n"
                             "  back: {run: mkdir tried && exit 1; exec bench-server}\n"
                             "  front: {run: bench-server, needs: back}\n");
    ck_assert_int_eq(count_of("back", "restarts"), 1);
    ck_assert_str_eq(state_of("front"), "ready");
    down(supervisor);
}

static const struct {
    const char *name;
    bool restarts_first, restarts_last;
} strategies[] = {
    {"one_for_one", false, false},
    {"rest_for_one", false, true},
    {"one_for_all", true, true},
};

TEST_EACH(the_strategy_says_who_restarts_along_with_a_service, WEIR_COUNT(strategies))
{
    process *supervisor = up(text("strategy: %s\n"
                                  "services:\n"
                                  "  first: {run: bench-server}\n"
                                  "  middle: {run: bench-server, needs: first}\n"
                                  "  last: {run: bench-server, needs: middle}\n",
                                  strategies[round].name));
    pid_t first = pid_of("first"), last = pid_of("last");

    signal_and_await_successor("middle", SIGKILL);
    ck_assert_int_eq(await_new_pid("first", 0) != first, strategies[round].restarts_first);
    ck_assert_int_eq(await_new_pid("last", 0) != last, strategies[round].restarts_last);
    down(supervisor);
}

TEST(transient_services_restart_only_after_a_failure_and_temporary_ones_never)
{
    write_manifest("services:\n"
                   "  transient: {run: mkdir tried && exit 1; echo done,\n"
                   "              ready: started, restart: transient}\n"
                   "  temporary: {run: echo once; exit 1, ready: started, restart: temporary}\n");

    const char *output = run(1, "weir up");
    ck_assert_int_eq(occurrences(output, "transient | done"), 1);
    ck_assert_int_eq(occurrences(output, "temporary | once"), 1);
    assert_contains(output, "every service has finished");
}

#include "deployment.h"

#include <stdlib.h>

/* One descendant stays in the process group. The other leaves the session, and ignores SIGTERM. */
static process *up_with_descendants(void)
{
    write_file(scratch("family"), "sleep 100 & echo $! > near\n"
                                  "(setsid sh -c 'trap \"\" TERM; echo $$ > far; sleep 100' &)\n"
                                  "exec bench-server --listen ipc://a.sock\n");
    return up("services: {a: {run: sh family, listen: 'ipc://a.sock', grace: 50ms,\n"
              "               ready: {command: test -s far -a -S a.sock}}}");
}

TEST(a_child_that_dies_takes_its_whole_tree_along)
{
    process *supervisor = up_with_descendants();
    pid_t near = await_pid_in("near"), far = await_pid_in("far");

    kill(pid_of("a"), SIGKILL);
    await_output(supervisor, "restarting it");
    ck_assert(!is_running(near) && !is_running(far));
    down(supervisor);
}

TEST(a_program_whose_keeper_is_killed_is_replaced_and_not_doubled)
{
    process *supervisor = up("services: {a: {run: echo $PPID > keeper; exec bench-server}}");
    pid_t program = pid_of("a");

    kill(await_pid_in("keeper"), SIGKILL);
    wait_until(!is_running(program));
    await_output(supervisor, "restarting it\nweir | a is ready");
    down(supervisor);
}

TEST(down_ends_a_build)
{
    process *supervisor =
        begin_up("{build: sleep 100 & echo $! > compiler; wait, services: {a: {run: ./a}}}");
    await_pid_in("compiler");

    run(0, "weir down");
    ck_assert_int_eq(await_exit(supervisor), 1);
    assert_contains(output_of(supervisor), "the build was interrupted");
    await_nothing_left();
}

static const int signals[] = {SIGKILL, SIGTERM, SIGINT, SIGHUP};

TEST_EACH(the_whole_tree_ends_with_the_supervisor, WEIR_COUNT(signals))
{
    process *supervisor = up_with_descendants();
    ck_assert_str_eq(state_of("a"), "ready");

    ck_assert_int_eq(stop(supervisor, signals[round]), signals[round] == SIGKILL ? 137 : 0);
    await_nothing_left();
}

TEST(a_deployment_starts_again_straight_after_its_supervisor_is_killed)
{
    const char *manifest =
        text("services: {a: {run: bench-server, listen: 'tcp://127.0.0.1:%d'}}", reserve_port());
    stop(up(manifest), SIGKILL);
    down(up(manifest));
}

TEST(dependants_stop_before_what_they_need)
{
    write_file(scratch("polite"), "trap 'sleep $1; echo $WEIR_SERVICE >> order; exit' TERM\n"
                                  "touch $WEIR_SERVICE; sleep 100 & wait\n");
    down(up("x-polite: &polite {ready: {command: test -e $WEIR_SERVICE}}\n"
            "services:\n"
            "  db: {<<: *polite, run: sh polite 0}\n"
            "  api: {<<: *polite, run: sh polite 0.05, needs: db}\n"
            "  web: {<<: *polite, run: sh polite 0.1, needs: api}\n"));
    ck_assert_str_eq(read_file(scratch("order")), "web\napi\ndb\n");
}

static const char stubborn[] = "services: {a: {run: trap '' TERM; touch deaf; sleep 100,\n"
                               "               ready: {command: test -e deaf}, grace: %s}}";

TEST(a_program_that_outlasts_its_grace_period_is_killed)
{
    process *supervisor = up(text(stubborn, "50ms"));
    down(supervisor);
    assert_contains(output_of(supervisor), "outlasted its grace period");
}

TEST(a_second_interrupt_kills_at_once)
{
    process *supervisor = up(text(stubborn, "1h"));
    kill(supervisor->pid, SIGINT);
    await_output(supervisor, "press Ctrl-C again");
    ck_assert_int_eq(stop(supervisor, SIGINT), 0);
    await_nothing_left();
}

TEST(an_endless_stream_is_cancelled_after_the_grace_period)
{
    process *supervisor =
        up("{grace: 100ms, services: {a: {run: bench-server, listen: 'ipc://a.sock'}}}");
    pid_t server = pid_of("a");
    process *client = start("bench-client --connect ipc://a.sock --workload stream --seconds 100");
    const char *schedule = text("/proc/%d/schedstat", server);
    long long busy_since = strtoll(read_file(schedule), NULL, 10);
    wait_until(strtoll(read_file(schedule), NULL, 10) > busy_since + WEIR_MS(50));

    run(0, "weir down");
    ck_assert_int_eq(await_exit(client), 1);
    assert_contains(output_of(client), "unavailable");
    ck_assert_int_eq(await_exit(supervisor), 0);
    ck_assert_ptr_null(strstr(output_of(supervisor), "outlasted"));
}

static pid_t only_child_of(pid_t parent)
{
    return (pid_t)strtol(run(0, "grep -ls '^PPid:.%d$' /proc/*/status | cut -d/ -f3", parent), NULL,
                         10);
}

/* Where the system allows no PID namespace, the supervisor is left the orphan as a subreaper. */
TEST(as_pid_1_it_collects_orphans_and_obeys_sigterm)
{
    const char *contain = "unshare --user --map-root-user --pid --fork --kill-child --mount-proc";
    bool is_contained = await_exit(start("%s true", contain)) == 0;
    write_manifest("services: {a: {run: bench-server}}");
    write_file(scratch("entry"), "until test -e go; do sleep 0.01; done &\n"
                                 "echo $! > orphan; exec weir up\n");

    process *outer = start("%s sh entry", is_contained ? contain : "");
    await_output(outer, "all services are ready");
    pid_t supervisor = is_contained ? only_child_of(outer->pid) : outer->pid;
    const char *orphan = text("/proc/%d/root/proc/%d", supervisor, await_pid_in("orphan"));
    ck_assert_int_eq(access(orphan, F_OK), 0);

    write_file(scratch("go"), "");
    wait_until(access(orphan, F_OK) != 0);
    kill(supervisor, SIGTERM);
    ck_assert_int_eq(await_exit(outer), 0);
    await_nothing_left();
}

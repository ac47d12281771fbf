#include "deployment.h"

#include <fcntl.h>
#include <sys/stat.h>

TEST(lines_are_prefixed_and_kept)
{
    process *supervisor =
        up("services:\n"
           "  a: {run: printf 'one\\r\\n%%s\\n' && echo two >&2; exec sleep 100,\n"
           "      ready: started}\n"
           "  other: {run: printf unfinished, ready: finished, replicas: 2}\n");
    await_output(supervisor, "a       | one\na       | %s\n");
    await_output(supervisor, "a       | two\n");
    assert_contains(output_of(supervisor), "other.2 | unfinished\n");

    assert_contains(run(0, "weir logs"), "other.1 | unfinished\n");
    ck_assert_str_eq(run(0, "weir logs -n 2 a"), "a | %s\na | two\n");
    down(supervisor);
}

TEST(a_follower_sees_new_lines_until_the_end)
{
    process *supervisor =
        up("services: {a: {ready: started,\n"
           "  run: until test -e go; do sleep 0.01; done; echo news; sleep 100}}");
    process *follower = start("weir logs --follow");
    await_output(follower, "a is ready");

    write_file(scratch("go"), "");
    await_output(follower, "| news\n");
    run(0, "weir down");
    ck_assert_int_eq(await_exit(follower), 0);
    ck_assert_int_eq(await_exit(supervisor), 0);
}

TEST(a_burst_loses_no_line)
{
    write_manifest("services: {a: {run: seq 100000, ready: finished}}");
    ck_assert_str_eq(run(0, "weir up > lines; grep -c '^a  *| [0-9]*$' lines"), "100000\n");
}

static const struct {
    const char *flood, *terminal;
} floods[] = {
    {"yes $(seq -s, 100)", "/dev/null"},
    {"yes $(seq -s, 100)", "blocked"},
    {"cat /dev/zero", "blocked"},
};

/* ASan would otherwise hold on to what has been freed. */
TEST_EACH(a_flood_neither_stops_supervision_nor_grows_memory, WEIR_COUNT(floods))
{
    ck_assert_int_eq(mkfifo(scratch("blocked"), 0600), 0);
    int never_read = open(scratch("blocked"), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    write_manifest(text("services:\n"
                        "  victim: {run: echo $$ > pid; exec sleep 100, ready: started}\n"
                        "  loud:\n"
                        "    ready: started\n"
                        "    run: for i in 1 2; do %s | head -c 8M; echo $$ > $i;\n"
                        "         until test -e go; do sleep 0.01; done; done; yes\n",
                        floods[round].flood));
    process *supervisor =
        start("ASAN_OPTIONS=quarantine_size_mb=0 weir up > %s", floods[round].terminal);

    await_pid_in("1");
    size_t before = resident_bytes(supervisor->pid);
    write_file(scratch("go"), "");
    await_pid_in("2");
    ck_assert_uint_lt(resident_bytes(supervisor->pid), before + (4 << 20));

    pid_t victim = await_pid_in("pid");
    kill(victim, SIGKILL);
    wait_until(await_pid_in("pid") != victim);
    ck_assert_int_eq(count_of("victim", "restarts"), 1);
    down(supervisor);
    close(never_read);
}

TEST(supervision_goes_on_when_the_reader_of_its_output_has_gone)
{
    write_manifest("services: {a: {run: seq 100000; touch finished, ready: finished}}");
    run(0, "{ weir up; echo $? > status; } | true; test -e finished");
    ck_assert_str_eq(read_file(scratch("status")), "0\n");
}

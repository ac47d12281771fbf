/* Real chains, slowed in each way. TOP_ROUNDS=N tries every stage, workload and way N times, and
 * takes the first answer; by default each stage is tried once. */
#include "chain.h"

#include <stdlib.h>

static const char *const names[] = {"a", "b", "c", "d"};
static const char *const ways[] = {"cpu", "delay", "blocking"};
static const workload workloads[] = {STREAM, UNARY, UPLOAD};

static int rounds(void)
{
    const char *setting = getenv("TOP_ROUNDS");
    return setting ? (int)strtol(setting, NULL, 10) : 0;
}

static void expect(const char *expected)
{
    if (rounds() == 0) {
        wait_until(strcmp(bottleneck_in(look("--interval 0.2")), expected) == 0);
        return;
    }
    usleep(300000); /* for the credit that is out to be used up */
    json_t *picture = look("");
    ck_assert_msg(strcmp(bottleneck_in(picture), expected) == 0, "not %s: %s\n%.3000s", expected,
                  json_string_value(part_of(picture, "sentence")), run(0, "weir top --once"));
}

static void try_slowing(chain_stage *last, const char *name, workload kind, const char *way)
{
    bool is_source = strcmp(name, "a") == 0 || strcmp(name, "other") == 0;
    const char *cause = strcmp(way, "delay") != 0     ? way
                        : is_source && kind == STREAM ? "source"
                                                      : "slow";
    make_slow(name, 1, way);
    start_load(last, kind);
    expect(text("%s %s", name, cause));
    stop_load();
    make_slow(name, 1, "");
}

TEST_EACH(each_slow_stage_of_a_chain_is_named, rounds() ? rounds() * 9 : 1)
{
    process *supervisor = up(CHAIN);
    chain_stage *last = connect_to("d", 1);

    for (int i = 0; i < 4; i++) {
        int mix = rounds() ? round : 4 * i + 1;
        try_slowing(last, names[i], workloads[mix / 3 % 3], ways[mix % 3]);
    }
    start_load(last, SLOW_READER);
    expect("consumer of d");
    stop_load();
    expect("none");
    ck_assert_str_eq(json_string_value(part_of(look("-i 0.1"), "sentence")), "All is idle.");
    chain_stage_close(last);
    down(supervisor);
}

TEST_EACH(a_slow_branch_is_named_and_not_the_stage_that_waits_for_it, rounds() ? rounds() * 6 : 1)
{
    process *supervisor = up(SERVICES SOURCE("a") SOURCE("other") STAGE(
        "b", "a", "") "  zip: {run: " TESTS_DIR
                      "/stage, needs: [b, other], config: {before: b, beside: other}}");
    chain_stage *last = connect_to("zip", 1);

    try_slowing(last, "other", workloads[round / 3 % 2], ways[(round + 1) % 3]);
    try_slowing(last, "zip", workloads[round / 3 % 2], ways[(round + 1) % 3]);
    chain_stage_close(last);
    down(supervisor);
}

TEST_EACH(one_slow_replica_is_named_even_after_a_restart, rounds() ? rounds() * 3 : 1)
{
    process *supervisor =
        up(SERVICES SOURCE("a") STAGE("b", "a", ", replicas: 2") STAGE("c", "b", ""));
    chain_stage *last = connect_to("c", 1);

    start_load(last, UNARY);
    pid_t victim = (pid_t)json_integer_value(part_of(status_of("b"), "processes.1.pid"));
    kill(victim, SIGKILL);
    wait_until(count_of("b", "restarts") == 1 && count_of("b", "ready") == 2);
    make_slow("b", 2, ways[(round + 1) % 3]);
    expect(round % 3 == 0 ? "b.2 slow" : text("b.2 %s", ways[(round + 1) % 3]));
    ck_assert_int_eq(json_integer_value(part_of(look("-i 0.1"), "services.1.restarts")), 1);
    stop_load();
    chain_stage_close(last);
    down(supervisor);
}

TEST(a_hung_process_is_named_and_the_others_are_still_shown)
{
    process *supervisor = up(SERVICES SOURCE("a") STAGE("b", "a", ", hang_timeout: never"));
    pid_t hung = pid_of("b");

    kill(hung, SIGSTOP);
    json_t *picture = look("-i 0.1");
    kill(hung, SIGCONT);
    ck_assert_str_eq(bottleneck_in(picture), "b unresponsive");
    assert_contains(json_string_value(part_of(picture, "sentence")), "blocked or stopped");
    ck_assert_uint_eq(json_array_size(part_of(picture, "services.0.methods")), 4);
    down(supervisor);
}

TEST(a_callee_that_is_not_watched_or_has_died_is_named_by_its_caller)
{
    process *source, *relay;
    const char *source_url = start_stage("source", "", &source);
    const char *relay_url = start_stage("relay", text("--config before=%s", source_url), &relay);
    chain_stage *stage = chain_stage_connect(NULL, relay_url);

    run(0, "weir call %s Slow '{\"by\": \"delay\"}'", source_url);
    start_load(stage, UNARY);
    wait_until(!strcmp(bottleneck_in(look(text("-i 0.2 %s", relay_url))),
                       text("%s unwatched", source_url)));

    process *top = start("weir top -i 0.1 %s %s", source_url, relay_url);
    await_output(top, "source is the bottleneck: a call to Ask takes");
    stop(source, SIGKILL);
    await_output(top, "source is the bottleneck: it is unreachable, and relay is calling it.");
    stop_load();
    chain_stage_close(stage);
}

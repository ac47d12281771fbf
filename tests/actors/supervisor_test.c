/* Supervision trees. */
#include "cast.h"

#include "core/random.h"

static weir_actor *root, *a, *b, *c;

static void plant(weir_policy policy, weir_restart kind_of_b)
{
    root = supervise(policy);
    a = add_child(root, "a", WEIR_PERMANENT);
    b = add_child(root, "b", kind_of_b);
    c = add_child(root, "c", WEIR_PERMANENT);
    assert_journal("+a +b +c");
}

static weir_actor *nest(weir_actor *supervisor, weir_policy policy)
{
    return held(weir_supervisor_nest(supervisor, &policy, NULL));
}

#define assert_fate(actor, expected) ck_assert_str_eq(outcome_of(weir_actor_watch(actor)), expected)

TEST_EACH(each_strategy_restarts_its_children_in_order, 3)
{
    static const char *const expected[] = {
        [WEIR_ONE_FOR_ONE] = "-b(internal) +b",
        [WEIR_ONE_FOR_ALL] = "-b(internal) -c -a +a +b +c",
        [WEIR_REST_FOR_ONE] = "-b(internal) -c +b +c",
    };
    plant((weir_policy){.strategy = (weir_strategy)round}, WEIR_PERMANENT);
    tell(b, "crash");
    assert_journal(expected[round]);
}

TEST_EACH(each_kind_of_child_is_restarted_when_it_should_be, 6)
{
    static const struct {
        weir_restart kind;
        bool crashes;
        const char *journal, *fate;
    } cases[] = {
        {WEIR_PERMANENT, true, "-b(internal) +b", ""},
        {WEIR_PERMANENT, false, "-b +b", ""},
        {WEIR_TRANSIENT, true, "-b(internal) +b", ""},
        {WEIR_TRANSIENT, false, "-b", "complete"},
        {WEIR_TEMPORARY, true, "-b(internal)", "error(internal)"},
        {WEIR_TEMPORARY, false, "-b", "complete"},
    };
    plant((weir_policy){0}, cases[round].kind);
    if (cases[round].crashes)
        tell(b, "crash");
    else
        weir_actor_stop(b);
    assert_journal(cases[round].journal);
    assert_fate(b, cases[round].fate);
}

TEST(a_temporary_child_neither_causes_nor_survives_a_group_restart)
{
    plant((weir_policy){.strategy = WEIR_ONE_FOR_ALL}, WEIR_TEMPORARY);
    tell(add_child(root, "d", WEIR_TEMPORARY), "crash");
    assert_journal("+d -d(internal)");
    tell(a, "crash");
    assert_journal("-a(internal) -c -b +a +c");
    assert_fate(b, "complete");
}

TEST(a_dismissed_child_is_not_restarted)
{
    plant((weir_policy){.strategy = WEIR_ONE_FOR_ALL}, WEIR_PERMANENT);
    weir_actor_dismiss(b);
    assert_journal("-b");
    assert_fate(b, "complete");
}

TEST(mail_and_names_last_through_a_restart)
{
    plant((weir_policy){0}, WEIR_PERMANENT);
    assert_ok(weir_actor_register(b, "b"));
    tell(b, "crash");
    tell(b, "next");
    assert_journal("-b(internal) +b b:next");
    ck_assert_ptr_eq(held(weir_actor_find("b")), b);
}

TEST(each_child_starts_once_the_one_before_has_even_in_a_nested_supervisor)
{
    root = supervise((weir_policy){0});
    add_child(nest(root, (weir_policy){0}), "slow1", WEIR_PERMANENT);
    add_child(root, "slow2", WEIR_PERMANENT);
    weir_probe *ready = probe_of(weir_actor_sync(root));

    assert_journal("+slow1");
    weir_clock_advance(loop, WEIR_MS(10));
    assert_journal("!slow1 +slow2");
    assert_signals(ready, "");
    weir_clock_advance(loop, WEIR_MS(10));
    assert_signals(ready, "complete");
    weir_probe_free(ready);
}

TEST_EACH(a_tree_stops_in_reverse_order_however_it_is_ended, 3)
{
    plant((weir_policy){0}, WEIR_PERMANENT);
    weir_actor *branch = nest(root, (weir_policy){0});
    add_child(branch, "x", WEIR_PERMANENT);
    add_child(branch, "y", WEIR_PERMANENT);
    add_child(root, "d", WEIR_PERMANENT);
    assert_journal("+x +y +d");

    if (round == 0)
        weir_actor_stop(root);
    else if (round == 1)
        weir_actor_exit(root, NULL);
    else
        use_real_clock(); /* which frees the loop */
    assert_journal("-d -y -x -c -b -a");
    assert_fate(a, "complete");
    assert_fate(branch, "complete");
    assert_fate(add_child(root, "late", WEIR_PERMANENT), "error(unavailable)");
}

TEST(restarts_back_off_with_jitter_while_mail_waits)
{
    plant((weir_policy){0}, WEIR_PERMANENT);
    tell(b, "crash");
    assert_journal("-b(internal) +b");

    for (weir_time full = WEIR_MS(100); full <= WEIR_MS(400); full *= 2) {
        tell(b, "crash");
        tell(b, "patient");
        weir_clock_advance(loop, full / 2 - 1);
        assert_journal("-b(internal)");
        weir_clock_advance(loop, full / 2 + 1);
        assert_journal("+b b:patient");
    }
}

TEST(a_supervisor_stops_promptly_while_a_child_backs_off)
{
    plant((weir_policy){0}, WEIR_PERMANENT);
    tell(b, "crash");
    tell(b, "crash");
    assert_journal("-b(internal) +b -b(internal)");
    weir_actor_stop(root);
    assert_journal("-c -a");
    ck_assert_uint_eq(weir_clock_pending_timers(loop), 0);
}

TEST(restarts_outside_the_window_are_forgiven_and_one_too_many_inside_is_not)
{
    plant((weir_policy){.max_restarts = 2, .window = WEIR_SECONDS(15)}, WEIR_PERMANENT);
    for (int i = 0; i < 10; i++) {
        weir_clock_advance(loop, WEIR_SECONDS(10));
        tell(b, "crash");
        assert_journal("-b(internal) +b");
    }
    tell(a, "crash");
    assert_journal("-a(internal) -c -b");

    weir_probe *fate = probe_of(weir_actor_watch(root));
    assert_contains(weir_probe_error(fate)->message, "after 2 restarts within 15 s: boom");
    assert_fate(a, "error(internal)");
    weir_probe_free(fate);
}

TEST(a_child_that_cannot_start_holds_back_later_ones_until_the_supervisor_gives_up)
{
    root = supervise((weir_policy){.max_restarts = 2});
    add_child(root, "a", WEIR_PERMANENT);
    add_child(root, "bad", WEIR_PERMANENT);
    c = add_child(root, "c", WEIR_PERMANENT);

    weir_clock_advance(loop, WEIR_SECONDS(1));
    assert_journal("+a +bad -bad(not_found) +bad -bad(not_found) +bad -bad(not_found) -a");
    assert_fate(root, "error(aborted)");
    assert_fate(c, "error(unavailable)");
}

TEST(a_supervisor_that_gives_up_is_restarted_with_its_children_by_its_own)
{
    root = supervise((weir_policy){.strategy = WEIR_REST_FOR_ONE, .max_restarts = 1});
    weir_actor *branch = nest(root, (weir_policy){.max_restarts = 1});
    a = add_child(branch, "a", WEIR_PERMANENT);
    b = add_child(branch, "b", WEIR_PERMANENT);
    add_child(root, "c", WEIR_PERMANENT);
    assert_journal("+a +b +c");

    tell(b, "crash");
    tell(b, "crash");
    assert_journal("-b(internal) +b -b(internal) -a -c +a +b +c");
    tell(a, "crash");
    tell(a, "crash");
    assert_journal("-a(internal) +a -a(internal) -b -c");
    assert_fate(root, "error(aborted)");
}

TEST(a_crash_during_a_group_restart_widens_it)
{
    root = supervise((weir_policy){.strategy = WEIR_REST_FOR_ONE});
    a = add_child(root, "a", WEIR_PERMANENT);
    b = add_child(root, "slow", WEIR_PERMANENT);
    add_child(root, "c", WEIR_PERMANENT);
    weir_clock_advance(loop, WEIR_MS(10));
    tell(b, "crash");
    assert_journal("+a +slow !slow +c -slow(internal) -c +slow");

    tell(a, "crash");
    weir_clock_advance(loop, WEIR_MS(10));
    assert_journal("-a(internal) -slow +a +slow !slow +c");
}

/* ---- Any sequence of mishaps ---- */

enum {
    MEMBERS = 12
};

static int lives[MEMBERS];

static weir_mono *member_start(void *state, weir_actor *self, weir_value argument)
{
    int64_t index = *(int64_t *)state = weir_as_int(argument);
    ck_assert_int_eq(lives[index]++, 0);
    return index % 3 ? NULL : weir_mono_delay(WEIR_MS(3));
}

static void member_stop(void *state, const weir_error *reason)
{
    lives[*(int64_t *)state]--;
}

static uint64_t draw(uint64_t *seed, uint64_t below)
{
    return weir_mix(++*seed, 0x9e3779b97f4a7c15U) % below;
}

static void befall(weir_actor *actor, uint64_t mishap)
{
    if (mishap == 0)
        weir_actor_dismiss(actor);
    else if (mishap < 40)
        weir_actor_stop(actor);
    else
        weir_actor_exit(actor, NULL);
}

TEST_EACH(whatever_befalls_a_tree_each_child_ends_up_running_once_or_dead, 12)
{
    static const weir_actor_type member = {
        .state_size = sizeof(int64_t),
        .start = member_start,
        .stop = member_stop,
    };
    uint64_t seed = (uint64_t)round << 32;
    weir_actor *members[MEMBERS], *branches[3];
    weir_policy policy = {.max_restarts = 100000, .backoff = WEIR_MS(1), .max_backoff = WEIR_MS(4)};

    policy.strategy = (weir_strategy)(round % 3);
    root = supervise(policy);
    for (int i = 0; i < 3; i++) {
        policy.strategy = (weir_strategy)i;
        branches[i] = nest(root, policy);
    }
    for (int i = 0; i < MEMBERS; i++) {
        weir_restart kind = i < 6 ? WEIR_PERMANENT : (weir_restart)draw(&seed, 3);
        weir_actor_options options = {.argument = weir_int(i), .restart = kind};
        members[i] = held(weir_supervisor_add(branches[draw(&seed, 3)], &member, &options));
    }
    for (int step = 0; step < 300; step++) {
        if (draw(&seed, 10) == 0)
            befall(branches[draw(&seed, 3)], 1 + draw(&seed, 99));
        befall(members[draw(&seed, MEMBERS)], draw(&seed, 100));
        if (draw(&seed, 2))
            weir_clock_advance(loop, WEIR_MS((weir_time)draw(&seed, 8)));
    }

    weir_clock_advance(loop, WEIR_SECONDS(10));
    for (int i = 0; i < MEMBERS; i++) {
        ck_assert_str_eq(outcome_of(weir_actor_sync(members[i])),
                         lives[i] ? "complete" : "error(unavailable)");
        assert_fate(members[i], lives[i] ? "" : "complete");
    }
    weir_actor_stop(root);
    assert_fate(root, "complete");
    for (int i = 0; i < MEMBERS; i++)
        ck_assert_int_eq(lives[i], 0);
}

static void count_stop(void *state, const weir_error *reason)
{
    lives[0]++;
}

TEST(a_supervisor_copes_with_very_many_children)
{
    static const weir_actor_type counted = {.stop = count_stop};
    root = supervise((weir_policy){.strategy = WEIR_ONE_FOR_ALL});
    a = held(weir_supervisor_add(root, &counted, NULL));
    for (int i = 1; i < 10000; i++)
        weir_actor_unref(weir_supervisor_add(root, &counted, NULL));

    ck_assert_str_eq(outcome_of(weir_actor_sync(root)), "complete");
    weir_actor_stop(a);
    ck_assert_str_eq(outcome_of(weir_actor_sync(a)), "complete");
    weir_actor_stop(root);
    assert_fate(root, "complete");
    ck_assert_int_eq(lives[0], 20000);
}

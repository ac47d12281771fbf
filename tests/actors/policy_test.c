/* The restart policy, which actors and processes share. */
#include "supervision/policy.h"
#include "support/test.h"

static weir_policy policy;
static weir_intensity intensity;
static weir_streak streak;

static weir_decision crash(weir_time started, weir_time now, double luck)
{
    weir_exit event = {.failed = true, .started = started, .now = now, .luck = luck};
    return weir_policy_decide(&policy, &intensity, &streak, event);
}

TEST(delays_begin_at_nothing_and_double_up_to_the_most)
{
    static const int expected_ms[] = {0, 100, 200, 400, 800, 1600, 3200, 5000, 5000};
    weir_time now = 0;

    policy.max_restarts = 100;
    for (size_t i = 0; i < WEIR_COUNT(expected_ms); i++) {
        weir_decision decision = crash(now, now, 0);
        ck_assert_int_eq(decision.action, WEIR_RESTART);
        ck_assert_int_eq(decision.delay, WEIR_MS(expected_ms[i]));
        now += decision.delay;
    }
    ck_assert_int_eq(crash(now, now + WEIR_SECONDS(5), 0).delay, 0); /* a long run is forgiven */
}

TEST(jitter_takes_up_to_half_off)
{
    crash(0, 0, 0.5);
    ck_assert_int_eq(crash(0, 0, 0.5).delay, WEIR_MS(75));
    weir_time luckiest = crash(0, 0, 0.999999).delay;
    ck_assert(luckiest >= WEIR_MS(100) && luckiest < WEIR_MS(101));
}

TEST(the_window_slides)
{
    policy = (weir_policy){.max_restarts = 2, .window = 100, .max_backoff = 1};
    ck_assert_int_eq(crash(0, 90, 0).action, WEIR_RESTART);
    ck_assert_int_eq(crash(0, 110, 0).action, WEIR_RESTART);
    ck_assert_int_eq(crash(0, 189, 0).action, WEIR_GIVE_UP);
    ck_assert_int_eq(crash(0, 190, 0).action, WEIR_RESTART);
    ck_assert_int_eq(crash(0, 209, 0).action, WEIR_GIVE_UP);
}

TEST_EACH(a_crash_loop_meets_the_limit_after_any_uptime_and_with_any_backoff, 2)
{
    weir_time started = 0, now = WEIR_SECONDS(1000000);
    unsigned restarts = 0;

    policy.backoff = round ? WEIR_SECONDS(60) : 0; /* longer than the window */
    for (weir_decision next; (next = crash(started, now, 0)).action == WEIR_RESTART;) {
        ck_assert_uint_lt(restarts++, 5);
        started = now + next.delay;
        now = started + WEIR_MS(1);
    }
    ck_assert_uint_eq(restarts, 5);
}

TEST(a_child_that_is_left_down_does_not_count_against_the_limit)
{
    weir_exit finished = {.restart = WEIR_TRANSIENT}, failed = {WEIR_TEMPORARY, .failed = true};

    policy.max_restarts = 1;
    ck_assert_int_eq(weir_policy_decide(&policy, &intensity, &streak, finished).action, WEIR_LEAVE);
    ck_assert_int_eq(weir_policy_decide(&policy, &intensity, &streak, failed).action, WEIR_LEAVE);
    ck_assert_int_eq(crash(0, 0, 0).action, WEIR_RESTART);
    ck_assert_int_eq(crash(0, 0, 0).action, WEIR_GIVE_UP);
    weir_intensity_clear(&intensity);
    ck_assert_int_eq(crash(0, 0, 0).action, WEIR_RESTART);
}

TEST(each_strategy_affects_its_own_children)
{
    for (size_t place = 0; place < 3; place++) {
        ck_assert_int_eq(weir_policy_affects(WEIR_ONE_FOR_ONE, 1, place), place == 1);
        ck_assert_int_eq(weir_policy_affects(WEIR_REST_FOR_ONE, 1, place), place >= 1);
        ck_assert(weir_policy_affects(WEIR_ONE_FOR_ALL, 1, place));
    }
}

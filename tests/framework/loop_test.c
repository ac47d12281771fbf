#include "support/test.h"

#include "loop/loop.h"

#include <weir/operators.h>

#include <stdlib.h>

enum {
    TIMERS = 500
};

static struct alarm {
    weir_timer timer;
    weir_time expected; /* or -1 if it should not fire */
} alarms[TIMERS];

static void ring(weir_timer *timer)
{
    struct alarm *alarm = WEIR_CONTAINER(timer, struct alarm, timer);
    ck_assert_int_eq(weir_now(loop), alarm->expected);
    alarm->expected = -1;
}

TEST_EACH(timers_fire_at_their_own_times_however_they_are_started_and_stopped, 5)
{
    unsigned seed = (unsigned)round;
    for (int i = 0; i < TIMERS; i++)
        alarms[i].expected = -1;
    for (int i = 0; i < 5000; i++) {
        struct alarm *alarm = &alarms[rand_r(&seed) % TIMERS];
        weir_time delay = rand_r(&seed) % 1000;
        if (delay % 4 == 0) {
            weir_timer_stop(loop, &alarm->timer);
            alarm->expected = -1;
        } else {
            weir_timer_start(loop, &alarm->timer, delay, ring);
            alarm->expected = weir_now(loop) + delay;
        }
        weir_clock_advance(loop, rand_r(&seed) % 3);
    }
    weir_clock_advance(loop, 1000);
    for (int i = 0; i < TIMERS; i++)
        ck_assert_int_eq(alarms[i].expected, -1);
}

enum {
    POSTS = 20000
};

struct sender {
    weir_loop *target;
    int sent, received;
};

static void receive(void *context)
{
    struct sender *sender = context;
    sender->received++;
}

static void send_all(void *context)
{
    struct sender *sender = context;
    for (; sender->sent < POSTS; sender->sent++)
        weir_loop_call(sender->target, receive, sender);
}

TEST(every_call_from_other_threads_runs_before_the_loop_is_freed)
{
    weir_loop *target = weir_loop_start("target");
    struct sender senders[3] = {{target}, {target}, {target}};
    uv_thread_t threads[3];

    for (int i = 0; i < 3; i++)
        uv_thread_create(&threads[i], send_all, &senders[i]);
    for (int i = 0; i < 3; i++)
        uv_thread_join(&threads[i]);
    weir_loop_free(target);
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(senders[i].received, POSTS);
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

TEST(an_attached_loop_keeps_libuv_running_only_while_it_has_work)
{
    uv_loop_t uv;
    uv_loop_init(&uv);
    weir_loop *attached = weir_loop_attach(&uv);
    bool completed = false;

    weir_flux_subscribe(weir_flux_delay_subscription(weir_flux_range(0, 1000), WEIR_MS(3)),
                        weir_loop_scope(attached),
                        &(weir_subscriber){.context = &completed, .complete = set_flag});
    uv_run(&uv, UV_RUN_DEFAULT);
    ck_assert(completed);
    weir_loop_free(attached);
    ck_assert_int_eq(uv_loop_close(&uv), 0);
}

/* ---- The polling policy ---- */

/* Runs out of work at `now`, and returns how long the loop polls if nothing comes. */
static weir_time poll_in_vain(weir_polling *polling, weir_time now)
{
    weir_time spent = 0;
    while (weir_polling_continue(polling, now + spent))
        spent += WEIR_US(1);
    return spent;
}

TEST(polling_starts_only_after_traffic_that_it_would_have_caught)
{
    weir_polling polling = {0};
    ck_assert_int_eq(poll_in_vain(&polling, WEIR_SECONDS(1)), 0);
    weir_polling_traffic(&polling, WEIR_SECONDS(2)); /* a wake-up, and then what it was for */
    weir_polling_traffic(&polling, WEIR_SECONDS(2));
    ck_assert_int_eq(poll_in_vain(&polling, WEIR_SECONDS(2)), 0);
    weir_polling_traffic(&polling, WEIR_SECONDS(2) + WEIR_US(50));
    ck_assert_int_ge(poll_in_vain(&polling, WEIR_SECONDS(2) + WEIR_US(50)), WEIR_POLL_WINDOW);
}

TEST(polling_that_keeps_missing_takes_under_three_percent_of_a_core)
{
    weir_polling polling = {0};
    weir_time spent = 0;
    for (weir_time now = WEIR_MS(1); now < WEIR_SECONDS(10); now += WEIR_MS(1)) {
        weir_polling_traffic(&polling, now);
        spent += poll_in_vain(&polling, now);
        weir_polling_traffic(&polling, now + WEIR_US(100));
        spent += poll_in_vain(&polling, now + WEIR_US(100));
    }
    ck_assert_int_gt(spent, 0);
    ck_assert_int_lt(spent, WEIR_MS(300));
}

TEST(polling_stops_while_the_core_is_contended_and_resumes_later)
{
    weir_polling polling = {0};
    poll_in_vain(&polling, 0);
    weir_polling_traffic(&polling, 0);
    ck_assert(weir_polling_continue(&polling, 0));
    weir_polling_yielded(&polling, 0, WEIR_MS(8));
    ck_assert_int_eq(poll_in_vain(&polling, WEIR_MS(8)), 0);

    weir_polling_traffic(&polling, WEIR_SECONDS(1));
    ck_assert_int_eq(poll_in_vain(&polling, WEIR_SECONDS(1)), 0);
    weir_polling_traffic(&polling, WEIR_SECONDS(1));
    ck_assert_int_gt(poll_in_vain(&polling, WEIR_SECONDS(1)), 0);
}

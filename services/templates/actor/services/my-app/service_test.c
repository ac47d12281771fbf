#include "fixture.h"

#include "my_app.weir.h"

static my_app_board *client;

static void set_up(void)
{
    weir_test_serve(loop, "my-app", &service);
    client = my_app_board_connect(weir_loop_scope(loop), "my-app");
}

static void add(char *player, int64_t points)
{
    weir_mono *total = my_app_board_add(client, &MY_APP_SCORE(.player = player, .points = points));
    weir_mono_subscribe(total, weir_loop_scope(loop), NULL);
    weir_clock_advance(loop, 0);
}

static weir_probe *watch(void)
{
    return weir_probe_subscribe(loop, my_app_board_watch(client, &MY_APP_WATCH_REQUEST()));
}

static int64_t latest_points(const weir_probe *probe)
{
    weir_list scores = weir_probe_items(probe);
    ck_assert_uint_gt(scores.count, 0);
    return my_app_as_score(scores.items[scores.count - 1])->points;
}

START_TEST(a_watcher_gets_the_totals_and_then_each_change)
{
    add("red", 1);
    add("red", 2);
    weir_probe *probe = watch();
    weir_probe_request(probe, WEIR_UNBOUNDED);
    ck_assert_int_eq(latest_points(probe), 3);

    add("red", 4);
    ck_assert_int_eq(latest_points(probe), 7);
    ck_assert_uint_eq(weir_probe_items(probe).count, 2);
    weir_probe_free(probe);
}
END_TEST

START_TEST(a_slow_watcher_skips_to_the_latest_total)
{
    weir_probe *probe = watch();
    weir_probe_request(probe, 1);
    for (int i = 0; i < 5000; i++)
        add("red", 1);

    weir_probe_request(probe, WEIR_UNBOUNDED);
    ck_assert_int_eq(latest_points(probe), 5000);
    ck_assert_uint_lt(weir_probe_items(probe).count, 5000);
    weir_probe_free(probe);
}
END_TEST

int main(void)
{
    return RUN_TESTS(set_up, a_watcher_gets_the_totals_and_then_each_change,
                     a_slow_watcher_skips_to_the_latest_total);
}

#include "fixture.h"

#include "my_app.weir.h"

static my_app_ticker *client;

static void set_up(void)
{
    weir_test_serve(loop, "my-app", &service);
    client = my_app_ticker_connect(weir_loop_scope(loop), "my-app");
}

static weir_probe *watch(uint64_t after, int64_t demand)
{
    weir_flux *ticks = my_app_ticker_watch(client, &MY_APP_POSITION(.after = after));
    return weir_probe_subscribe_in(weir_loop_scope(loop), ticks, demand);
}

START_TEST(it_ticks_ten_times_a_second_from_the_position)
{
    weir_probe *probe = watch(40, WEIR_UNBOUNDED);
    weir_clock_advance(loop, WEIR_SECONDS(1));

    weir_list ticks = weir_probe_items(probe);
    ck_assert_uint_eq(ticks.count, 10);
    ck_assert_uint_eq(my_app_as_tick(ticks.items[0])->number, 41);
    weir_probe_free(probe);
}
END_TEST

START_TEST(it_sends_only_what_is_asked_for)
{
    weir_probe *probe = watch(0, 3);
    weir_clock_advance(loop, WEIR_SECONDS(3600));
    ck_assert_uint_eq(weir_probe_items(probe).count, 3);
    ck_assert_ptr_null(weir_probe_error(probe));
    weir_probe_free(probe);
}
END_TEST

int main(void)
{
    return RUN_TESTS(set_up, it_ticks_ten_times_a_second_from_the_position,
                     it_sends_only_what_is_asked_for);
}

#include "fixture.h"

#include "my_app.weir.h"

static weir_test_service *prices;
static my_app_till *client;

static void set_up(void)
{
    prices = weir_test_fake(loop, "my-app-prices", &my_app_prices_interface);
    weir_test_serve(loop, "my-app", &service);
    client = my_app_till_connect(weir_loop_scope(loop), "my-app");
}

static weir_probe *total_two_lines(void)
{
    MyApp__Line *lines[] = {&MY_APP_LINE(.product = "tea"), &MY_APP_LINE(.product = "cup")};
    weir_mono *total = my_app_till_total(client, &MY_APP_BASKET(.lines = lines, .n_lines = 2));
    return weir_probe_subscribe_in(weir_loop_scope(loop), weir_mono_as_flux(total), 1);
}

START_TEST(it_adds_up_the_price_of_each_line)
{
    weir_test_reply(prices, "Quote", weir_flux_just(weir_message(&MY_APP_PRICE(.cents = 150))));
    weir_probe *probe = total_two_lines();

    ck_assert_uint_eq(weir_test_requests(prices, "Quote").count, 2);
    ck_assert_int_eq(my_app_as_price(weir_probe_items(probe).items[0])->cents, 300);
    weir_probe_free(probe);
}
END_TEST

START_TEST(it_gives_up_on_a_price_after_two_seconds)
{
    weir_test_reply(prices, "Quote", weir_flux_never());
    weir_probe *probe = total_two_lines();

    weir_clock_advance(loop, WEIR_SECONDS(2));
    ck_assert_str_eq(weir_probe_signals(probe), "error(deadline_exceeded)");
    ck_assert_uint_eq(weir_test_open_calls(prices), 0);
    weir_probe_free(probe);
}
END_TEST

int main(void)
{
    return RUN_TESTS(set_up, it_adds_up_the_price_of_each_line,
                     it_gives_up_on_a_price_after_two_seconds);
}

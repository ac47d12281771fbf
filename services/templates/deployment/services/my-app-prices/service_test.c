#include "fixture.h"

#include "my_app.weir.h"

static my_app_prices *client;

static void set_up(void)
{
    weir_test_serve(loop, "my-app-prices", &service);
    client = my_app_prices_connect(weir_loop_scope(loop), "my-app-prices");
}

START_TEST(it_multiplies_by_the_quantity)
{
    weir_mono *price = my_app_prices_quote(client, &MY_APP_LINE(.product = "tea", .quantity = 2));
    weir_probe *probe = weir_probe_subscribe_in(weir_loop_scope(loop), weir_mono_as_flux(price), 1);

    ck_assert_int_eq(my_app_as_price(weir_probe_items(probe).items[0])->cents, 900);
    weir_probe_free(probe);
}
END_TEST

int main(void)
{
    return RUN_TESTS(set_up, it_multiplies_by_the_quantity);
}

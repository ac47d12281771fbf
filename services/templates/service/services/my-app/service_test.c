#include "fixture.h"

#include "my_app.weir.h"

static my_app_greeter *client;

static void set_up(void)
{
    weir_test_serve(loop, "my-app", &service);
    client = my_app_greeter_connect(weir_loop_scope(loop), "my-app");
}

static weir_probe *greet(char *name)
{
    weir_mono *reply = my_app_greeter_greet(client, &MY_APP_GREET_REQUEST(.name = name));
    return weir_probe_subscribe_in(weir_loop_scope(loop), weir_mono_as_flux(reply), 1);
}

START_TEST(it_greets_by_name)
{
    weir_probe *probe = greet("world");
    ck_assert_uint_eq(weir_probe_items(probe).count, 1);
    ck_assert_str_eq(my_app_as_greeting(weir_probe_items(probe).items[0])->text, "Hello, world!");
    weir_probe_free(probe);
}
END_TEST

START_TEST(it_refuses_an_empty_name)
{
    weir_probe *probe = greet("");
    ck_assert_str_eq(weir_probe_signals(probe), "error(invalid_argument)");
    weir_probe_free(probe);
}
END_TEST

int main(void)
{
    return RUN_TESTS(set_up, it_greets_by_name, it_refuses_an_empty_name);
}

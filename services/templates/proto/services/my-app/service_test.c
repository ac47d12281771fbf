#include "fixture.h"

static weir_client *client;

static void set_up(void)
{
    weir_test_serve(loop, "my-app", &service);
    client = weir_client_connect(weir_loop_scope(loop), "my-app");
}

static void call_with_an_empty_request(const weir_method *method)
{
    weir_value request = weir_message_value(weir_message_default(method->request));
    weir_flux *replies = weir_shape_streams_requests(method->shape)
                             ? weir_client_channel(client, method, weir_flux_just(request))
                             : weir_client_call(client, method, request);
    weir_probe *probe = weir_probe_subscribe_in(weir_loop_scope(loop), replies, 1);

    const weir_error *error = weir_probe_error(probe);
    ck_assert_msg(!error || error->code != WEIR_UNIMPLEMENTED, "%s has no handler", method->name);
    weir_probe_free(probe);
}

START_TEST(each_method_has_a_handler_that_survives_an_empty_request)
{
    for (size_t i = 0; i < WEIR_COUNT(service.endpoints) && service.endpoints[i].interface; i++) {
        const weir_interface *interface = service.endpoints[i].interface;
        for (size_t j = 0; j < interface->method_count; j++)
            call_with_an_empty_request(&interface->methods[j]);
    }
}
END_TEST

int main(void)
{
    return RUN_TESTS(set_up, each_method_has_a_handler_that_survives_an_empty_request);
}

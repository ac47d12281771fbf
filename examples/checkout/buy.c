/* A plain client: connect, call, close. */
#include "shop.weir.h"

#include <weir/weir.h>

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: buy URL USER\n");
        return 2;
    }
    shop_checkout *checkout = shop_checkout_connect(NULL, argv[1]);
    Shop__PlaceOrder request =
        SHOP_PLACE_ORDER(.user_id = argv[2], .card = "4242", .address = "1 Mill Lane");

    weir_value reply;
    weir_error *error =
        weir_mono_block(shop_checkout_place(checkout, &request), WEIR_SECONDS(10), &reply);
    shop_checkout_close(checkout);
    if (error) {
        fprintf(stderr, "buy: %s\n", error->message);
        weir_error_unref(error);
        return 1;
    }

    const Shop__Order *order = shop_as_order(reply);
    printf("paid %" PRId64 " cents; tracking id %s\n", order->cents, order->tracking_id);
    weir_drop(reply);
    return 0;
}

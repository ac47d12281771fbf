/* Stands in for a warehouse, which takes a moment over each parcel. */
#include "shop.weir.h"

#include <weir/weir.h>

static weir_mono *send_parcel(void *state, weir_call *call, const Shop__Parcel *parcel)
{
    weir_scope *scope = weir_call_scope(call);
    char *tracking_id = weir_scope_format(scope, "T-%s", parcel->receipt_id);

    weir_log(scope, WEIR_INFO, "shipping %zu items to %s", parcel->n_items, parcel->address);
    weir_mono *shipment = weir_mono_just(weir_message(&SHOP_SHIPMENT(.tracking_id = tracking_id)));
    return weir_mono_delay_subscription(shipment, WEIR_MS(20));
}

int main(int argc, char **argv)
{
    const weir_service service = {.endpoints = {SHOP_SHIPPING_ENDPOINTS(.send = send_parcel)}};
    return weir_serve(argc, argv, &service);
}

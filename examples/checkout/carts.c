/* Knows one customer, "42", who wants tea and a kettle. Everybody else's cart is empty. */
#include "shop.weir.h"

#include <weir/weir.h>

#include <string.h>

static weir_mono *get(void *state, weir_call *call, const Shop__GetCart *request)
{
    Shop__Item *items[] = {
        &SHOP_ITEM(.product = "tea", .quantity = 3),
        &SHOP_ITEM(.product = "kettle", .quantity = 1),
    };
    size_t count = strcmp(request->user_id, "42") == 0 ? WEIR_COUNT(items) : 0;
    return weir_mono_just(weir_message(&SHOP_CART(.items = items, .n_items = count)));
}

int main(int argc, char **argv)
{
    return weir_serve(argc, argv, &(weir_service){.endpoints = {SHOP_CARTS_ENDPOINTS(.get = get)}});
}

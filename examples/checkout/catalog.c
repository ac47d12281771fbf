/* The price list. */
#include "shop.weir.h"

#include <weir/weir.h>

#include <string.h>

static const struct {
    const char *name;
    int64_t cents;
} products[] = {{"tea", 450}, {"kettle", 2900}, {"cup", 700}};

static weir_mono *quote(void *state, weir_call *call, const Shop__Item *item)
{
    for (size_t i = 0; i < WEIR_COUNT(products); i++) {
        if (strcmp(products[i].name, item->product) != 0)
            continue;
        int64_t cents = products[i].cents * item->quantity;
        return weir_mono_just(weir_message(&SHOP_PRICE(.cents = cents)));
    }
    return weir_mono_error(WEIR_NOT_FOUND, "the shop sells no '%s'", item->product);
}

int main(int argc, char **argv)
{
    const weir_service service = {.endpoints = {SHOP_CATALOG_ENDPOINTS(.quote = quote)}};
    return weir_serve(argc, argv, &service);
}

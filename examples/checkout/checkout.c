/* One call of five dependent steps, over four other services. */
#include "shop.weir.h"

#include <weir/weir.h>

struct checkout {
    shop_carts *carts;
    shop_catalog *catalog;
    shop_payments *payments;
    shop_shipping *shipping;
};

/* The frame: what the steps of one call share. */
struct order {
    struct checkout *self;
    const Shop__PlaceOrder *in;
    const Shop__Cart *cart;
    int64_t cents;
    const Shop__Receipt *receipt;
    const Shop__Shipment *shipment;
};

static weir_mono *get_cart(void *frame, weir_scope *scope)
{
    struct order *order = frame;
    Shop__GetCart request = SHOP_GET_CART(.user_id = order->in->user_id);
    return weir_into(shop_carts_get(order->self->carts, &request), &order->cart);
}

static weir_flux *quote(void *catalog, weir_value item, weir_scope *scope)
{
    return weir_mono_as_flux(shop_catalog_quote(catalog, shop_as_item(item)));
}

static void add_price(void *context, weir_value total, weir_value price, weir_sink *out)
{
    weir_emit(out, weir_int(weir_as_int(total) + shop_as_price(price)->cents));
}

/* Asks for all the prices at once. */
static weir_mono *price(void *frame, weir_scope *scope)
{
    struct order *order = frame;
    if (order->cart->n_items == 0)
        return weir_mono_error(WEIR_FAILED_PRECONDITION, "the cart is empty");

    weir_flux *items = shop_cart_items_flux(order->cart);
    weir_flux *prices = weir_flux_flat_map(items, quote, order->self->catalog);
    return weir_into(weir_flux_reduce(prices, weir_int(0), add_price, NULL), &order->cents);
}

static weir_mono *charge(void *frame, weir_scope *scope)
{
    struct order *order = frame;
    Shop__Charge request = SHOP_CHARGE(.card = order->in->card, .cents = order->cents);
    return weir_into(shop_payments_take(order->self->payments, &request), &order->receipt);
}

static weir_mono *ship(void *frame, weir_scope *scope)
{
    struct order *order = frame;
    Shop__Parcel parcel =
        SHOP_PARCEL(.address = order->in->address, .receipt_id = order->receipt->id,
                    .items = order->cart->items, .n_items = order->cart->n_items);
    return weir_into(shop_shipping_send(order->self->shipping, &parcel), &order->shipment);
}

static weir_mono *reply(void *frame, weir_scope *scope)
{
    const struct order *order = frame;
    Shop__Order placed = SHOP_ORDER(.cents = order->cents, .receipt_id = order->receipt->id,
                                    .tracking_id = order->shipment->tracking_id);
    return weir_mono_just(weir_message(&placed));
}

static weir_mono *place(void *state, weir_call *call, const Shop__PlaceOrder *request)
{
    struct order order = {.self = state, .in = request};
    return WEIR_STEPS(order, get_cart, price, weir_commit, charge, ship, reply);
}

static weir_mono *start(void *state, weir_scope *scope)
{
    *(struct checkout *)state = (struct checkout){
        .carts = shop_carts_connect(scope, "carts"),
        .catalog = shop_catalog_connect(scope, "catalog"),
        .payments = shop_payments_connect(scope, "payments"),
        .shipping = shop_shipping_connect(scope, "shipping"),
    };
    return NULL;
}

int main(int argc, char **argv)
{
    const weir_service service = {
        .state_size = sizeof(struct checkout),
        .start = start,
        .endpoints = {SHOP_CHECKOUT_ENDPOINTS(.place = place)},
    };
    return weir_serve(argc, argv, &service);
}

#include "service.h"

#include "my_app.weir.h"

struct till {
    my_app_prices *prices;
};

static weir_flux *quote(void *context, weir_value line, weir_scope *scope)
{
    struct till *self = context;
    weir_mono *price = my_app_prices_quote(self->prices, my_app_as_line(line));
    return weir_mono_as_flux(weir_mono_timeout(price, WEIR_SECONDS(2)));
}

static void add(void *context, weir_value sum, weir_value price, weir_sink *out)
{
    int64_t cents = my_app_as_price(sum)->cents + my_app_as_price(price)->cents;
    weir_emit(out, weir_message(&MY_APP_PRICE(.cents = cents)));
}

/* Asks for all the prices at once. The caller's deadline and cancellation pass on by themselves. */
static weir_mono *total(void *state, weir_call *call, const MyApp__Basket *basket)
{
    weir_flux *prices = weir_flux_flat_map(my_app_basket_lines_flux(basket), quote, state);
    return weir_flux_reduce(prices, weir_message(&MY_APP_PRICE()), add, NULL);
}

static weir_mono *start(void *state, weir_scope *scope)
{
    struct till *self = state;
    self->prices = my_app_prices_connect(scope, "my-app-prices");
    return NULL;
}

const weir_service service = {
    .state_size = sizeof(struct till),
    .start = start,
    .endpoints = {MY_APP_TILL_ENDPOINTS(.total = total)},
};

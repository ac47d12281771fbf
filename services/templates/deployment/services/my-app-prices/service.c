#include "service.h"

#include "my_app.weir.h"

static weir_mono *quote(void *state, weir_call *call, const MyApp__Line *line)
{
    if (strcmp(line->product, "tea") != 0)
        return weir_mono_error(WEIR_NOT_FOUND, "there is tea, but no '%s'", line->product);
    return weir_mono_just(weir_message(&MY_APP_PRICE(.cents = (int64_t)line->quantity * 450)));
}

const weir_service service = {
    .endpoints = {MY_APP_PRICES_ENDPOINTS(.quote = quote)},
};

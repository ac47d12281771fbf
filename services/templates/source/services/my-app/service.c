#include "service.h"

#include "my_app.weir.h"

/* Runs once for each tick that the caller has asked for. */
static void next_tick(void *state, weir_sink *out)
{
    uint64_t *last = state;
    weir_emit(out, weir_message(&MY_APP_TICK(.number = ++*last)));
}

static weir_flux *watch(void *state, weir_call *call, const MyApp__Position *position)
{
    uint64_t last = position->after; /* each stream gets a copy */
    return weir_flux_delay_elements(WEIR_GENERATE(last, next_tick), WEIR_MS(100));
}

const weir_service service = {
    .endpoints = {MY_APP_TICKER_ENDPOINTS(.watch = watch)},
};

/* Stands in for a card processor: it logs each charge and numbers the receipts. */
#include "shop.weir.h"

#include <weir/weir.h>

#include <inttypes.h>

struct payments {
    unsigned receipts;
};

static weir_mono *take(void *state, weir_call *call, const Shop__Charge *charge)
{
    struct payments *self = state;
    weir_scope *scope = weir_call_scope(call);
    if (!*charge->card)
        return weir_mono_error(WEIR_INVALID_ARGUMENT, "a charge needs a card");

    char *id = weir_scope_format(scope, "R%u", ++self->receipts);
    weir_log(scope, WEIR_INFO, "charged %" PRId64 " cents, receipt %s", charge->cents, id);
    return weir_mono_just(weir_message(&SHOP_RECEIPT(.id = id)));
}

int main(int argc, char **argv)
{
    const weir_service service = {
        .state_size = sizeof(struct payments),
        .endpoints = {SHOP_PAYMENTS_ENDPOINTS(.take = take)},
    };
    return weir_serve(argc, argv, &service);
}

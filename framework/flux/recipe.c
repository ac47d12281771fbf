#include "flux/operator.h"

weir_flux *weir_flux_ref(weir_flux *flux)
{
    weir_references_add(&flux->references);
    return flux;
}

void weir_flux_unref(weir_flux *flux)
{
    while (flux && weir_references_remove(&flux->references)) {
        weir_flux *source = flux->source;
        if (flux->kind->release)
            flux->kind->release(flux);
        weir_block_give(flux, flux->size);
        flux = source;
    }
}

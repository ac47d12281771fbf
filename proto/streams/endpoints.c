#include <string.h>

#include <weir/operators.h>
#include <weir/schema.h>

bool weir_endpoints_implement(const weir_endpoints *endpoints, const weir_method *method)
{
    void (*handler)(void);
    memcpy(&handler, (const char *)endpoints->handlers + method->index * sizeof handler,
           sizeof handler);
    return handler != NULL;
}

weir_flux *weir_endpoints_invoke(const weir_endpoints *endpoints, const weir_method *method,
                                 void *state, weir_call *call, weir_handler_input request)
{
    if (!weir_endpoints_implement(endpoints, method)) {
        weir_flux_unref(request.stream);
        return weir_flux_error(WEIR_UNIMPLEMENTED, "%s is not implemented", method->name);
    }
    weir_flux *replies = method->thunk(endpoints->handlers, state, call, request);
    if (replies)
        return replies;
    if (method->shape == WEIR_FIRE_AND_FORGET)
        return weir_flux_empty();
    return weir_flux_error(WEIR_INTERNAL, "the handler of %s returned NULL", method->name);
}

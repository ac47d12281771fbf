/* A service with every shape of method. With GARDEN_TOKEN set, it demands that token. */
#include "legacy.weir.h"
#include "modern.weir.h"

#include <weir/weir.h>

#include <stdlib.h>

struct garden {
    int32_t grown;
};

/* Tells how many trees have grown, and the caller's "season". */
static weir_mono *plant(void *state, weir_call *call, const Modern__Tree *request)
{
    const struct garden *self = state;
    if (request->weight < 0)
        return weir_mono_error(WEIR_NOT_FOUND, "no such tree");
    return weir_mono_just(weir_message(
        &MODERN_SCALARS(.an_int32 = self->grown, .text = weir_call_metadata(call, "season"))));
}

static void grow(void *state, weir_value item, weir_sink *out)
{
    struct garden *self = state;
    weir_emit(out, weir_message(&MODERN_TREE(.weight = ++self->grown)));
}

/* Gives `weight` trees, or no end of them. With a `note`, it then falls silent. */
static weir_flux *watch(void *state, weir_call *call, const Modern__Tree *request)
{
    weir_flux *counts = weir_flux_range(0, request->has_weight ? request->weight : INT32_MAX);
    return weir_flux_concat(weir_flux_map(counts, grow, state),
                            request->note ? weir_flux_never() : weir_flux_empty());
}

static weir_mono *gather(void *state, weir_call *call, weir_flux *requests)
{
    return modern_tree_collect_children(requests, &MODERN_TREE());
}

static weir_flux *graft(void *state, weir_call *call, weir_flux *requests)
{
    return requests;
}

static void water(void *state, weir_call *call, const Modern__Tree *request)
{
    ((struct garden *)state)->grown += request->weight;
}

static weir_error *admit(void *state, weir_call *call)
{
    const char *wanted = getenv("GARDEN_TOKEN");
    const char *token = weir_call_token(call);
    if (!wanted || (token && strcmp(token, wanted) == 0))
        return NULL;
    return weir_error_new(WEIR_UNAUTHENTICATED, "the gate is locked");
}

int main(int argc, char **argv)
{
    const weir_service service = {
        .state_size = sizeof(struct garden),
        .endpoints = {MODERN_GARDEN_ENDPOINTS(plant, watch, gather, graft, water),
                      PROTO_CLOCK_ENDPOINTS(.read = NULL)},
        .interceptors = {{.admit = admit}},
    };
    return weir_serve(argc, argv, &service);
}

#include "service.h"

#include "my_app.weir.h"

#include <math.h>

static bool is_finite(void *context, weir_value item)
{
    return isfinite(my_app_as_sample(item)->value);
}

static void add_sample(void *context, weir_value item, weir_sink *out)
{
    MyApp__Mean *mean = context;
    mean->samples++;
    mean->value += (my_app_as_sample(item)->value - mean->value) / (double)mean->samples;
    weir_emit(out, weir_message(mean));
}

static weir_flux *average(void *state, weir_call *call, weir_flux *samples)
{
    MyApp__Mean *mean = weir_scope_alloc(weir_call_scope(call), sizeof *mean); /* freed with it */
    *mean = MY_APP_MEAN();
    return weir_flux_map(weir_flux_filter(samples, is_finite, NULL), add_sample, mean);
}

const weir_service service = {
    .endpoints = {MY_APP_AVERAGER_ENDPOINTS(.average = average)},
};

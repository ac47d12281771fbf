/* Sources and operators. */
#pragma once

#include <weir/flux.h>

WEIR_BEGIN

weir_flux *weir_flux_just(weir_value item);
weir_flux *weir_flux_empty(void);
weir_flux *weir_flux_never(void);
weir_flux *weir_flux_error(weir_code code, const char *format, ...) WEIR_PRINTF(2, 3);
weir_flux *weir_flux_error_with(weir_error *error);
weir_flux *weir_flux_range(int64_t start, int64_t count);

typedef void (*weir_map_fn)(void *context, weir_value item, weir_sink *out);
weir_flux *weir_flux_map(weir_flux *source, weir_map_fn map, void *context);
weir_flux *weir_flux_delay_subscription(weir_flux *source, weir_time delay);

static inline weir_mono *weir_mono_just(weir_value item)
{
    return weir_flux_as_mono(weir_flux_just(item));
}

static inline weir_mono *weir_mono_empty(void)
{
    return weir_flux_as_mono(weir_flux_empty());
}

#define weir_mono_error(...) weir_flux_as_mono(weir_flux_error(__VA_ARGS__))

WEIR_END

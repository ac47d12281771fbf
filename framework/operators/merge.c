/* Streams as items, and merging as a flat_map over them. */
#include "core/value.h"
#include "operators/arguments.h"

static weir_flux *flux_in(const void *object)
{
    return *(weir_flux *const *)object;
}

static void copy_flux(void *block, const void *object)
{
    *(weir_flux **)block = weir_flux_ref(flux_in(object));
}

static void destroy_flux(void *copy)
{
    weir_flux_unref(flux_in(copy));
}

const weir_type weir_flux_type = {
    .name = "flux",
    .size = sizeof(weir_flux *),
    .copy = copy_flux,
    .destroy = destroy_flux,
};

weir_value weir_flux_value(weir_flux *flux)
{
    void *object;
    weir_value value = weir_value_create(&weir_flux_type, sizeof flux, &object);
    *(weir_flux **)object = flux;
    return value;
}

weir_flux *weir_as_flux(weir_value value)
{
    if (!weir_expect(value, &weir_flux_type))
        return weir_flux_empty();
    return weir_flux_ref(flux_in(value.as.object));
}

/* Consumes the sources, and gives them as items. */
static weir_flux *stream_of(weir_flux *const *sources, size_t count)
{
    weir_value *values = weir_alloc((count + 1) * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = weir_object(&weir_flux_type, &sources[i]);

    weir_flux *stream = weir_flux_from_array(values, count);
    for (size_t i = 0; i < count; i++)
        weir_flux_unref(sources[i]);
    weir_free(values);
    return stream;
}

static weir_flux *itself(void *context, weir_value item, weir_scope *scope)
{
    return weir_as_flux(item);
}

weir_flux *weir_flux_merge_all(weir_flux *const *sources, size_t count)
{
    return weir_flux_flat_map_limited(stream_of(sources, count), itself, NULL, WEIR_UNBOUNDED);
}

weir_flux *weir_flux_merge_sequential_all(weir_flux *const *sources, size_t count)
{
    return weir_flux_flat_map_sequential(stream_of(sources, count), itself, NULL, WEIR_UNBOUNDED);
}

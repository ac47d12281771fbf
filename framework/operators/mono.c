/* A Mono is a Flux of at most one item under another type, so each operator is written once. */
#include <weir/operators.h>

#define as_flux weir_mono_as_flux
#define as_mono weir_flux_as_mono
#define as_fluxes(monos) ((weir_flux *const *)(monos))

weir_mono *weir_mono_just(weir_value item)
{
    return as_mono(weir_flux_just(item));
}

weir_mono *weir_mono_empty(void)
{
    return as_mono(weir_flux_empty());
}

weir_mono *weir_mono_never(void)
{
    return as_mono(weir_flux_never());
}

weir_mono *weir_mono_error_with(weir_error *error)
{
    return as_mono(weir_flux_error_with(error));
}

weir_mono *weir_mono_defer(weir_mono_defer_fn make, void *context)
{
    return as_mono(weir_flux_defer((weir_flux_defer_fn)make, context));
}

weir_mono *weir_mono_using(void *(*acquire)(void *context), weir_mono_defer_fn use,
                           weir_action_fn release, void *context)
{
    return as_mono(weir_flux_using(acquire, (weir_flux_defer_fn)use, release, context));
}

weir_mono *weir_mono_delay(weir_time delay)
{
    return weir_mono_delay_subscription(weir_mono_just(weir_int(0)), delay);
}

weir_mono *weir_mono_map(weir_mono *source, weir_map_fn map, void *context)
{
    return as_mono(weir_flux_map(as_flux(source), map, context));
}

weir_mono *weir_mono_filter(weir_mono *source, weir_predicate_fn keep, void *context)
{
    return as_mono(weir_flux_filter(as_flux(source), keep, context));
}

weir_mono *weir_mono_flat_map(weir_mono *source, weir_mono_fn inner, void *context)
{
    return as_mono(weir_mono_flat_map_many(source, (weir_flux_fn)inner, context));
}

weir_flux *weir_mono_flat_map_iterable(weir_mono *source)
{
    return weir_flux_flat_map_iterable(as_flux(source));
}

weir_flux *weir_mono_expand(weir_mono *source, weir_flux_fn inner, void *context)
{
    return weir_flux_expand(as_flux(source), inner, context);
}

weir_mono *weir_mono_default_if_empty(weir_mono *source, weir_value fallback)
{
    return as_mono(weir_flux_default_if_empty(as_flux(source), fallback));
}

weir_mono *weir_mono_switch_if_empty(weir_mono *source, weir_mono *fallback)
{
    return as_mono(weir_flux_switch_if_empty(as_flux(source), as_flux(fallback)));
}

weir_mono *weir_mono_single(weir_mono *source)
{
    return weir_flux_single(as_flux(source));
}

weir_mono *weir_mono_has_element(weir_mono *source)
{
    return weir_flux_has_elements(as_flux(source));
}

weir_mono *weir_mono_then(weir_mono *source)
{
    return weir_flux_then(as_flux(source));
}

weir_mono *weir_mono_then_mono(weir_mono *source, weir_mono *next)
{
    return weir_flux_then_mono(as_flux(source), next);
}

weir_mono *weir_mono_then_return(weir_mono *source, weir_value item)
{
    return weir_mono_then_mono(source, weir_mono_just(item));
}

weir_flux *weir_mono_then_many(weir_mono *source, weir_flux *next)
{
    return weir_flux_then_many(as_flux(source), next);
}

weir_flux *weir_mono_repeat(weir_mono *source, int64_t times)
{
    return weir_flux_repeat(as_flux(source), times);
}

weir_mono *weir_mono_zip_all(weir_mono *const *sources, size_t count)
{
    return as_mono(weir_flux_zip_all(as_fluxes(sources), count));
}

weir_mono *weir_mono_zip_with(weir_mono *left, weir_mono *right, weir_combine_fn combine,
                              void *context)
{
    return as_mono(weir_flux_zip_with(as_flux(left), as_flux(right), combine, context));
}

weir_mono *weir_mono_when_all(weir_mono *const *sources, size_t count)
{
    return weir_flux_then(weir_flux_merge_all(as_fluxes(sources), count));
}

weir_mono *weir_mono_first_with_signal_all(weir_mono *const *sources, size_t count)
{
    return as_mono(weir_flux_first_with_signal_all(as_fluxes(sources), count));
}

weir_mono *weir_mono_first_with_value_all(weir_mono *const *sources, size_t count)
{
    return as_mono(weir_flux_first_with_value_all(as_fluxes(sources), count));
}

weir_mono *weir_mono_take_until_other(weir_mono *source, weir_flux *other)
{
    return as_mono(weir_flux_take_until_other(as_flux(source), other));
}

weir_mono *weir_mono_delay_subscription(weir_mono *source, weir_time delay)
{
    return as_mono(weir_flux_delay_subscription(as_flux(source), delay));
}

weir_mono *weir_mono_delay_element(weir_mono *source, weir_time delay)
{
    return as_mono(weir_flux_delay_elements(as_flux(source), delay));
}

weir_mono *weir_mono_delay_until(weir_mono *source, weir_flux_fn until, void *context)
{
    return as_mono(weir_flux_delay_until(as_flux(source), until, context));
}

weir_mono *weir_mono_take_for(weir_mono *source, weir_time duration)
{
    return as_mono(weir_flux_take_for(as_flux(source), duration));
}

weir_mono *weir_mono_timestamp(weir_mono *source)
{
    return as_mono(weir_flux_timestamp(as_flux(source)));
}

weir_mono *weir_mono_elapsed(weir_mono *source)
{
    return as_mono(weir_flux_elapsed(as_flux(source)));
}

weir_mono *weir_mono_timeout(weir_mono *source, weir_time limit)
{
    return as_mono(weir_flux_timeout(as_flux(source), limit));
}

weir_mono *weir_mono_timeout_fallback(weir_mono *source, weir_time limit, weir_mono *fallback)
{
    return as_mono(weir_flux_timeout_fallback(as_flux(source), limit, as_flux(fallback)));
}

weir_mono *weir_mono_on_error_return(weir_mono *source, weir_codes codes, weir_value fallback)
{
    return as_mono(weir_flux_on_error_return(as_flux(source), codes, fallback));
}

weir_mono *weir_mono_on_error_complete(weir_mono *source, weir_codes codes)
{
    return as_mono(weir_flux_on_error_complete(as_flux(source), codes));
}

weir_mono *weir_mono_on_error_resume(weir_mono *source, weir_codes codes,
                                     weir_mono_recover_fn recover, void *context)
{
    return as_mono(
        weir_flux_on_error_resume(as_flux(source), codes, (weir_flux_recover_fn)recover, context));
}

weir_mono *weir_mono_on_error_map(weir_mono *source, weir_error_map_fn map, void *context)
{
    return as_mono(weir_flux_on_error_map(as_flux(source), map, context));
}

weir_mono *weir_mono_retry(weir_mono *source, int64_t times)
{
    return as_mono(weir_flux_retry(as_flux(source), times));
}

weir_mono *weir_mono_retry_when(weir_mono *source, const weir_retry *retry)
{
    return as_mono(weir_flux_retry_when(as_flux(source), retry));
}

weir_mono *weir_mono_tap(weir_mono *source, const weir_tap *tap)
{
    return as_mono(weir_flux_tap(as_flux(source), tap));
}

weir_mono *weir_mono_do_on_subscribe(weir_mono *source, weir_action_fn action, void *context)
{
    return as_mono(weir_flux_do_on_subscribe(as_flux(source), action, context));
}

weir_mono *weir_mono_do_on_request(weir_mono *source, weir_request_fn action, void *context)
{
    return as_mono(weir_flux_do_on_request(as_flux(source), action, context));
}

weir_mono *weir_mono_do_on_next(weir_mono *source, weir_item_fn action, void *context)
{
    return as_mono(weir_flux_do_on_next(as_flux(source), action, context));
}

weir_mono *weir_mono_do_on_complete(weir_mono *source, weir_action_fn action, void *context)
{
    return as_mono(weir_flux_do_on_complete(as_flux(source), action, context));
}

weir_mono *weir_mono_do_on_error(weir_mono *source, weir_error_fn action, void *context)
{
    return as_mono(weir_flux_do_on_error(as_flux(source), action, context));
}

weir_mono *weir_mono_do_on_cancel(weir_mono *source, weir_action_fn action, void *context)
{
    return as_mono(weir_flux_do_on_cancel(as_flux(source), action, context));
}

weir_mono *weir_mono_do_finally(weir_mono *source, weir_finally_fn action, void *context)
{
    return as_mono(weir_flux_do_finally(as_flux(source), action, context));
}

weir_mono *weir_mono_log(weir_mono *source, const char *name)
{
    return as_mono(weir_flux_log(as_flux(source), name));
}

weir_mono *weir_mono_checkpoint(weir_mono *source, const char *name)
{
    return as_mono(weir_flux_checkpoint(as_flux(source), name));
}

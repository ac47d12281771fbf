/* Mono's sources and operators. Unless it has a comment here, each is the Flux operator of the same
 * name. For any other, use weir_mono_as_flux(). weir/operators.h says what holds for all. */
#pragma once

#include <weir/observe.h>
#include <weir/recover.h>
#include <weir/sources.h>

WEIR_BEGIN

/* ---- Sources ---- */

weir_mono *weir_mono_just(weir_value item);
weir_mono *weir_mono_empty(void);
weir_mono *weir_mono_never(void);
weir_mono *weir_mono_error_with(weir_error *error);
#define weir_mono_error(...) weir_flux_as_mono(weir_flux_error(__VA_ARGS__))
weir_mono *weir_mono_defer(weir_mono_defer_fn make, void *context);
weir_mono *weir_mono_using(void *(*acquire)(void *context), weir_mono_defer_fn use,
                           weir_action_fn release, void *context);

/* The integer 0, after `delay`. */
weir_mono *weir_mono_delay(weir_time delay);

/* These make one call for each subscription: the first two when the item is asked for, and the
 * last at once. A callable may emit an item. A supplier returns one that outlives the call, or
 * weir_none(). Any of them may call weir_fail(). */
weir_mono *weir_mono_from_callable(weir_generate_fn callable, void *context);
weir_mono *weir_mono_from_supplier(weir_value (*supplier)(void *context), void *context);
weir_mono *weir_mono_from_runnable(weir_action_fn runnable, void *context);

/* ---- The item ---- */

weir_mono *weir_mono_map(weir_mono *source, weir_map_fn map, void *context);
weir_mono *weir_mono_filter(weir_mono *source, weir_predicate_fn keep, void *context);
weir_mono *weir_mono_flat_map(weir_mono *source, weir_mono_fn inner, void *context);
weir_flux *weir_mono_flat_map_many(weir_mono *source, weir_flux_fn inner, void *context);
weir_flux *weir_mono_flat_map_iterable(weir_mono *source);
weir_flux *weir_mono_expand(weir_mono *source, weir_flux_fn inner, void *context);
weir_mono *weir_mono_default_if_empty(weir_mono *source, weir_value fallback);
weir_mono *weir_mono_switch_if_empty(weir_mono *source, weir_mono *fallback);
weir_mono *weir_mono_single(weir_mono *source);
weir_mono *weir_mono_has_element(weir_mono *source);

/* ---- What follows it ---- */

weir_mono *weir_mono_then(weir_mono *source);
weir_mono *weir_mono_then_mono(weir_mono *source, weir_mono *next);
weir_mono *weir_mono_then_return(weir_mono *source, weir_value item);
weir_flux *weir_mono_then_many(weir_mono *source, weir_flux *next);
weir_flux *weir_mono_repeat(weir_mono *source, int64_t times);

/* ---- Several at once ---- */

/* A list of their items; or nothing, as soon as one turns out to be empty. */
weir_mono *weir_mono_zip_all(weir_mono *const *sources, size_t count);
#define weir_mono_zip(...) weir_mono_zip_all(WEIR_SPREAD(weir_mono *, __VA_ARGS__))
weir_mono *weir_mono_zip_with(weir_mono *left, weir_mono *right, weir_combine_fn combine,
                              void *context);

/* A list of the item and that of the Mono which `other` makes of it. */
weir_mono *weir_mono_zip_when(weir_mono *source, weir_mono_fn other, void *context);

/* Completes, with no item, when all have. */
weir_mono *weir_mono_when_all(weir_mono *const *sources, size_t count);
#define weir_mono_when(...) weir_mono_when_all(WEIR_SPREAD(weir_mono *, __VA_ARGS__))

weir_mono *weir_mono_first_with_signal_all(weir_mono *const *sources, size_t count);
#define weir_mono_first_with_signal(...) \
    weir_mono_first_with_signal_all(WEIR_SPREAD(weir_mono *, __VA_ARGS__))
weir_mono *weir_mono_first_with_value_all(weir_mono *const *sources, size_t count);
#define weir_mono_first_with_value(...) \
    weir_mono_first_with_value_all(WEIR_SPREAD(weir_mono *, __VA_ARGS__))
weir_mono *weir_mono_take_until_other(weir_mono *source, weir_flux *other);

/* ---- Time ---- */

weir_mono *weir_mono_delay_subscription(weir_mono *source, weir_time delay);
weir_mono *weir_mono_delay_element(weir_mono *source, weir_time delay);
weir_mono *weir_mono_delay_until(weir_mono *source, weir_flux_fn until, void *context);
weir_mono *weir_mono_take_for(weir_mono *source, weir_time duration);
weir_mono *weir_mono_timestamp(weir_mono *source);
weir_mono *weir_mono_elapsed(weir_mono *source);
weir_mono *weir_mono_timeout(weir_mono *source, weir_time limit);
weir_mono *weir_mono_timeout_fallback(weir_mono *source, weir_time limit, weir_mono *fallback);

/* ---- Errors ---- */

weir_mono *weir_mono_on_error_return(weir_mono *source, weir_codes codes, weir_value fallback);
weir_mono *weir_mono_on_error_complete(weir_mono *source, weir_codes codes);
weir_mono *weir_mono_on_error_resume(weir_mono *source, weir_codes codes,
                                     weir_mono_recover_fn recover, void *context);
weir_mono *weir_mono_on_error_map(weir_mono *source, weir_error_map_fn map, void *context);
weir_mono *weir_mono_retry(weir_mono *source, int64_t times);
weir_mono *weir_mono_retry_when(weir_mono *source, const weir_retry *retry);

/* ---- Watching ---- */

weir_mono *weir_mono_tap(weir_mono *source, const weir_tap *tap);
weir_mono *weir_mono_do_on_subscribe(weir_mono *source, weir_action_fn action, void *context);
weir_mono *weir_mono_do_on_request(weir_mono *source, weir_request_fn action, void *context);
weir_mono *weir_mono_do_on_next(weir_mono *source, weir_item_fn action, void *context);
weir_mono *weir_mono_do_on_complete(weir_mono *source, weir_action_fn action, void *context);
weir_mono *weir_mono_do_on_error(weir_mono *source, weir_error_fn action, void *context);
weir_mono *weir_mono_do_on_cancel(weir_mono *source, weir_action_fn action, void *context);
weir_mono *weir_mono_do_finally(weir_mono *source, weir_finally_fn action, void *context);
weir_mono *weir_mono_log(weir_mono *source, const char *name);
weir_mono *weir_mono_checkpoint(weir_mono *source, const char *name);

WEIR_END

/* Operators that answer an error. Demand that is unmet at the error goes to the next input.
 * weir/operators.h says what holds for all. */
#pragma once

#include <weir/callbacks.h>

WEIR_BEGIN

/* A set of codes: WEIR_CODE(WEIR_UNAVAILABLE) | WEIR_CODE(WEIR_ABORTED). */
typedef uint32_t weir_codes;

#define WEIR_CODE(code) ((weir_codes)1 << (code))
#define WEIR_ANY_CODE UINT32_MAX

/* In place of an error with one of `codes`: one last item; nothing; the stream from `recover`. */
weir_flux *weir_flux_on_error_return(weir_flux *source, weir_codes codes, weir_value fallback);
weir_flux *weir_flux_on_error_complete(weir_flux *source, weir_codes codes);
weir_flux *weir_flux_on_error_resume(weir_flux *source, weir_codes codes,
                                     weir_flux_recover_fn recover, void *context);

/* Returns an error for the operator to consume, or NULL to leave `error` as it is. */
typedef weir_error *(*weir_error_map_fn)(void *context, const weir_error *error);

weir_flux *weir_flux_on_error_map(weir_flux *source, weir_error_map_fn map, void *context);

/* Subscribes again at once after any error, `times` more times at most. */
weir_flux *weir_flux_retry(weir_flux *source, int64_t times);

/* Zero means the default, given in brackets. A negative `backoff` or `jitter` means none. */
typedef struct weir_retry {
    weir_codes codes;      /* which errors to retry [any] */
    int64_t max_retries;   /* after these, the last error is passed on [no limit] */
    weir_time backoff;     /* the first wait; each is twice the one before [100 ms] */
    weir_time max_backoff; /* [5 s, or `backoff` if that is longer] */
    double jitter;         /* the largest share that luck may take off a wait [0.5] */
    bool reset_on_success; /* an item starts the count and the waits afresh */
} weir_retry;

/* Subscribes again after an error, with backoff. NULL means all the defaults. */
weir_flux *weir_flux_retry_when(weir_flux *source, const weir_retry *retry);

/* Picks a stream up where it broke off. After an error it goes on with what `from` makes of the
 * last item seen or, if there has been none, with `source` again. With a source that can replay
 * from a position, each item arrives once.
 *
 * `retry` may be NULL. Here the defaults are WEIR_UNAVAILABLE alone and waits from 10 ms to 1 s,
 * and an item always resets the count. */
weir_flux *weir_flux_resume(weir_flux *source, weir_flux_fn from, void *context,
                            const weir_retry *retry);

WEIR_END

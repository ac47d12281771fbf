/* Flux (0..N items) and Mono (0..1), and how to subscribe to them.
 *
 * Each is a *recipe*: immutable, counted and cold, so nothing runs until a subscription, and any
 * thread may build one. A function that takes a `weir_flux *` or `weir_mono *` consumes that
 * reference, so a chain cannot leak. Call `ref` to use a recipe twice.
 *
 * A subscription may be 4,096 stages deep. A deeper one fails with WEIR_RESOURCE_EXHAUSTED. */
#pragma once

#include <weir/scope.h>

WEIR_BEGIN

#define WEIR_UNBOUNDED INT64_MAX

weir_flux *weir_flux_ref(weir_flux *flux); /* any thread */
void weir_flux_unref(weir_flux *flux);     /* any thread; accepts NULL */

static inline weir_flux *weir_mono_as_flux(weir_mono *mono)
{
    return (weir_flux *)mono;
}

/* Unchecked: the caller knows that `flux` has at most one item. */
static inline weir_mono *weir_flux_as_mono(weir_flux *flux)
{
    return (weir_mono *)flux;
}

static inline weir_mono *weir_mono_ref(weir_mono *mono)
{
    return weir_flux_as_mono(weir_flux_ref(weir_mono_as_flux(mono)));
}

static inline void weir_mono_unref(weir_mono *mono)
{
    weir_flux_unref(weir_mono_as_flux(mono));
}

/* ---- Emitting from a callback ---- */

struct weir_stage;

enum weir_sink_state {
    WEIR_SINK_OPEN,
    WEIR_SINK_USED,
    WEIR_SINK_COMPLETE
};

/* Where a callback puts its result. Valid until the callback returns. The fields are private. */
typedef struct weir_sink {
    void (*next)(struct weir_stage *target, weir_value item);
    struct weir_stage *target;
    enum weir_sink_state state;
} weir_sink;

__attribute__((cold)) void weir_emit_refused(void); /* private */

/* Sends one item downstream, which borrows it, so it may be on the stack. A second item from one
 * callback fails the stream. To fail it yourself, call weir_fail(). */
static inline void weir_emit(weir_sink *out, weir_value item)
{
    if (WEIR_UNLIKELY(out->state != WEIR_SINK_OPEN || weir_raised)) {
        weir_emit_refused();
        return;
    }
    out->state = WEIR_SINK_USED;
    out->next(out->target, item);
}

/* Completes the stream once the callback returns, after the item that it emitted, if any. */
static inline void weir_complete(weir_sink *out)
{
    out->state = WEIR_SINK_COMPLETE;
}

/* ---- Subscribing ---- */

/* Valid from a subscriber's `subscribe` until its `release`. */
typedef struct weir_subscription weir_subscription;

/* Any callback may be NULL. Calling weir_fail() in `subscribe` or `next` cancels the source and
 * brings the error to `error`. Nothing but `release` follows a cancellation. */
typedef struct weir_subscriber {
    void *context;
    /* First. Without it, the subscriber requests WEIR_UNBOUNDED. */
    void (*subscribe)(void *context, weir_subscription *subscription);
    void (*next)(void *context, weir_value item);
    void (*complete)(void *context);
    /* Without it, an error is logged. */
    void (*error)(void *context, const weir_error *error);
    /* Last, however the subscription ended, once nothing upstream is running. */
    void (*release)(void *context);
} weir_subscriber;

/* Starts the stream on the loop of `scope`, which cancels it when it ends. `subscriber` is copied,
 * and may be NULL. Callbacks may run before this returns. */
void weir_flux_subscribe(weir_flux *flux, weir_scope *scope, const weir_subscriber *subscriber);

static inline void weir_mono_subscribe(weir_mono *mono, weir_scope *scope,
                                       const weir_subscriber *subscriber)
{
    weir_flux_subscribe(weir_mono_as_flux(mono), scope, subscriber);
}

/* Asks for `count` more items. Demand saturates at WEIR_UNBOUNDED. A count below 1 fails the
 * stream with WEIR_INVALID_ARGUMENT. Both are safe in any callback, and after the stream ends. */
void weir_request(weir_subscription *subscription, int64_t count);
void weir_cancel(weir_subscription *subscription);

WEIR_END

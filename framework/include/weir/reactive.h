/* The Reactive Streams interfaces, for writing a source or an operator of your own.
 *
 * weir_subscriber and weir_subscription are in flux.h. Everything here is for the loop's thread; to
 * emit from another, use weir_flux_create(). */
#pragma once

#include <weir/flux.h>

WEIR_BEGIN

typedef struct weir_publisher {
    void *context;
    /* Calls weir_subscription_begin(), and then the subscriber's `next`, `complete` and `error`,
     * now or later. When Weir calls this, none of those is NULL, `scope` is the subscription's own,
     * and `subscriber` lasts as long as that scope's memory. */
    void (*subscribe)(void *context, weir_scope *scope, const weir_subscriber *subscriber);
    /* Optional: the publisher is no longer needed. Any thread. */
    void (*release)(void *context);
} weir_publisher;

/* A publisher's side of a subscription. Either hook may be NULL. */
typedef struct weir_subscription_hooks {
    void *context;
    /* `count` is above 0. It is never called from inside itself, so the stack does not grow. */
    void (*request)(void *context, int64_t count);
    /* Once, when the subscriber cancels or the scope ends, even if that is after the last signal.
     */
    void (*cancel)(void *context);
} weir_subscription_hooks;

/* Gives `subscriber` a subscription in `scope` that leads to `hooks`. Both structs are copied. */
void weir_subscription_begin(weir_scope *scope, const weir_subscriber *subscriber,
                             const weir_subscription_hooks *hooks);

/* Consumes `publisher`, and holds it to the rules: an item that was not requested, or that is sent
 * from inside another, fails the stream, and signals after the end are ignored. */
weir_flux *weir_flux_from_publisher(weir_publisher publisher);

/* Consumes `flux`. The caller calls the publisher's `release`. */
weir_publisher weir_flux_to_publisher(weir_flux *flux);

typedef struct weir_processor {
    weir_subscriber subscriber;
    weir_publisher publisher;
} weir_processor;

/* Makes the processor of one subscription, with its state in `scope`. */
typedef weir_processor (*weir_processor_fn)(void *context, weir_scope *scope);

/* Passes `source` through a processor. Its subscriber is given a subscription first, its publisher
 * is subscribed to next, and only then does `source` start. */
weir_flux *weir_flux_through(weir_flux *source, weir_processor_fn make, void *context);

WEIR_END

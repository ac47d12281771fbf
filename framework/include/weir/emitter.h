/* Emitters: pushing items into a stream from outside it. Any thread may call these.
 *
 * An emitter is what Reactor calls a sink. Each subscriber has a bounded queue, and hears of an
 * item in a later task of its own loop, never inside the call that emitted it. */
#pragma once

#include <weir/flux.h>

WEIR_BEGIN

typedef struct weir_emitter weir_emitter;

/* What becomes of an item that a subscriber has not asked for. All but the last concern that
 * subscriber alone. To fail is to end with WEIR_RESOURCE_EXHAUSTED, after the queued items. */
typedef enum weir_on_overflow {
    WEIR_ON_OVERFLOW_BUFFER,      /* queue up to `capacity`, and then fail */
    WEIR_ON_OVERFLOW_ERROR,       /* fail */
    WEIR_ON_OVERFLOW_DROP,        /* drop it */
    WEIR_ON_OVERFLOW_LATEST,      /* keep only the newest */
    WEIR_ON_OVERFLOW_DROP_OLDEST, /* queue up to `capacity`, and then drop from the front */
    WEIR_ON_OVERFLOW_WAIT,        /* queue up to `capacity`, and then make the emitter wait */
} weir_on_overflow;

/* A queue also holds up to 65,536 items that were asked for, while its loop gets round to them.
 * Beyond that the emitting thread waits. A loop's thread cannot, so there they overflow too. */
typedef struct weir_buffering {
    weir_on_overflow on_overflow;
    uint32_t capacity; /* 0 for 65,536 */
} weir_buffering;

typedef enum weir_emission {
    WEIR_EMITTED,
    WEIR_EMIT_DROPPED, /* a subscriber lost this item or an older one, or there is no subscriber */
    WEIR_EMIT_FULL,    /* nobody got it, and it may be tried again: a loop's thread cannot wait */
    WEIR_EMIT_CLOSED,  /* the stream has ended, or its only subscriber has left */
} weir_emission;

/* `item` is borrowed. */
weir_emission weir_emitter_next(weir_emitter *emitter, weir_value item);

/* The first of these stands, and follows the queued items. Failing consumes the error. */
void weir_emitter_complete(weir_emitter *emitter);
void weir_emitter_fail(weir_emitter *emitter, weir_error *error);

/* How many more items every subscriber has asked for. */
int64_t weir_emitter_requested(weir_emitter *emitter);
size_t weir_emitter_subscribers(weir_emitter *emitter);
bool weir_emitter_is_closed(weir_emitter *emitter);

weir_emitter *weir_emitter_ref(weir_emitter *emitter);
void weir_emitter_unref(weir_emitter *emitter); /* does not end the stream; accepts NULL */

/* ---- Sinks. The caller owns a reference. `buffering` may be NULL. ---- */

/* Completes with its first item, which every subscriber gets, however late. */
weir_emitter *weir_emitter_one(void);

/* For one subscriber, whose queue fills from now. A second fails with WEIR_FAILED_PRECONDITION. */
weir_emitter *weir_emitter_unicast(const weir_buffering *buffering);

/* A history of every item, up to 1,048,576. One more fails the stream with WEIR_RESOURCE_EXHAUSTED.
 */
#define WEIR_ALL_HISTORY SIZE_MAX

/* Each subscriber gets the last `history` items, and then those that follow. */
weir_emitter *weir_emitter_multicast(const weir_buffering *buffering, size_t history);

/* These take a reference of their own. */
weir_flux *weir_emitter_flux(weir_emitter *emitter);
weir_mono *weir_emitter_mono(weir_emitter *emitter); /* of weir_emitter_one() */

/* ---- An emitter for each subscription ---- */

/* The hooks run on the subscription's loop, and any may be NULL. What they emit themselves is
 * delivered at once. They borrow the emitter: take a reference for another thread. */
typedef struct weir_producer {
    void *context;
    /* Returns the state for the other hooks. Without it, they get `context`. */
    void *(*start)(void *context, weir_emitter *emitter);
    void (*request)(void *state, weir_emitter *emitter, int64_t count);
    void (*cancel)(void *state);  /* the subscriber has left before the end */
    void (*release)(void *state); /* last, however the stream ended */
    weir_buffering buffering;
} weir_producer;

/* `producer` is copied. */
weir_flux *weir_flux_create(const weir_producer *producer);

/* The same, but it completes with its first item, which waits for demand. */
weir_mono *weir_mono_create(const weir_producer *producer);

/* For a producer with one thread, which pays little for a lock that nobody else wants. */
static inline weir_flux *weir_flux_push(const weir_producer *producer)
{
    return weir_flux_create(producer);
}

WEIR_END

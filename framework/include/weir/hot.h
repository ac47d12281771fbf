/* Sharing one subscription to a source among many subscribers, on any loops.
 *
 * The source runs in the scope `owner`, with an empty context, so it takes on the life, deadline
 * and credentials of no subscriber. When `owner` ends, the source is cancelled, and its subscribers
 * fail with WEIR_UNAVAILABLE. The functions that take `owner` are for its loop's thread; the others
 * are for any.
 *
 * The slowest subscriber sets the pace, and none loses an item: the source runs at most 256 items,
 * plus the history, ahead of it. To go on without a slow one, use a topic, or put a backpressure
 * operator after the shared stream. Subscribers hear of items in a later task of their loops. */
#pragma once

#include <weir/emitter.h>

WEIR_BEGIN

/* Starts the source with the first subscriber, and cancels it when the last leaves. After that, or
 * after the source ends, the next subscriber starts it again. */
weir_flux *weir_flux_share(weir_flux *source, weir_scope *owner);
weir_mono *weir_mono_share(weir_mono *source, weir_scope *owner);

/* Starts the source once, with the first subscriber. Each gets the last `history` items, the live
 * ones, and the end, even an error that is long past. */
weir_flux *weir_flux_cache(weir_flux *source, weir_scope *owner, size_t history);
weir_mono *weir_mono_cache(weir_mono *source, weir_scope *owner);

/* The same, but an outcome is kept for `lifetime`, and a failure not at all. */
weir_mono *weir_mono_cache_for(weir_mono *source, weir_scope *owner, weir_time lifetime);

/* ---- Choosing when to start ---- */

/* A shared source that waits to be connected. It is cancelled once the caller's reference and every
 * Flux made from it are gone. */
typedef struct weir_connectable weir_connectable;

weir_connectable *weir_flux_publish(weir_flux *source, weir_scope *owner);
weir_connectable *weir_flux_replay(weir_flux *source, weir_scope *owner, size_t history);
void weir_connectable_unref(weir_connectable *connectable);

/* Subscribing to this does not connect. It takes a reference of its own. */
weir_flux *weir_connectable_flux(weir_connectable *connectable);

/* Starts the source, unless it is running. Disconnecting cancels it, and its subscribers fail with
 * WEIR_CANCELLED. */
void weir_connect(weir_connectable *connectable);
void weir_disconnect(weir_connectable *connectable);

/* These consume `connectable`, and connect when it has `subscribers`. The first also disconnects
 * when it has none, and is then ready to start again. */
weir_flux *weir_connectable_ref_count(weir_connectable *connectable, size_t subscribers);
weir_flux *weir_connectable_auto_connect(weir_connectable *connectable, size_t subscribers);

WEIR_END

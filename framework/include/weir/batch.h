/* Operators that split a stream into lists, or into streams. weir/operators.h says what holds for
 * all. */
#pragma once

#include <weir/callbacks.h>

WEIR_BEGIN

/* ---- Buffers: lists, never empty. Completion sends those that are open; an error drops them. ----
 */

/* A list opens at every `skip`th item, and is sent when it has `size`. These read nothing ahead. */
weir_flux *weir_flux_buffer(weir_flux *source, int64_t size);
weir_flux *weir_flux_buffer_skip(weir_flux *source, int64_t size, int64_t skip);

/* With the rest, a list that is due with no demand is held until it is asked for, and meanwhile
 * the source is read no more than WEIR_READ_AHEAD further. A list is due: */

/* each `period`; */
weir_flux *weir_flux_buffer_time(weir_flux *source, weir_time period);

/* when it has `size` items, or `limit` after its first; */
weir_flux *weir_flux_buffer_timeout(weir_flux *source, int64_t size, weir_time limit);

/* at each item of `ticks`, whose completion completes the whole; */
weir_flux *weir_flux_buffer_by(weir_flux *source, weir_flux *ticks);

/* after an item that is true. */
weir_flux *weir_flux_buffer_until(weir_flux *source, weir_predicate_fn ends, void *context);

/* ---- Windows and groups: items that are streams ----
 *
 * Each takes one subscriber, on the loop that it came from. The source is read up to
 * WEIR_READ_AHEAD items ahead of those subscribers, and goes on for them after the outer stream is
 * cancelled. One that is kept with no subscriber fails past WEIR_MOST_QUEUED items. */

extern const weir_type weir_flux_type;

/* Consumes `flux`, and gives it as a kept value, for the caller to drop. */
weir_value weir_flux_value(weir_flux *flux);

/* A new reference to the Flux in `value`. Given another type, it fails the stream. */
weir_flux *weir_as_flux(weir_value value);

/* The same items as the buffers of these names, sent as they come. weir_flux_window_time() opens
 * its first window at once, and sends empty ones too. While WEIR_READ_AHEAD of those wait for
 * demand, the newest stays open. */
weir_flux *weir_flux_window(weir_flux *source, int64_t size);
weir_flux *weir_flux_window_skip(weir_flux *source, int64_t size, int64_t skip);
weir_flux *weir_flux_window_time(weir_flux *source, weir_time period);

/* A group for each key that `key` emits. If a group is cancelled, the next item with its key opens
 * another. If the subscriber takes fewer groups at once than there are, so that neither they nor
 * the source can go on, the stream fails with WEIR_RESOURCE_EXHAUSTED. */
weir_flux *weir_flux_group_by(weir_flux *source, weir_map_fn key, void *context);

/* Borrowed from the group. Given anything else, it fails the stream. */
weir_value weir_group_key(weir_value group);

WEIR_END

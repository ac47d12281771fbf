/* Topics: keyed fan-out that never waits for a subscriber.
 *
 * A subscriber gets the history and then the live items, in the order of publication, with no gap
 * and no repeat. It hears of them in a later task of its own loop. Any thread may publish and
 * subscribe, until the owner's scope is released; subscribers elsewhere then complete. */
#pragma once

#include <weir/flux.h>

WEIR_BEGIN

typedef struct weir_topic weir_topic;

/* What happens to a subscriber that is more than `backlog` items behind its own demand, or has
 * 65,536 requested items waiting for its loop. */
typedef enum weir_when_slow {
    WEIR_SLOW_GETS_LATEST, /* until it catches up, it skips all but the latest item of each key */
    WEIR_SLOW_IS_EVICTED,  /* it loses its queue, and fails at once with WEIR_RESOURCE_EXHAUSTED */
} weir_when_slow;

typedef struct weir_topic_options {
    uint32_t history; /* the items to keep of each key */
    weir_when_slow when_slow;
    uint32_t backlog; /* 0 for 1,024 */
    /* The keys that may have a history, or be waiting for one slow subscriber, which is evicted
     * beyond that. 0 for 1,048,576. */
    uint32_t most_keys;
} weir_topic_options;

/* On the loop of `owner`, which frees it. `options` may be NULL. */
weir_topic *weir_topic_new(weir_scope *owner, const weir_topic_options *options);

/* Both values are borrowed. Returns false, and publishes nothing, if the topic has been closed, or
 * the history has no room for a new key. */
bool weir_topic_publish(weir_topic *topic, weir_value key, weir_value item);

/* Drops the history of `key`. */
void weir_topic_forget(weir_topic *topic, weir_value key);

/* Completes every subscriber, after its queue. Later ones get the history, and complete. */
void weir_topic_close(weir_topic *topic);

/* The items of all keys, or of one, which is copied. These may outlive the topic. */
weir_flux *weir_topic_flux(weir_topic *topic);
weir_flux *weir_topic_flux_of(weir_topic *topic, weir_value key);

typedef struct weir_topic_counts {
    size_t subscribers;
    uint64_t skipped; /* items, for each subscriber that missed them */
    uint64_t evicted;
} weir_topic_counts;

weir_topic_counts weir_topic_measure(weir_topic *topic);

WEIR_END

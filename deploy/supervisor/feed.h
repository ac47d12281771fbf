/* A stream that reads the supervisor's state when there is demand, so a slow
 * subscriber has no queue: it simply sees later state. */
#pragma once

#include <weir/flux.h>

/* The streams to wake when some state changes. Starts as zeroes. */
typedef struct weir_feeds {
    struct weir_feed *first;
} weir_feeds;

/* Emits an item, completes, fails, or does nothing and so waits to be woken. */
typedef void weir_feed_fn(void *cursor, weir_sink *out);

/* For one subscription, which `cursor` must outlive. */
weir_flux *weir_feeds_open(weir_feeds *feeds, weir_feed_fn *read, void *cursor);
void weir_feeds_wake(const weir_feeds *feeds);

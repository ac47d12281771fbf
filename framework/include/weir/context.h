/* Context: what a subscription carries upstream, where a client stub picks it up.
 *
 * A handler's subscription starts with its caller's deadline, trace and metadata, so they pass
 * down a chain of services with no code. The operators here change the context of their source.
 * Each consumes `source` and copies its text. */
#pragma once

#include <weir/base.h>

WEIR_BEGIN

/* A W3C trace context. An `id` of zeros means that there is none. */
typedef struct weir_trace {
    uint8_t id[16];
    uint8_t parent[8];
    uint8_t flags;
} weir_trace;

typedef struct weir_metadata {
    const struct weir_metadata *next; /* an earlier entry hides a later one with its key */
    const char *key;
    const char *value;
} weir_metadata;

typedef struct weir_context {
    weir_time deadline; /* on the loop's clock, or WEIR_FOREVER */
    weir_trace trace;
    const weir_metadata *metadata;
    /* The rest is for the next hop alone. A server does not pass on its caller's token. */
    const char *bearer;
    const char *replica_key;
    uint32_t window; /* the most credit to leave outstanding, or 0 to let it adapt */
} weir_context;

/* The value for `key`, borrowed from the context, or NULL. */
const char *weir_context_get(const weir_context *context, const char *key);

/* Fails with WEIR_DEADLINE_EXCEEDED unless the source ends within `limit` of the subscription.
 * Calls that it makes get the time that is left, in place of the default. It cannot extend the
 * deadline of a caller. */
weir_flux *weir_flux_with_deadline(weir_flux *source, weir_time limit);
weir_mono *weir_mono_with_deadline(weir_mono *source, weir_time limit);

weir_flux *weir_flux_with_metadata(weir_flux *source, const char *key, const char *value);
weir_mono *weir_mono_with_metadata(weir_mono *source, const char *key, const char *value);

weir_flux *weir_flux_with_trace(weir_flux *source, const weir_trace *trace);
weir_mono *weir_mono_with_trace(weir_mono *source, const weir_trace *trace);

weir_flux *weir_flux_with_bearer(weir_flux *source, const char *token);
weir_mono *weir_mono_with_bearer(weir_mono *source, const char *token);

/* Calls with equal keys go to the same replica, for as long as it is there. */
weir_flux *weir_flux_with_replica_key(weir_flux *source, const char *key);
weir_mono *weir_mono_with_replica_key(weir_mono *source, const char *key);

/* Caps the items that a remote source may have in flight. */
weir_flux *weir_flux_with_window(weir_flux *source, uint32_t items);

WEIR_END

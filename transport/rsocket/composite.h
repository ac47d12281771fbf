/* RSocket's composite metadata: a list of entries, each with a MIME type. Weir uses the standard
 * entries for routes and bearer tokens, and adds its own, which other peers skip. */
#pragma once

#include "rsocket/bytes.h"

#define WEIR_MIME_COMPOSITE "message/x.rsocket.composite-metadata.v0"
#define WEIR_MIME_ROUTING "message/x.rsocket.routing.v0"

enum {
    WEIR_METADATA_MAX_SIZE = 64 * 1024, /* of all the entries of one request */
    WEIR_METADATA_MAX_NAME = 255        /* of a route, or the key of a header */
};

/* The entries that Weir knows. An empty one is absent. Everything is borrowed. */
typedef struct weir_composite {
    weir_bytes route;
    weir_bytes token; /* a bearer token */
    weir_bytes traceparent;
    weir_time timeout;  /* how long the caller will wait; 0 for no limit */
    weir_bytes headers; /* parsed only: where weir_composite_next_header starts */
    bool from_weir;     /* the sender keeps the agreements between Weir peers */
    bool draining;      /* the server takes no more calls */
    bool no_item;       /* the frame that opens this channel holds no item */
} weir_composite;

/* Parses composite metadata, skipping entries that it does not know. False if it is malformed. */
bool weir_composite_parse(weir_bytes entries, weir_composite *metadata);

/* Parses metadata that is a list of tags, of which the first is the route. */
bool weir_composite_parse_routing(weir_bytes tags, weir_composite *metadata);

/* Takes the next of the user's headers from `rest`. False when there are no more. */
bool weir_composite_next_header(weir_bytes *rest, weir_bytes *key, weir_bytes *value);

/* These append entries. A route or key must be within WEIR_METADATA_MAX_NAME. */
void weir_composite_write(weir_buffer *out, const weir_composite *metadata);
void weir_composite_write_header(weir_buffer *out, weir_bytes key, weir_bytes value);

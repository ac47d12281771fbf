/* What the files of the protocol core share. */
#pragma once

#include "rsocket/connection.h"

#include <weir/error.h>

enum {
    WEIR_WIRE_EXHAUSTED = WEIR_WIRE_STATUS + WEIR_RESOURCE_EXHAUSTED
};

/* A message that is arriving in fragments. */
typedef struct weir_assembly {
    struct weir_assembly *prev, *next;
    weir_rsocket_stream *stream;
    weir_rsocket_stream placeholder; /* holds the id of a request, which has no owner yet */
    weir_frame first;                /* without its bytes */
    weir_buffer metadata;
    weir_buffer data;
    weir_time touched_at;
} weir_assembly;

static inline weir_rsocket_stream *weir_rsocket_find(const weir_rsocket *connection, uint32_t id)
{
    return (weir_rsocket_stream *)weir_stream_table_find(&connection->streams, id);
}

static inline bool weir_rsocket_is_placeholder(const weir_rsocket_stream *stream)
{
    return stream->assembly && stream == &stream->assembly->placeholder;
}

/* connection.c */
void weir_rsocket_on_connection_frame(weir_rsocket *connection, const weir_frame *frame);

/* keepalive.c */
void weir_rsocket_probe(weir_rsocket *connection);
void weir_rsocket_on_keepalive(weir_rsocket *connection, const weir_frame *frame);
weir_time weir_rsocket_probe_interval(const weir_rsocket *connection);

/* stream.c */
void weir_rsocket_on_stream_frame(weir_rsocket *connection, const weir_frame *frame);
void weir_rsocket_write_error(weir_rsocket *connection, uint32_t stream_id, uint32_t code,
                              weir_bytes reason);
void weir_rsocket_end_sending(weir_rsocket *connection, weir_rsocket_stream *stream);

/* Ends a stream without a word to the peer, and tells its owner if it has one. */
void weir_rsocket_end_in_error(weir_rsocket *connection, weir_rsocket_stream *stream, uint32_t code,
                               weir_bytes reason);

/* Refuses the request or item that `frame` is part of, and tells both the peer and the owner. */
void weir_rsocket_refuse_message(weir_rsocket *connection, const weir_frame *frame, uint32_t code,
                                 const char *reason);

/* Refuses the message if these sizes are over the limits, and says whether it did. */
bool weir_rsocket_refuse_oversize(weir_rsocket *connection, const weir_frame *frame,
                                  size_t metadata_size, size_t data_size);

/* Handles a whole request, for which `stream` is NULL, or a whole item. */
void weir_rsocket_on_message(weir_rsocket *connection, weir_rsocket_stream *stream,
                             const weir_frame *frame);

/* assembly.c */

/* Adds a fragment. `stream` is NULL for the first of a request. */
void weir_rsocket_on_fragment(weir_rsocket *connection, weir_rsocket_stream *stream,
                              const weir_frame *frame);
void weir_rsocket_drop_assembly(weir_rsocket *connection, weir_assembly *assembly);
void weir_rsocket_expire_assemblies(weir_rsocket *connection);

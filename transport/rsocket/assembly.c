/* Puts fragments back together. Each message and each connection has a limit, and a
 * message that stops arriving is given up. Any of these ends that stream alone. */
#include "rsocket/core.h"

#include <weir/memory.h>

#include <utlist.h>

/* Its own size counts, or empty fragments on many streams would cost the peer nothing. */
static size_t size_of(const weir_assembly *assembly)
{
    return sizeof *assembly + assembly->metadata.size + assembly->data.size;
}

static weir_assembly *begin(weir_rsocket *connection, weir_rsocket_stream *stream,
                            const weir_frame *first)
{
    weir_assembly *assembly = weir_alloc(sizeof *assembly);

    if (!stream) {
        stream = &assembly->placeholder;
        *stream = (weir_rsocket_stream){
            .entry.id = first->stream_id, .type = first->type, .receiving = true};
        weir_stream_table_add(&connection->streams, &stream->entry);
    }
    stream->assembly = assembly;
    assembly->stream = stream;
    assembly->first = (weir_frame){.stream_id = first->stream_id,
                                   .type = first->type,
                                   .flags = first->flags,
                                   .number = first->number};
    if (!connection->assemblies) /* it would otherwise move each time that it doubles */
        weir_buffer_reserve(&assembly->data, connection->last_assembled);
    connection->assembled_size += size_of(assembly);
    DL_APPEND(connection->assemblies, assembly);
    return assembly;
}

static void detach(weir_rsocket *connection, weir_assembly *assembly)
{
    assembly->stream->assembly = NULL;
    connection->assembled_size -= size_of(assembly);
    DL_DELETE(connection->assemblies, assembly);
}

static void destroy(weir_assembly *assembly)
{
    weir_buffer_free(&assembly->metadata);
    weir_buffer_free(&assembly->data);
    weir_free(assembly);
}

void weir_rsocket_drop_assembly(weir_rsocket *connection, weir_assembly *assembly)
{
    detach(connection, assembly);
    destroy(assembly);
}

static void finish(weir_rsocket *connection, weir_assembly *assembly, const weir_frame *last)
{
    weir_rsocket_stream *stream = assembly->stream;
    weir_frame whole = assembly->first;

    whole.flags |= last->flags & WEIR_FLAG_COMPLETE;
    whole.metadata = (weir_bytes){assembly->metadata.data, assembly->metadata.size};
    whole.data = (weir_bytes){assembly->data.data, assembly->data.size};
    if (weir_rsocket_is_placeholder(stream)) {
        weir_stream_table_remove(&connection->streams, &stream->entry);
        stream = NULL;
    }
    connection->last_assembled = whole.data.size;
    detach(connection, assembly);
    weir_rsocket_on_message(connection, stream, &whole);
    destroy(assembly);
}

/* Keeps the list in the order in which its members were last added to. */
static void touch(weir_rsocket *connection, weir_assembly *assembly)
{
    assembly->touched_at = connection->now;
    DL_DELETE(connection->assemblies, assembly);
    DL_APPEND(connection->assemblies, assembly);
}

void weir_rsocket_on_fragment(weir_rsocket *connection, weir_rsocket_stream *stream,
                              const weir_frame *frame)
{
    weir_assembly *assembly =
        stream && stream->assembly ? stream->assembly : begin(connection, stream, frame);
    size_t size = frame->metadata.size + frame->data.size;

    if (weir_rsocket_refuse_oversize(connection, frame,
                                     assembly->metadata.size + frame->metadata.size,
                                     assembly->data.size + frame->data.size))
        return;
    if (connection->assembled_size + size > connection->limits.reassembly_size) {
        /* Only a request that no handler has seen may be called rejected. */
        weir_rsocket_refuse_message(connection, frame,
                                    weir_rsocket_is_placeholder(assembly->stream)
                                        ? WEIR_WIRE_REJECTED
                                        : WEIR_WIRE_EXHAUSTED,
                                    "the receiver has too many unfinished messages");
        return;
    }
    weir_buffer_append(&assembly->metadata, frame->metadata.data, frame->metadata.size);
    weir_buffer_append(&assembly->data, frame->data.data, frame->data.size);
    connection->assembled_size += size;
    if (frame->flags & WEIR_FLAG_FOLLOWS)
        touch(connection, assembly);
    else
        finish(connection, assembly, frame);
}

void weir_rsocket_expire_assemblies(weir_rsocket *connection)
{
    /* Whatever frame is arriving may be the next fragment, on a slow path. */
    if (connection->held > 0)
        return;
    while (connection->assemblies &&
           connection->now - connection->assemblies->touched_at >= connection->limits.silence) {
        weir_frame first = connection->assemblies->first;

        weir_rsocket_refuse_message(connection, &first, WEIR_WIRE_STATUS + WEIR_DEADLINE_EXCEEDED,
                                    "the rest of a fragmented message never came");
    }
}

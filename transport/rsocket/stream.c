/* The state of streams, and the credit in each direction.
 *
 *                          requester sends         responder sends
 *     REQUEST_FNF          the request             nothing
 *     REQUEST_RESPONSE     the request             at most one item
 *     REQUEST_STREAM       the request             items, on credit
 *     REQUEST_CHANNEL      items, on credit        items, on credit
 *
 * A stream is in the table for as long as either direction is open. */
#include "rsocket/core.h"

#include <assert.h>
#include <stdio.h>

enum {
    MAX_REASON_SIZE = 16 * 1024
};

static void write_frame(weir_rsocket *connection, const weir_frame *frame)
{
    weir_frame_write(weir_output_tail(&connection->output), frame);
}

/* Leaves only the given directions open. A placeholder is freed when it stops receiving. */
static void narrow(weir_rsocket *connection, weir_rsocket_stream *stream, bool sending,
                   bool receiving)
{
    assert(weir_rsocket_is_open(stream));
    stream->sending = sending;
    stream->receiving = receiving;
    if (!sending && !receiving)
        weir_stream_table_remove(&connection->streams, &stream->entry);
    if (!receiving && stream->assembly)
        weir_rsocket_drop_assembly(connection, stream->assembly);
}

void weir_rsocket_end_sending(weir_rsocket *connection, weir_rsocket_stream *stream)
{
    narrow(connection, stream, false, stream->receiving);
}

void weir_rsocket_end_in_error(weir_rsocket *connection, weir_rsocket_stream *stream, uint32_t code,
                               weir_bytes reason)
{
    bool has_owner = !weir_rsocket_is_placeholder(stream);

    narrow(connection, stream, false, false);
    if (has_owner)
        connection->events->error(stream, code, reason);
}

/* The largest credit that a frame can hold is unbounded, and sums stop short of wrapping. */
static void add_credit(weir_rsocket_stream *stream, uint32_t credit)
{
    credit &= WEIR_FRAME_UNBOUNDED;
    if (credit == WEIR_FRAME_UNBOUNDED || stream->send_credit > UINT64_MAX - credit)
        stream->send_credit = UINT64_MAX;
    else
        stream->send_credit += credit;
}

/* ---- What this end says ---- */

void weir_rsocket_write_error(weir_rsocket *connection, uint32_t stream_id, uint32_t code,
                              weir_bytes reason)
{
    if (reason.size > MAX_REASON_SIZE) {
        reason.size = MAX_REASON_SIZE;
        while (reason.size > 0 && (reason.data[reason.size] & 0xc0) == 0x80)
            reason.size--; /* cut between characters */
    }
    write_frame(connection, &(weir_frame){.stream_id = stream_id,
                                          .type = WEIR_FRAME_ERROR,
                                          .number = code,
                                          .data = reason});
}

static void write_cancel(weir_rsocket *connection, const weir_rsocket_stream *stream)
{
    write_frame(connection,
                &(weir_frame){.stream_id = stream->entry.id, .type = WEIR_FRAME_CANCEL});
}

/* A responder expects errors only on a channel, so on other streams a CANCEL follows. */
static void write_failure(weir_rsocket *connection, const weir_rsocket_stream *stream,
                          uint32_t code, weir_bytes reason)
{
    if (stream->type == WEIR_FRAME_REQUEST_FNF)
        return;
    weir_rsocket_write_error(connection, stream->entry.id, code, reason);
    if (stream->is_requester && stream->type != WEIR_FRAME_REQUEST_CHANNEL)
        write_cancel(connection, stream);
}

void weir_rsocket_accept(weir_rsocket *connection, weir_rsocket_stream *stream,
                         const weir_rsocket_request *request)
{
    *stream = (weir_rsocket_stream){
        .entry.id = request->stream_id,
        .type = request->type,
        .sending = request->type != WEIR_FRAME_REQUEST_FNF,
        .receiving = !request->complete,
    };
    add_credit(stream, request->credit);
    if (stream->sending)
        weir_stream_table_add(&connection->streams, &stream->entry);
}

void weir_rsocket_refuse(weir_rsocket *connection, const weir_rsocket_request *request,
                         uint32_t code, weir_bytes reason)
{
    if (request->type != WEIR_FRAME_REQUEST_FNF)
        weir_rsocket_write_error(connection, request->stream_id, code, reason);
}

void weir_rsocket_grant(weir_rsocket *connection, weir_rsocket_stream *stream, uint32_t credit)
{
    assert(credit > 0 && credit < WEIR_FRAME_UNBOUNDED);
    if (!stream->receiving)
        return;
    stream->receive_credit += credit;
    write_frame(connection, &(weir_frame){.stream_id = stream->entry.id,
                                          .type = WEIR_FRAME_REQUEST_N,
                                          .number = credit});
}

void weir_rsocket_complete(weir_rsocket *connection, weir_rsocket_stream *stream)
{
    if (!stream->sending)
        return;
    write_frame(connection, &(weir_frame){.stream_id = stream->entry.id,
                                          .type = WEIR_FRAME_PAYLOAD,
                                          .flags = WEIR_FLAG_COMPLETE});
    weir_rsocket_end_sending(connection, stream);
}

void weir_rsocket_cancel(weir_rsocket *connection, weir_rsocket_stream *stream)
{
    if (stream->is_requester ? !weir_rsocket_is_open(stream) : !stream->receiving)
        return;
    write_cancel(connection, stream);
    narrow(connection, stream, stream->sending && !stream->is_requester, false);
}

void weir_rsocket_fail(weir_rsocket *connection, weir_rsocket_stream *stream, uint32_t code,
                       weir_bytes reason)
{
    if (!weir_rsocket_is_open(stream))
        return;
    write_failure(connection, stream, code, reason);
    narrow(connection, stream, false, false);
}

/* ---- Refusals ---- */

void weir_rsocket_refuse_message(weir_rsocket *connection, const weir_frame *frame, uint32_t code,
                                 const char *reason)
{
    weir_rsocket_stream *stream = weir_rsocket_find(connection, frame->stream_id);

    if (stream) {
        write_failure(connection, stream, code, weir_bytes_of(reason));
        weir_rsocket_end_in_error(connection, stream, code, weir_bytes_of(reason));
    } else if (weir_frame_is_request(frame->type) && frame->type != WEIR_FRAME_REQUEST_FNF) {
        weir_rsocket_write_error(connection, frame->stream_id, code, weir_bytes_of(reason));
    }
}

bool weir_rsocket_refuse_oversize(weir_rsocket *connection, const weir_frame *frame,
                                  size_t metadata_size, size_t data_size)
{
    char reason[96];

    if (data_size > connection->limits.message_size)
        (void)snprintf(reason, sizeof reason, "a message is over its receiver's limit of %zu bytes",
                       connection->limits.message_size);
    else if (metadata_size > WEIR_METADATA_MAX_SIZE)
        (void)snprintf(reason, sizeof reason, "metadata is over the limit of %d bytes",
                       WEIR_METADATA_MAX_SIZE);
    else
        return false;
    weir_rsocket_refuse_message(connection, frame, WEIR_WIRE_EXHAUSTED, reason);
    return true;
}

/* ---- What the peer says ---- */

static void on_whole_request(weir_rsocket *connection, const weir_frame *frame)
{
    weir_rsocket_request request = {
        .type = frame->type,
        .stream_id = frame->stream_id,
        .credit = frame->type == WEIR_FRAME_REQUEST_RESPONSE ? 1 : frame->number,
        .complete =
            frame->type != WEIR_FRAME_REQUEST_CHANNEL || (frame->flags & WEIR_FLAG_COMPLETE),
        .data = frame->data,
    };
    bool parsed = connection->bare_routing
                      ? weir_composite_parse_routing(frame->metadata, &request.metadata)
                      : weir_composite_parse(frame->metadata, &request.metadata);

    if (!parsed)
        weir_rsocket_refuse_message(connection, frame, WEIR_WIRE_INVALID,
                                    "the request's metadata is malformed");
    else if (request.type != WEIR_FRAME_REQUEST_FNF && !(request.credit & WEIR_FRAME_UNBOUNDED))
        weir_rsocket_refuse_message(connection, frame, WEIR_WIRE_INVALID,
                                    "a request must ask for at least one item");
    else
        connection->events->request(connection, &request);
}

void weir_rsocket_on_message(weir_rsocket *connection, weir_rsocket_stream *stream,
                             const weir_frame *frame)
{
    if (!stream) {
        on_whole_request(connection, frame);
        return;
    }
    stream->receive_credit--;
    if ((frame->flags & WEIR_FLAG_COMPLETE) || stream->type == WEIR_FRAME_REQUEST_RESPONSE)
        narrow(connection, stream, stream->sending, false);
    connection->events->item(stream, frame->data);
}

static void on_message_start(weir_rsocket *connection, weir_rsocket_stream *stream,
                             const weir_frame *frame)
{
    if (frame->flags & WEIR_FLAG_FOLLOWS)
        weir_rsocket_on_fragment(connection, stream, frame);
    else if (!weir_rsocket_refuse_oversize(connection, frame, frame->metadata.size,
                                           frame->data.size))
        weir_rsocket_on_message(connection, stream, frame);
}

static void on_request(weir_rsocket *connection, const weir_frame *frame)
{
    /* A client's ids are odd. A server could otherwise take one that the client will use next. */
    if (frame->stream_id % 2 != connection->is_server)
        weir_rsocket_close(connection, WEIR_WIRE_CONNECTION_ERROR,
                           "a request has a stream id of the wrong parity");
    else if (!connection->is_server)
        weir_rsocket_refuse_message(connection, frame, WEIR_WIRE_REJECTED,
                                    "this client serves no calls");
    else if (connection->streams.count >= connection->limits.streams)
        weir_rsocket_refuse_message(connection, frame, WEIR_WIRE_REJECTED,
                                    "the connection has too many open streams");
    else
        on_message_start(connection, NULL, frame);
}

static void on_payload(weir_rsocket *connection, weir_rsocket_stream *stream,
                       const weir_frame *frame)
{
    if (stream->assembly) {
        weir_rsocket_on_fragment(connection, stream, frame);
    } else if (frame->flags & (WEIR_FLAG_NEXT | WEIR_FLAG_FOLLOWS)) {
        if (stream->receive_credit > 0)
            on_message_start(connection, stream, frame);
        else
            weir_rsocket_refuse_message(connection, frame, WEIR_WIRE_STATUS + WEIR_INTERNAL,
                                        "an item was sent beyond the credit granted");
    } else if (frame->flags & WEIR_FLAG_COMPLETE) {
        narrow(connection, stream, stream->sending, false);
        connection->events->complete(stream);
    }
}

static void on_cancel(weir_rsocket *connection, weir_rsocket_stream *stream)
{
    bool has_owner = !weir_rsocket_is_placeholder(stream);

    if (stream->is_requester && !stream->sending)
        return;
    narrow(connection, stream, false, stream->receiving && stream->is_requester);
    if (has_owner)
        connection->events->cancel(stream);
}

void weir_rsocket_on_stream_frame(weir_rsocket *connection, const weir_frame *frame)
{
    weir_rsocket_stream *stream = weir_rsocket_find(connection, frame->stream_id);

    if (!stream) {
        if (weir_frame_is_request(frame->type))
            on_request(connection, frame);
    } else if (frame->type == WEIR_FRAME_PAYLOAD && stream->receiving) {
        on_payload(connection, stream, frame);
    } else if (frame->type == WEIR_FRAME_REQUEST_N && stream->sending &&
               stream->type != WEIR_FRAME_REQUEST_RESPONSE) {
        add_credit(stream, frame->number);
        connection->events->credit(stream);
    } else if (frame->type == WEIR_FRAME_CANCEL) {
        on_cancel(connection, stream);
    } else if (frame->type == WEIR_FRAME_ERROR) {
        weir_rsocket_end_in_error(connection, stream, frame->number, frame->data);
    }
}

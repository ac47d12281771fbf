/* One end of an RSocket 1.0 connection. It does no I/O and reads no clock: bytes and the time go
 * in, and events, frames and a deadline come out.
 *
 * An event comes after the state that it reports has changed, and may call anything here but
 * weir_rsocket_receive and weir_rsocket_destroy. What it is passed is borrowed until it returns.
 * A stream belongs to its owner, who may free it once it is no longer open, even in an event.
 *
 * A fault in one message, such as its size, ends that stream alone. One in the framing ends the
 * connection. Frames that make no sense where they come are ignored, as the protocol asks. */
#pragma once

#include "rsocket/composite.h"
#include "rsocket/frame.h"
#include "rsocket/output.h"
#include "rsocket/table.h"

typedef struct weir_rsocket weir_rsocket;

/* A zero stands for the default. */
typedef struct weir_rsocket_limits {
    size_t message_size;    /* 32 MiB */
    size_t reassembly_size; /* of all unfinished messages: room for two of the largest */
    size_t streams;         /* open at once, when the peer opens another: 250,000 */
    size_t output_pause;    /* output at which sources should pause: 2 MiB */
    size_t output_size;     /* output at which its feeder should stop being read: 32 MiB */
    weir_time setup;        /* for the handshake: 10 s */
    weir_time silence;      /* after which a peer, or a message, is given up: 15 s */
} weir_rsocket_limits;

/* One call. All zeroes is a stream that is not open. Outside the core it is read-only. */
typedef struct weir_rsocket_stream {
    weir_table_entry entry;
    uint64_t send_credit;           /* items that this end may send */
    uint64_t receive_credit;        /* items that the peer may send */
    struct weir_assembly *assembly; /* the item that is arriving in fragments, if any */
    weir_frame_type type;           /* of the frame that opened it */
    bool is_requester;
    bool sending; /* the stream is open while either of these holds */
    bool receiving;
} weir_rsocket_stream;

typedef struct weir_rsocket_request {
    weir_frame_type type;
    uint32_t stream_id;
    uint32_t credit;
    bool complete; /* no more items follow */
    weir_composite metadata;
    weir_bytes data;
} weir_rsocket_request;

typedef struct weir_rsocket_events {
    /* Server: a client has set up. Returns NULL, or why its data type is not supported. */
    const char *(*setup)(weir_rsocket *connection, weir_bytes data_type, weir_bytes token);

    /* Server: the handler accepts or refuses the request before it returns. */
    void (*request)(weir_rsocket *connection, const weir_rsocket_request *request);

    /* Client: the server has answered. */
    void (*ready)(weir_rsocket *connection);

    /* The peer is leaving, once the open streams have ended. */
    void (*draining)(weir_rsocket *connection);

    /* The connection has ended. Each open stream fails next, with the same code and reason. */
    void (*closed)(weir_rsocket *connection, uint32_t code, weir_bytes reason);

    /* An item has come. If it is the last, the stream is no longer `receiving`. */
    void (*item)(weir_rsocket_stream *stream, weir_bytes data);

    /* The peer's items have ended, apart from any item. */
    void (*complete)(weir_rsocket_stream *stream);

    /* `send_credit` has grown. */
    void (*credit)(weir_rsocket_stream *stream);

    /* The peer wants no more items. From a requester this ends the stream. */
    void (*cancel)(weir_rsocket_stream *stream);

    /* The stream has ended, by the peer's error or by a fault of the peer's. */
    void (*error)(weir_rsocket_stream *stream, uint32_t code, weir_bytes reason);
} weir_rsocket_events;

typedef enum weir_rsocket_state {
    WEIR_RSOCKET_OPENING,
    WEIR_RSOCKET_OPEN,
    WEIR_RSOCKET_CLOSED
} weir_rsocket_state;

/* Its owner embeds it, and may read it. */
struct weir_rsocket {
    const weir_rsocket_events *events;
    weir_rsocket_limits limits;
    weir_rsocket_state state;
    bool is_server;
    bool peer_is_weir;
    bool has_last_word; /* it closed with a frame for the peer, which has not closed */
    bool bare_routing;  /* the client's metadata is a route, not a composite */
    weir_stream_table streams;
    uint32_t last_stream_id; /* that this end opened */

    weir_time now; /* as last given */
    weir_time heard_at;
    weir_time probed_at;
    weir_time round_trip; /* 0 until it is measured */
    size_t since_probe;   /* bytes received */

    size_t held;     /* input that was offered and not consumed */
    size_t skipping; /* what is left of a refused frame */
    bool paused;     /* by the owner */
    bool stalled;    /* by output that the peer asks for and does not read */
    struct weir_assembly *assemblies;
    size_t assembled_size;
    size_t last_assembled; /* the size of the latest whole one, as a guess at the next */

    weir_output output;
    size_t unsent;        /* output that was taken and is not yet written */
    size_t message_start; /* in the open batch, of the message being written */
    size_t data_start;
};

/* ---- The connection ---- */

/* `seed` must be random. A client queues its SETUP, with a data type of at most 255 bytes. */
void weir_rsocket_init_server(weir_rsocket *connection, const weir_rsocket_events *events,
                              const weir_rsocket_limits *limits, uint64_t seed, weir_time now);
void weir_rsocket_init_client(weir_rsocket *connection, const weir_rsocket_events *events,
                              const weir_rsocket_limits *limits, uint64_t seed, weir_time now,
                              const char *data_type);

/* Frees what a connection holds. It must have closed. */
void weir_rsocket_destroy(weir_rsocket *connection);

/* Queues an ERROR frame for the peer, after all other output, and ends the connection. */
void weir_rsocket_close(weir_rsocket *connection, uint32_t code, const char *reason);

/* Ends the connection without a word to the peer. Neither does anything the second time. */
void weir_rsocket_abort(weir_rsocket *connection, uint32_t code, weir_bytes reason);

/* Server: tells a Weir client to make its next calls elsewhere. Other clients are told nothing. */
void weir_rsocket_announce_drain(weir_rsocket *connection);

/* ---- Time ---- */

/* When weir_rsocket_tick is next due. Only the handshake makes it earlier than it was. */
weir_time weir_rsocket_deadline(const weir_rsocket *connection);

/* Sends keepalives, and gives up on a silent peer or an unfinished message. */
void weir_rsocket_tick(weir_rsocket *connection, weir_time now);

/* ---- Input ---- */

/* Handles the whole frames in `input`, each after its length, and returns how many bytes it used.
 * Offer the rest again, with what follows it. */
size_t weir_rsocket_receive(weir_rsocket *connection, weir_bytes input, weir_time now);

/* While paused, a connection consumes no input, and does not hold the silence against its peer. */
void weir_rsocket_pause(weir_rsocket *connection);
void weir_rsocket_resume(weir_rsocket *connection, weir_time now);

static inline bool weir_rsocket_wants_input(const weir_rsocket *connection)
{
    return !connection->paused && !connection->stalled;
}

/* ---- Output: take it with weir_output_take ---- */

/* Reports progress: of the output that was taken, all but `unsent` bytes have been written. */
void weir_rsocket_sent(weir_rsocket *connection, size_t unsent, weir_time now);

static inline size_t weir_rsocket_output_size(const weir_rsocket *connection)
{
    return weir_output_size(&connection->output) + connection->unsent;
}

/* All the bytes that are held for the connection, in and out. */
static inline size_t weir_rsocket_buffered(const weir_rsocket *connection)
{
    size_t reserved = connection->assemblies ? connection->last_assembled : 0;
    size_t assembling =
        reserved > connection->assembled_size ? reserved : connection->assembled_size;

    return connection->held + assembling + weir_rsocket_output_size(connection);
}

/* Whether sources should pause, whatever credit they hold. */
static inline bool weir_rsocket_is_full(const weir_rsocket *connection)
{
    return weir_rsocket_output_size(connection) >= connection->limits.output_pause;
}

/* Whether whatever feeds the output should not be read until it is no longer full. */
static inline bool weir_rsocket_is_overflowing(const weir_rsocket *connection)
{
    return weir_rsocket_output_size(connection) >= connection->limits.output_size;
}

/* ---- Streams ---- */

static inline bool weir_rsocket_is_open(const weir_rsocket_stream *stream)
{
    return stream->sending || stream->receiving;
}

/* Server: opens `stream` to answer `request`. Fire-and-forget has no answer, and stays closed. */
void weir_rsocket_accept(weir_rsocket *connection, weir_rsocket_stream *stream,
                         const weir_rsocket_request *request);

/* Server: answers `request` with an error, unless it is fire-and-forget. */
void weir_rsocket_refuse(weir_rsocket *connection, const weir_rsocket_request *request,
                         uint32_t code, weir_bytes reason);

/* A message is written in place, with no other call on the connection in between:
 *
 *     begin_request, append metadata, begin_data, append data, end_request
 *     begin_item, append data, end_item
 *
 * Each `begin` returns the buffer to append to. `end` splits a large message into fragments. For
 * one over the limits it returns false and, like weir_rsocket_abandon, leaves no trace. A request
 * needs an open connection, and opens the stream as it ends. An item needs credit. */
weir_buffer *weir_rsocket_begin_request(weir_rsocket *connection, weir_frame_type type);
weir_buffer *weir_rsocket_begin_data(weir_rsocket *connection);
bool weir_rsocket_end_request(weir_rsocket *connection, weir_rsocket_stream *stream,
                              weir_frame_type type, uint32_t credit, bool last);
weir_buffer *weir_rsocket_begin_item(weir_rsocket *connection);
bool weir_rsocket_end_item(weir_rsocket *connection, weir_rsocket_stream *stream, bool last);
void weir_rsocket_abandon(weir_rsocket *connection);

/* These do nothing where the stream has already ended. */

/* Lets the peer send `credit` more items, from 1 to WEIR_FRAME_UNBOUNDED - 1. */
void weir_rsocket_grant(weir_rsocket *connection, weir_rsocket_stream *stream, uint32_t credit);

/* Ends this end's items. */
void weir_rsocket_complete(weir_rsocket *connection, weir_rsocket_stream *stream);

/* Ends the peer's items. From a requester this ends the stream. */
void weir_rsocket_cancel(weir_rsocket *connection, weir_rsocket_stream *stream);

/* Ends the stream with an error. A reason is cut at 16 KiB. */
void weir_rsocket_fail(weir_rsocket *connection, weir_rsocket_stream *stream, uint32_t code,
                       weir_bytes reason);

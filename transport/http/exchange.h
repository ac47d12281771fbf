/* An exchange is a scope whose input is the handler's Mono. Its parts have a file each:
 *
 *     head.c     the request's line and headers, and what is refused on sight
 *     input.c    the request's body
 *     output.c   the response, as the library sends it
 *     direct.c   the response, when it cannot wait for the request's end as the library would
 *     send.c     a stream as the response */
#pragma once

#include "http/engine.h"
#include "http/syntax.h"
#include "io/bytes.h"

enum {
    /* A body of this size is taken in before anyone asks, and a response sent in one piece. */
    WEIR_HTTP_SMALL_BODY = 64 * 1024,
    WEIR_HTTP_UNKNOWN_LENGTH = -1,
};

/* Where something that the client sends meets its one subscriber. */
typedef struct weir_http_outlet {
    void (*serve)(struct weir_http_outlet *outlet); /* the reader has come, asked or gone */
    weir_stage *reader;
    bool claimed;
    bool serving;
} weir_http_outlet;

typedef struct weir_http_input {
    weir_http_outlet outlet;
    int64_t length;
    weir_buffer bytes; /* not yet asked for */
    bool whole;        /* the reader wants it in one item */
    weir_time whole_since;
    bool held_back; /* the client waits for "100 Continue" */
    bool received;
} weir_http_input;

/* How a stream's items, and its late error, are written into the response. */
typedef struct weir_http_framing {
    const char *type;
    void (*write)(weir_http_exchange *exchange, weir_value item);       /* may call weir_fail() */
    void (*end)(weir_http_exchange *exchange, const weir_error *error); /* NULL: cut it short */
    const char *heartbeat;                                              /* or NULL */
    /* Or NULL. It runs at the subscription, and an error refuses the request. */
    weir_error *(*begin)(weir_http_exchange *exchange);
} weir_http_framing;

typedef struct weir_http_direct {
    bool active;
    bool blocked;
    bool chunked;
    bool ended; /* the last byte is in `wire` */
    weir_buffer wire;
    size_t written;
    bool reads;           /* after an upgrade: whether to pump, when there is input, */
    weir_stage *upgraded; /* this member */
    bool readable;
} weir_http_direct;

typedef enum weir_http_state {
    WEIR_HTTP_PENDING,   /* the response could still be anything */
    WEIR_HTTP_STREAMING, /* its status and headers are settled */
    WEIR_HTTP_COMPLETE,  /* and so is its body */
    WEIR_HTTP_BROKEN,    /* or there will be no more of it */
} weir_http_state;

struct weir_http_exchange {
    weir_scope scope;
    weir_http_connection *connection;
    weir_context context;
    bool is_patient; /* the handler keeps the time, for its answer and for a streamed body */

    const char *method, *path, *query;
    bool is_old; /* HTTP/1.0 */
    weir_http_fields fields;
    weir_http_fields parameters;
    const char *origin; /* if it was given and is allowed */
    weir_http_input input;

    weir_http_state state;
    int status;
    const char *type;
    int64_t length;
    struct weir_http_line *lines, **last_line; /* the response's other headers */
    size_t line_bytes;
    weir_error *mistake; /* in what the handler has set */
    struct {             /* what weir_http_error() has in mind for an error with this code */
        weir_code code;
        int status;
        weir_http_field field;
    } special;

    const weir_http_framing *framing;
    weir_stage *sender;
    weir_intake output;
    size_t taken;                  /* of `output` */
    uint64_t sent;                 /* all that was ever taken */
    bool begun;                    /* the head has left */
    struct MHD_Response *response; /* a stream's, which the library owns */
    weir_code late_code;
    weir_http_direct direct;
    struct weir_websocket *websocket; /* in this scope's memory, or NULL */
};

typedef struct weir_http_line {
    struct weir_http_line *next;
    weir_http_field field;
} weir_http_line;

/* ---- exchange.c ---- */

/* The head has come; and later, as often as the connection is woken, the whole request. */
void weir_http_exchange_begin(weir_http_connection *connection, const char *method,
                              const char *version);
void weir_http_exchange_conclude(weir_http_exchange *exchange);

/* Cancels the handler's Mono, and goes on as if that had failed. It consumes `error`, which is
 * NULL for completion. */
void weir_http_exchange_fail(weir_http_exchange *exchange, weir_error *error);

/* There is more of the response. */
void weir_http_exchange_advance(weir_http_exchange *exchange);

/* An error that gets `status` in place of its code's, if it reaches this exchange. */
weir_error *weir_http_error(weir_http_exchange *exchange, int status, weir_code code,
                            const char *format, ...) WEIR_PRINTF(4, 5);

static inline size_t weir_http_exchange_buffered(const weir_http_exchange *exchange)
{
    return exchange->input.bytes.size + exchange->output.bytes.size - exchange->taken;
}

/* ---- head.c ---- */

/* Copies the head into the exchange. After an error, the connection cannot be trusted. */
weir_error *weir_http_head_read(weir_http_exchange *exchange, const char *method,
                                const char *version);

/* ---- input.c ---- */

/* Returns how much it took: all, or nothing, having suspended the connection. */
size_t weir_http_input_take(weir_http_exchange *exchange, weir_bytes piece);
void weir_http_input_serve(weir_http_outlet *outlet);

/* ---- outlet.c ---- */

/* `claim`, which may be NULL, runs when it gains its subscriber. `outlet` is the exchange's. */
weir_flux *weir_http_outlet_flux(weir_http_exchange *exchange, weir_http_outlet *outlet,
                                 void (*claim)(weir_http_exchange *exchange));
void weir_http_outlet_close(weir_http_outlet *outlet);

/* ---- output.c ---- */

/* Adds a header that is known to be sound. The text must last. */
void weir_http_output_add_line(weir_http_exchange *exchange, const char *name, const char *value);

/* Appends a string, bytes, or a message as JSON, and returns the content type that suits it. Any
 * other value calls weir_fail(). */
const char *weir_http_output_write(weir_buffer *out, weir_value item);

/* Makes an error the response, in place of whatever has been set. */
void weir_http_output_set_error(weir_http_exchange *exchange, const weir_error *error);

bool weir_http_output_has_body(const weir_http_exchange *exchange);

/* The head is about to leave: completes `lines`, `status` and `length`. */
void weir_http_output_seal(weir_http_exchange *exchange);

/* Takes up to `room` bytes of the body, which are valid until more is written. */
weir_bytes weir_http_output_take(weir_http_exchange *exchange, size_t room);

/* Gives the response to the library, from inside its callback. */
void weir_http_output_queue(weir_http_exchange *exchange);

/* ---- direct.c ---- */

void weir_http_direct_begin(weir_http_exchange *exchange);
void weir_http_direct_write(weir_http_exchange *exchange);
void weir_http_direct_ready(weir_http_exchange *exchange, int events);

/* ---- send.c ---- */

weir_mono *weir_http_send_framed(weir_http_exchange *exchange, weir_flux *items,
                                 const weir_http_framing *framing);

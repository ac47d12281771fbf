/* What a protocol binding needs to serve an instance's endpoints. The binding moves bytes and
 * demand. Routing, admission, interceptors, decoding, deadlines and the handler are all here.
 *
 *     weir_connection_open                       for each peer
 *         weir_call_open                         for each request, once its header is known
 *         weir_call_start | _start_stream        with the body, if it was admitted
 *         weir_call_request ...                  ops->next ...
 *         weir_call_cancel | weir_call_fail      ops->end
 *                                                ops->release
 *     weir_connection_close
 *
 * Everything runs on the instance's loop, from inside one of its callbacks. */
#pragma once

#include "endpoint/call.h"

#include <weir/service.h>

/* A server is one instance's endpoints, limits, connections and calls. The host makes it. */
weir_loop *weir_server_loop(const weir_server *server);

/* With the defaults filled in. The binding enforces `message_bytes`, `greeting` and `silence`. */
const weir_limits *weir_server_limits(const weir_server *server);

/* ---- Connections ---- */

/* The first two are never called from inside a function of this header, and may close the
 * connection. */
typedef struct weir_connection_ops {
    /* The server is draining, and refuses new calls by itself. Tell the peer, and close once no
     * call is open and the last replies are written. */
    void (*drain)(void *context);

    /* Close now, without waiting for the peer. `reason` is borrowed. */
    void (*abort)(void *context, const weir_error *reason);

    /* For a binding that cannot tell the sender of a fire-and-forget call of a refusal; otherwise
     * NULL. Such a call is let in over the limit, and the binding must then open no more until
     * `held` is false. It may only note that. */
    void (*hold)(void *context, bool held);
} weir_connection_ops;

/* Copies `peer`. Fails, as not processed, at the connection limit or in a drain. */
weir_error *weir_connection_open(weir_server *server, const weir_peer *peer,
                                 const weir_connection_ops *ops, void *context,
                                 weir_connection **connection);

/* Says how many bytes the connection now holds, in and out. Cheap: call it at each read and flush.
 */
void weir_connection_set_buffered(weir_connection *connection, size_t bytes);

/* Cancel its calls first, except fire-and-forget ones. Their `release` may come later. */
void weir_connection_close(weir_connection *connection);

/* ---- Calls ---- */

enum {
    WEIR_CALL_METADATA_MAX = 64
}; /* entries; the binding refuses a call with more */

/* Text with no terminator. Absent text has size 0. */
typedef struct weir_span {
    const char *data;
    size_t size;
} weir_span;

typedef struct weir_call_entry {
    weir_span key;
    weir_span value;
} weir_call_entry;

/* Borrowed by weir_call_open, which copies what it needs. */
typedef struct weir_call_header {
    weir_span method;       /* "package.Service.Method" or "package.Service/Method" */
    weir_encoding encoding; /* of the requests */
    weir_time timeout;      /* relative; 0 if the caller gave none */
    weir_span traceparent;
    weir_span token;
    const weir_call_entry *metadata;
    size_t metadata_count;
} weir_call_header;

/* `next` and `end` may run inside any weir_call_ function, and may call them. */
typedef struct weir_call_ops {
    /* A borrowed reply, checked to be a message of the method's reply type. A method that returns
     * a Mono gives exactly one or an error, so send that one as the last and ignore the `end`. */
    void (*next)(weir_call *call, weir_value reply);

    /* Once, unless the binding cancelled first. `error` is borrowed, and NULL for success. It has
     * its origin, and is marked as not processed only if this server's admission refused it. */
    void (*end)(weir_call *call, const weir_error *error);

    /* Always, last, and straight from the loop, never from inside another call of yours: the
     * call's memory is the binding's again. Until then, every function below is safe to call, and
     * does nothing once the call has ended. */
    void (*release)(weir_call *call);
} weir_call_ops;

/* Routes, admits and authorises. `call` is uninitialised memory in the binding's own allocation.
 * False means that it was refused: `end` has been called, and `release` will follow. Otherwise
 * weir_call_method gives the shape; fail the call if the request was made in another. */
bool weir_call_open(weir_call *call, weir_connection *connection, const weir_call_header *header,
                    const weir_call_ops *ops);

/* Decodes the borrowed body and runs the handler of a method that takes one request. */
void weir_call_start(weir_call *call, const uint8_t *body, size_t size);

/* Runs the handler of a method that takes a stream. Consumes `bodies`, a Flux of bytes values, one
 * for each encoded request, to which the handler may subscribe late or never. If the input should
 * go on after the replies have completed, it does: the call's scope ends when both have ended. */
void weir_call_start_stream(weir_call *call, weir_flux *bodies);

/* Asks an open call for `count` more replies, above 0. Asking before the start saves a round.
 * A Mono's reply needs no demand. */
void weir_call_request(weir_call *call, int64_t count);

/* For the metrics: how many more replies the caller will take, after it has granted some. */
static inline void weir_call_set_credit(weir_call *call, uint64_t credit)
{
    weir_flow_set_credit(&call->replies, credit);
}

/* The caller has gone or lost interest. `end` is not called. */
void weir_call_cancel(weir_call *call);

/* Ends the call with `error`, which is consumed and goes to `end`. */
void weir_call_fail(weir_call *call, weir_error *error);

/* The carrier for ipc:// and tcp://, and the bottom of the others: one nng stream. */
#pragma once

#include "link/carrier.h"
#include "link/operation.h"

/* A posted operation needs a buffer for as long as it waits, so it gets a small one. It is the
 * wake-up that matters: the rest of the bytes move by attempts, with no copy. */
typedef struct weir_posted {
    weir_operation *operation;
    size_t start, end; /* the bytes received and not read, or taken and not sent */
    uint8_t bytes[256];
} weir_posted;

struct weir_socket {
    weir_carrier carrier;
    weir_link_peer peer;
    bool dropped_output;

    nng_stream *stream;
    nng_aio *attempt;
    int failure; /* the first error from nng; any error is the end */
    weir_loop *loop;
    void (*wake)(void *context);
    void *context;
    weir_posted in, out;
    char address[56];
};

/* Consumes `stream`. */
weir_socket *weir_socket_new(nng_stream *stream);

/* Says whom to wake. The loop can change only while no operation is pending. */
void weir_socket_watch(weir_socket *socket, weir_loop *loop, void (*wake)(void *context),
                       void *context);

/* The carrier's operations, for the layers above. */
size_t weir_socket_read(weir_carrier *carrier, uint8_t *bytes, size_t room);
bool weir_socket_await_input(weir_carrier *carrier);
size_t weir_socket_write(weir_carrier *carrier, const uint8_t *bytes, size_t size, bool wait);
size_t weir_socket_held(const weir_carrier *carrier);
void weir_socket_free(weir_carrier *carrier);

/* Drops what has arrived, and arranges a wake-up for more. Returns false if the socket has ended.
 */
bool weir_socket_skip_input(weir_socket *socket);

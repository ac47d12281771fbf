/* One bound socket, and the accepting of its connections. */
#pragma once

#include "link/operation.h"
#include "link/socket_file.h"
#include "loop/timer.h"

typedef struct weir_acceptor {
    /* Set by the owner, which zeroes the rest. `accepted` consumes the stream, and must not close
     * the acceptor. */
    weir_loop *loop;
    void (*accepted)(void *context, nng_stream *stream);
    void *context;

    nng_stream_listener *nng;
    weir_socket_file file;
    weir_operation *waiting;
    nng_aio *attempt;
    weir_timer pause;
    bool failing;
} weir_acceptor;

/* These start accepting, or fail and leave the acceptor closed. WEIR_ALREADY_EXISTS means that the
 * address is taken, and WEIR_NOT_FOUND that this machine does not have it. `host` is numeric. A
 * `port` of 0 is replaced with the one chosen. */
weir_error *weir_acceptor_bind_path(weir_acceptor *acceptor, const char *path);
weir_error *weir_acceptor_bind_port(weir_acceptor *acceptor, const char *host, uint16_t *port);

/* Harmless if it is closed. */
void weir_acceptor_close(weir_acceptor *acceptor);

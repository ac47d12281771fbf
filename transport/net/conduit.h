/* One TCP connection, for a client or a server. It is a plain socket, since a link cannot close one
 * direction and go on with the other, as `nc -N` and many protocols do.
 *
 * A conduit is a member whose own input is what it sends. What it receives goes to a *reader*,
 * another stage, as far as that has demand. */
#pragma once

#include "io/bytes.h"
#include "io/descriptor.h"
#include "net/inet.h"

typedef struct weir_conduit weir_conduit;

/* The conduit has ended. `error` is borrowed, and is NULL after an orderly close or a cancel. */
typedef void (*weir_conduit_ended_fn)(weir_conduit *conduit, const weir_error *error);

struct weir_conduit {
    weir_scope scope;
    weir_conduit_ended_fn ended;
    void *context;
    weir_inet_text peer;
    weir_stage *reader;   /* or NULL. It schedules the conduit when its demand grows. */
    bool ends_with_input; /* a client's. A server's ends with its output. */

    weir_descriptor socket;
    weir_poller poller;
    weir_timer linger;
    int unacknowledged; /* the bytes, when that timer last fired */
    weir_intake output;
    size_t written; /* of `output` */
    bool output_ended, output_closed, input_ended;
    weir_error *error;
};

/* Takes over `fd`. The caller sets what else it needs, and starts it. */
weir_conduit *weir_conduit_new(weir_stage *owner, int fd, const weir_inet *peer,
                               weir_conduit_ended_fn ended);

/* Consumes `output`, as weir_stage_adopt() does. */
void weir_conduit_start(weir_conduit *conduit, weir_flux *output);

/* Makes closing a socket an error for its peer, which then cannot mistake that for the end. */
void weir_socket_reset_on_close(int fd);

int weir_socket_take_error(int fd); /* an errno, or 0 */

/* A host's insides, for its listeners and for weir_serve(). */
#pragma once

#include "host/instance.h"

#include <weir/host.h>

/* An instance, and what the host's loop knows of it. */
typedef struct weir_seat {
    weir_instance instance;
    weir_host *host;
    weir_loop *loop;
    weir_task ready_report;
    weir_task leaving_report;
    weir_task stopped_report;
    bool stopped;            /* as far as the host's loop has heard */
    _Atomic size_t arriving; /* connections on their way to its loop */
    _Atomic bool probed;     /* a probe is waiting for its loop */
    void *crash_stack;
} weir_seat;

struct weir_host {
    weir_scope scope; /* each seat holds it until it has stopped */
    weir_service service;
    weir_host_events events;
    struct weir_listening *addresses;
    bool plaintext; /* as if every address said so */
    weir_seat *seats;
    unsigned seat_count;
    unsigned ready_count;
    unsigned last_chosen;
    weir_error *failure;
};

/* Takes on something that a listener has accepted. It runs on the server's loop, and the server
 * may have stopped by then, in which case weir_connection_open() refuses. */
typedef void weir_serve_fn(weir_server *server, void *accepted);

/* Passes `accepted` to the instance that has the fewest connections. */
void weir_host_assign(weir_host *host, weir_serve_fn *serve, void *accepted);

/* Asks each other loop for a sign of life. Returns one that has not answered since the last time,
 * or NULL. */
weir_loop *weir_host_probe(weir_host *host);

void weir_host_unlisten_all(weir_host *host);

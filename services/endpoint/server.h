/* The owner's side of a server, which passes through these phases:
 *
 *     starting   calls are refused
 *     serving    calls are admitted, within the limits
 *     draining   calls are refused, and those in progress go on
 *     closed     its scope has ended, which failed any call that was left
 *
 * The scope is released, and `stopped` is called, once the last call has been released and the last
 * connection has closed. */
#pragma once

#include "endpoint/routes.h"

#include <weir/pool.h>

typedef enum weir_phase {
    WEIR_PHASE_STARTING,
    WEIR_PHASE_SERVING,
    WEIR_PHASE_DRAINING,
    WEIR_PHASE_CLOSED,
} weir_phase;

struct weir_server {
    weir_loop *loop;
    weir_scope *scope; /* calls are its members, and connections hold it; NULL once released */
    weir_phase phase;
    void (*stopped)(weir_server *server);

    const weir_service *service;
    struct weir_http_engine *http; /* from its first HTTP connection until it closes */
    weir_routes routes;
    weir_limits limits;
    void *state;
    weir_pool *decoders; /* or NULL */
    const weir_server_interceptor *interceptors;
    uint8_t interceptor_count;
    bool wraps; /* some interceptor has a `wrap` */
    bool logs_calls;
    struct {
        weir_time second;
        size_t count;
    } lost;              /* the fire-and-forget calls that have failed of late */
    weir_meter *unknown; /* of the calls that have no route */

    size_t calls;
    size_t streams;
    size_t request_bytes;
    size_t buffered_bytes;
    weir_connection *connections;
    weir_connection *held;           /* those that wait for room for calls, longest first */
    _Atomic size_t connection_count; /* any thread may read it */

    weir_time busy_since; /* when this turn of the loop saw its first call */
    bool busy;
    bool is_shedding; /* this turn began soon after a refusal for backlog */
    weir_time shedding_until;
    weir_task turn_over;
    weir_timer timer; /* for the grace period, and then for connections that linger */
};

struct weir_connection {
    weir_server *server;
    weir_connection *prev, *next;
    weir_connection *prev_held, *next_held;
    const weir_connection_ops *ops;
    void *context;
    weir_backlog backlog;
    weir_call *writer; /* the call in progress that last streamed a reply, or NULL */
    size_t references; /* the binding's, and one for each call */
    bool told_to_drain;
    bool aborted;
    bool is_owner; /* the peer is this process's user */
    weir_peer peer;
    char text[];
};

/* Begins in `owner`, whose end closes the server. `service` is borrowed until `stopped`. More
 * routes may be added before the first call. After `stopped`, the server refuses connections, and
 * its memory may go. */
void weir_server_init(weir_server *server, weir_scope *owner, const weir_service *service,
                      void *state, void (*stopped)(weir_server *server));

void weir_server_open(weir_server *server);

/* Closes when nothing is left to do, or after `grace`. Repeating it can only shorten that. */
void weir_server_drain(weir_server *server, weir_time grace);

/* ---- Between the files of this folder ---- */

/* Counts the call against its limit, or gives a refusal, marked as not processed. */
weir_error *weir_server_admit(weir_server *server, weir_call *call);

/* The same for the memory that its request will take. */
weir_error *weir_server_admit_bytes(weir_server *server, weir_call *call, size_t size);

/* The refusal that suits a server which is not serving. */
weir_error *weir_server_refusal(const weir_server *server);

/* Consumes `error`, and returns it marked as not processed. */
weir_error *weir_mark_not_processed(weir_error *error);

/* Something has changed that a drain, the byte limit or a held connection may be waiting for. */
void weir_server_review(weir_server *server);

void weir_connections_drain(weir_server *server);
void weir_connections_abort(weir_server *server);
void weir_connections_evict(weir_server *server);   /* the fullest, until within the byte limit */
void weir_connections_release(weir_server *server); /* the held ones, if there is room */
void weir_connection_hold(weir_connection *connection);
void weir_connection_unref(weir_connection *connection);

/* One instance of a service: its state, its scope, its actor and its server, all on one loop. */
#pragma once

#include "endpoint/server.h"

typedef struct weir_instance weir_instance;

/* They run on the instance's loop. */
typedef struct weir_instance_events {
    void (*ready)(weir_instance *instance);
    void (*leaving)(weir_instance *instance); /* it has begun to stop of its own accord */
    void (*stopped)(weir_instance *instance); /* last; `failure` says why */
} weir_instance_events;

/* Its owner embeds it, zeroed. */
struct weir_instance {
    const weir_service *service;
    const weir_instance_events *events;
    void *state;
    weir_scope *scope; /* NULL once released */
    weir_actor *actor;
    weir_server server;
    bool begun;          /* the service's `start` has been called */
    bool has_started;    /* and has completed */
    weir_time finish_by; /* the end of a drain's grace period; 0 for a stop that has none */
    weir_error *failure; /* NULL after a drain; the owner's to release */
};

/* Has the service's `start` run soon, in a new scope inside `parent`, whose end stops the instance.
 * `service` and `events` are borrowed until `stopped`. */
void weir_instance_start(weir_instance *instance, weir_scope *parent, const weir_service *service,
                         const weir_instance_events *events);

/* Stops the instance once its server has drained. Harmless if it has stopped. */
void weir_instance_drain(weir_instance *instance, weir_time grace);

/* A copy whose handler tables, which may have been on a caller's stack, are in `scope`. */
weir_service weir_service_copy(weir_scope *scope, const weir_service *service);

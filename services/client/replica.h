/* One address of a client's target, and the connection to it. */
#pragma once

#include "metrics/meter.h"
#include "rsocket/requester.h"

struct weir_balancer;

typedef struct weir_replica {
    weir_scope scope; /* a member of the balancer; a call that uses it holds it */
    struct weir_replica *prev, *next;
    char *url;
    uint64_t identity; /* a hash of the URL without its settings, which differ between clients */

    weir_requester *ready;                      /* where calls go, or NULL */
    struct weir_replica_connection *connection; /* the newest, ready or not */
    weir_dialer *dialer;
    weir_timer redial;
    unsigned failed_dials; /* since a connection last proved good */
    weir_error *trouble;   /* why there is no connection; NULL if none has failed yet */

    unsigned failed_calls; /* in a row */
    weir_time aside_until;
} weir_replica;

/* Starts dialling. The replica tells `balancer` whenever it gains or loses its connection. */
weir_replica *weir_replica_new(struct weir_balancer *balancer, const char *url);

/* Ends the replica. Its calls in progress may finish. */
void weir_replica_retire(weir_replica *replica);

/* Counts the bytes of a ready replica's connection for `meter`, unless another has filled it. */
void weir_replica_attribute(weir_replica *replica, weir_meter *meter);

/* How a call went. After several failures in a row, the replica is set aside for a while. */
void weir_replica_failed(weir_replica *replica);

static inline void weir_replica_served(weir_replica *replica)
{
    replica->failed_calls = 0;
    replica->failed_dials = 0;
    replica->aside_until = 0;
}

/* Stable across processes, so that all clients send a key to the same replica. */
uint64_t weir_stable_hash(const char *text, size_t size);

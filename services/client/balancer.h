/* The replicas of one client, and the calls that wait for one. */
#pragma once

#include "client/client.h"
#include "client/replica.h"
#include "metrics/edges.h"

/* Embedded in a call. */
typedef struct weir_waiter {
    struct weir_waiter *prev, *next;
    /* The call has left the queue, and should look for a replica again. */
    void (*wake)(struct weir_waiter *waiter);
} weir_waiter;

typedef struct weir_balancer {
    weir_scope scope;
    weir_client *client;
    struct weir_target *target;
    weir_replica *replicas;
    weir_error *trouble; /* why the target has no addresses, or NULL */
    weir_waiter *waiting;
    size_t calls; /* waiting or in progress */
    unsigned retry_budget;
    weir_edges edges;
} weir_balancer;

/* Sets `client->balancer`, which stays set until its scope ends. */
void weir_balancer_open(weir_client *client);

/* The replica for a call, or NULL if it must wait. `avoid` is a last choice, and may be NULL. */
weir_replica *weir_balancer_pick(weir_balancer *balancer, const char *key,
                                 const weir_replica *avoid);

/* Whether there are connected replicas, and every one of them is set aside. */
bool weir_balancer_is_swamped(const weir_balancer *balancer);

/* Why calls are waiting, borrowed, or NULL if nothing has failed yet. `*hopeless` says that waiting
 * will not help, as with a mistake in a URL or a refused certificate. */
const weir_error *weir_balancer_trouble(const weir_balancer *balancer, bool *hopeless);

void weir_balancer_wait(weir_balancer *balancer, weir_waiter *waiter);
void weir_balancer_leave(weir_balancer *balancer, weir_waiter *waiter); /* if it is waiting */

/* A call that may have run is sent again only while enough others succeed: one for every ten, after
 * the first hundred. */
enum {
    WEIR_RETRY_COST = 10,
    WEIR_RETRY_BUDGET = 100 * WEIR_RETRY_COST
};

/* ---- From the target and the replicas ---- */

/* Makes these the replicas. `trouble`, which is borrowed and may be NULL, explains an empty list.
 */
void weir_balancer_set_addresses(weir_balancer *balancer, const char *const *urls, size_t count,
                                 const weir_error *trouble);
void weir_balancer_wake(weir_balancer *balancer);
void weir_balancer_replica_lost(weir_balancer *balancer);

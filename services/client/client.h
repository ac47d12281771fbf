/* The parts of a client.
 *
 *     weir_client     the handle, which any thread may hold; it outlives the rest
 *       balancer      on the client's loop: picks a replica for each call, or makes it wait
 *         target      turns what the user named into addresses, and keeps them current
 *         replica     one address: dials it, and dials again
 *     call            a stage in the caller's stream: the deadline, and what may be sent again */
#pragma once

#include "client/local.h"
#include "flux/operator.h"

struct weir_client {
    weir_references references; /* its owner's, and one for each recipe */
    weir_loop *loop;
    weir_client_options options; /* with the defaults filled in */
    bool is_local;               /* it was made with a `dispatch` */
    bool has_scope;

    /* For the loop's thread. Both are NULL once the client is closed. */
    struct weir_balancer *balancer;
    weir_local_fn dispatch;
    void *dispatch_context;

    char target[];
};

void weir_client_unref(weir_client *client);

/* Replicas of pool.Member, hosted on the case's loop. */
#pragma once

#include "pool.weir.h"
#include "support/process.h"

#include <weir/weir.h>

typedef struct member {
    weir_host *host; /* NULL once it has stopped */
    char *url;
    weir_code failure; /* unless WEIR_OK, how each call fails */
    bool silent;       /* no call is answered */
    bool hurries;      /* Tell takes no time */
    weir_limits limits;
    unsigned calls;
} member;

extern member members[3];

/* Starts members[index] at `url` or, if that is NULL, at member_url(index). */
void start_member(unsigned index, const char *url);
void stop_member(unsigned index);
char *member_url(unsigned index);

/* A client of the first `count` members, in the loop's scope. `options` may be NULL. */
pool_member *connect_to(unsigned count, const weir_client_options *options);

/* Waits until the client has `count` connections that are ready. */
void await_replicas(pool_member *client, unsigned count);

weir_mono *ask(pool_member *client);
weir_probe *begin(weir_mono *call);

/* These wait for the end, and free the probe. The error lasts as long as the case. */
unsigned replica_that_answers(weir_probe *call);
weir_error failure_of(weir_probe *call);

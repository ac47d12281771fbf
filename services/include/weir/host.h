/* Runs a service inside a program that has a `main` and a loop of its own. Unlike weir_serve, a
 * host reads no arguments or environment and handles no signals.
 *
 * Call these on the loop's thread, where the events arrive too, though never from inside one of
 * these functions. The first instance lives on that loop, and each further one gets a thread. */
#pragma once

#include <weir/loop.h>
#include <weir/service.h>

WEIR_BEGIN

typedef struct weir_host weir_host;

/* Either callback may be NULL. */
typedef struct weir_host_events {
    /* Every instance has started. Until then, calls are refused as not processed. */
    void (*ready)(void *context, weir_host *host);

    /* Every instance has stopped, and the host is gone. `error` is borrowed: it is why the service
     * failed, or NULL after a drain. */
    void (*stopped)(void *context, const weir_error *error);

    void *context;
} weir_host_events;

/* Starts `service`, which is copied. The host lives until `stopped`. */
weir_host *weir_host_start(weir_loop *loop, const weir_service *service, weir_host_events events);

/* Binds `url` before it returns, or names the reason why it cannot. Unless `bound` is NULL it
 * receives the address with its real port, borrowed for as long as the host listens there. */
weir_error *weir_host_listen(weir_host *host, const char *url, const char **bound);

/* Gives up an address, spelt as it was passed to weir_host_listen or as that reported it. The
 * connections made to it are still served. An unknown address is ignored. */
void weir_host_unlisten(weir_host *host, const char *url);

/* Stops listening, refuses new calls as not processed, lets those in progress finish, and stops the
 * service. Calls that outlast the grace period fail as unavailable. */
void weir_host_drain(weir_host *host);

/* The same with no grace period, which also cuts a drain short. Uncancellable sections still run to
 * their end. */
void weir_host_stop(weir_host *host);

WEIR_END

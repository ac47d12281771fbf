/* Clients. Generated code wraps these in a typed stub for each method.
 *
 * A client keeps one connection to each replica of its target, and sends each call to the one with
 * the fewest outstanding. It reconnects by itself. A call waits for a connection, within its
 * deadline, and one that is refused as not processed is sent again. Any thread may share a client:
 * a call from another loop crosses to the client's loop and back. */
#pragma once

#include <weir/flux.h>
#include <weir/schema.h>

WEIR_BEGIN

typedef struct weir_client weir_client;

/* Wraps each call of a client: it consumes `call`, and returns the Flux to use in its place, such
 * as weir_flux_with_bearer(call, token). It runs on the thread that builds the call. */
typedef weir_flux *(*weir_client_interceptor)(void *context, const weir_method *method,
                                              weir_flux *call);

/* A zeroed field takes its default. */
typedef struct weir_client_options {
    weir_time deadline;     /* of a unary call whose context has none: 30 s. A stream has none. */
    weir_time connect_wait; /* how long a call waits for a server that will take it: 30 s */
    size_t most_calls;      /* waiting or in progress; more are WEIR_RESOURCE_EXHAUSTED: 500,000 */
    size_t message_bytes;   /* a larger request or reply fails its own call: 32 MiB */
    weir_time silence;      /* after which a server that says nothing is given up: 15 s */
    weir_client_interceptor interceptor;
    void *context; /* the interceptor's */
} weir_client_options;

/* Starts connecting, and returns at once. It cannot fail: a bad target fails each call.
 *
 * `target` is one or more URLs, separated by commas, or the name of a service. A name is looked up
 * in the environment, as WEIR_ADDRESS_<NAME>, and under `weir up` its replicas are followed.
 *
 * With a `scope`, the client lives on that loop, and is closed when the scope is released. With
 * NULL, it lives on weir_loop_shared(), and any thread may connect and close it. */
weir_client *weir_client_connect(weir_scope *scope, const char *target);
weir_client *weir_client_connect_with(weir_scope *scope, const char *target,
                                      const weir_client_options *options);

/* Calls in progress, and those subscribed to later, fail with WEIR_UNAVAILABLE. What is already
 * written is still sent, and on a thread that is no loop's this waits for that. A client with a
 * scope needs no closing, but may be closed early, on its loop. Accepts NULL. */
void weir_client_close(weir_client *client);

/* A call with one request, which is copied. Each subscription makes the call again, at its first
 * demand. A method with one reply gives exactly one item, or an error. Any thread. */
weir_flux *weir_client_call(weir_client *client, const weir_method *method, weir_value request);

/* A call with a stream of requests, which is consumed. Any thread. */
weir_flux *weir_client_channel(weir_client *client, const weir_method *method, weir_flux *requests);

WEIR_END

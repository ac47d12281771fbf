/* A service is state and the handlers of its endpoints:
 *
 *     int main(int argc, char **argv)
 *     {
 *         return weir_serve(argc, argv, &(weir_service){
 *             .state_size = sizeof(struct billing),
 *             .start = start,
 *             .endpoints = {SHOP_BILLING_ENDPOINTS(.total = total, .invoices = invoices)},
 *         });
 *     }
 *
 * Each instance is an actor on one loop. All its callbacks run there, one at a time, so its state
 * needs no lock, and none of them may block. */
#pragma once

#include <weir/actor.h>
#include <weir/call.h>
#include <weir/error.h>
#include <weir/flux.h>
#include <weir/http.h>
#include <weir/schema.h>

WEIR_BEGIN

enum {
    WEIR_SERVICE_ENDPOINTS_MAX = 64,
    WEIR_SERVICE_INTERCEPTORS_MAX = 8,
};

/* Runs around every call but a health check, whatever protocol it came by. Any member may be NULL.
 * `state` is the service's. The first interceptor of a service is the outermost. */
typedef struct weir_server_interceptor {
    /* Runs before the request is decoded. An error, which is consumed, refuses the call. */
    weir_error *(*admit)(void *state, weir_call *call);

    /* Consumes the replies and returns those to send. The handler runs only when `replies` is
     * subscribed to, so a check that has to wait for another service can go in front. */
    weir_flux *(*wrap)(void *state, weir_call *call, weir_flux *replies);

    /* Runs once for each call that got as far as this interceptor. `error` is borrowed, and NULL
     * for success. */
    void (*ended)(void *state, weir_call *call, const weir_error *error);
} weir_server_interceptor;

/* The limits of each instance. Zero means the default, given in brackets. */
typedef struct weir_limits {
    size_t calls;          /* unary calls in progress; more are refused as not processed [16384] */
    size_t streams;        /* streaming calls in progress, likewise [262144] */
    size_t connections;    /* more are refused [32768] */
    size_t message_bytes;  /* a larger request fails its own call [32 MiB] */
    size_t request_bytes;  /* in the requests of all calls in progress; more are refused [1 GiB] */
    size_t buffered_bytes; /* in all connections; beyond it the fullest is closed [1 GiB] */
    weir_time greeting;    /* how long a new connection may take to introduce itself [10 s] */
    weir_time silence;     /* after which a silent peer is given up [15 s] */
    weir_time deadline;    /* for a unary call whose caller gives none [30 s] */
    weir_time grace;       /* how long a drain lets calls run [10 s] */
} weir_limits;

typedef struct weir_service {
    /* Each instance gets this many bytes of state, zeroed. */
    size_t state_size;

    /* Or the only instance uses this state, which stays the caller's. */
    void *state;

    /* Optional. The service takes calls once the Mono completes, or at once if it is NULL; an error
     * stops the service. `scope` lasts until the service stops, and clients and subscriptions made
     * in it end with it. */
    weir_mono *(*start)(void *state, weir_scope *scope);

    /* Optional. In a drain, it runs after the last call, while the service's clients and
     * subscriptions still work, to send on what the service holds. The service stops when the Mono
     * completes, or at once if it is NULL. It has the rest of the grace period, or half a second if
     * that is more; an error, or running out of time, fails the service. */
    weir_mono *(*finish)(void *state, weir_scope *scope);

    /* Optional. Frees what `start` made outside the scope. It runs last, after every call and the
     * scope have ended, even if `start` failed. */
    void (*stop)(void *state);

    /* Optional. They handle what is told to, and asked of, weir_service_actor(), as the callbacks
     * of a weir_actor_type do. That is how timers, other actors and other threads reach the state.
     */
    void (*receive)(void *state, weir_actor *self, weir_value message);
    weir_mono *(*answer)(void *state, weir_actor *self, weir_value question);

    /* One generated X_ENDPOINTS(...) for each `service` of the .proto files that is served. */
    weir_endpoints endpoints[WEIR_SERVICE_ENDPOINTS_MAX];

    /* What its http:// and https:// listeners serve besides. A handler's context is the state.
     * These are not calls, so interceptors do not see them. */
    weir_http_route routes[WEIR_HTTP_ROUTES_MAX];

    weir_server_interceptor interceptors[WEIR_SERVICE_INTERCEPTORS_MAX];

    /* How many instances run, each with its own state, loop and thread [1]. A connection goes to
     * the instance that has fewest, and stays there. */
    unsigned instances;

    /* How many threads each instance has for decoding, so that a large message does not hold its
     * loop up [none]. They take requests of 64 KiB or more, which later calls may then overtake,
     * and all streams of requests, which keep their order, and are read this many items ahead. */
    unsigned decoders;

    weir_limits limits;
} weir_service;

/* Runs a service as the whole program, and returns its exit status: 0 after a drain, which SIGTERM
 * or SIGINT begins, 1 if it failed, 2 for a mistake in the arguments, which `--help` lists. */
int weir_serve(int argc, char **argv, const weir_service *service);

/* The actor of the instance around `scope`, such as that of `start` or of a call, borrowed while
 * the scope lasts; or NULL. The service ends with it: weir_actor_stop() drains the service, and
 * weir_actor_exit() with a reason, or weir_fail() in `receive`, fails it. */
weir_actor *weir_service_actor(const weir_scope *scope);

/* The configuration value `key` from the manifest, or `fallback`. Outside the supervisor,
 * "tax.rate" is the environment variable WEIR_CONFIG_TAX_RATE. Any thread. */
const char *weir_config(const char *key, const char *fallback);

/* These leave `*value` alone if the key is not set, and fail, naming it, if it is malformed. */
weir_error *weir_config_int(const char *key, int64_t *value);
weir_error *weir_config_double(const char *key, double *value);

WEIR_END

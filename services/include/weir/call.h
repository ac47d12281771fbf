/* A call in progress, as its handler and the server's interceptors see it.
 *
 * A call, and everything that these functions return, stays valid until the call's scope is
 * released, so the callbacks of the stream that a handler returns may use them. Use them on the
 * service's loop. */
#pragma once

#include <weir/loop.h>
#include <weir/schema.h>
#include <weir/scope.h>

WEIR_BEGIN

/* Who is calling. */
typedef struct weir_peer {
    const char *address;  /* such as "127.0.0.1:50412" or "pid 4242" */
    const char *identity; /* the name in a verified TLS client certificate, or NULL */
    int64_t user;         /* the user id on ipc:// and shm://, otherwise -1 */
    int64_t process;      /* the process id likewise */
} weir_peer;

/* Owns the request, and ends when the call completes, fails, expires or is cancelled. A call that
 * has completed first waits for a subscription to its request stream and, if it is fire-and-forget,
 * for every subscription that its handler made in this scope. */
weir_scope *weir_call_scope(weir_call *call);

const weir_method *weir_call_method(const weir_call *call);
const weir_peer *weir_call_peer(const weir_call *call);

/* The request as a kept value, which a pool or an actor takes without a copy. None for a stream,
 * and in an interceptor's `admit`. */
weir_value weir_call_message(const weir_call *call);

/* When the call expires, on the loop's clock, or WEIR_FOREVER. Calls made from it inherit that. */
weir_time weir_call_deadline(const weir_call *call);

/* The caller's value for `key`, or NULL. */
const char *weir_call_metadata(const weir_call *call, const char *key);

/* The caller's bearer token, or NULL. It is never passed on to other services. */
const char *weir_call_token(const weir_call *call);

/* Lets an interceptor leave something for the handler, such as the user that a token stands for.
 * `key` is any address that is yours. `value` is not copied: allocate it from the call's scope.
 * A key that was never attached gives NULL. */
void weir_call_attach(weir_call *call, const void *key, void *value);
void *weir_call_attached(const weir_call *call, const void *key);

WEIR_END

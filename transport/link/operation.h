/* nng's asynchronous operations, in the two ways that links use them.
 *
 * A *posted* operation ends on one of nng's threads, and is handed from there to the loop. That
 * wakes three threads, so it is for waiting. An *attempt* succeeds at once on the calling thread,
 * or not at all, so it is for when there is traffic. */
#pragma once

#include "link/url.h"
#include "loop/task.h"

#include <nng/nng.h>

typedef struct weir_operation {
    nng_aio *aio;
    bool pending; /* from weir_operation_post() until `done` is called */

    weir_loop *loop;
    void (*done)(void *owner);
    void *owner;
    weir_task task;
} weir_operation;

weir_operation *weir_operation_new(void (*done)(void *owner), void *owner);

/* Returns the aio to submit. `done` then follows on `loop`. */
nng_aio *weir_operation_post(weir_operation *operation, weir_loop *loop);

/* Cancels, and waits until nng has let go. `done` is not called. A stream that a dial or an accept
 * produced meanwhile is freed. NULL is ignored. */
void weir_operation_free(weir_operation *operation);

/* An aio for attempts. Submit it, and call weir_attempt_end(). Then trust its count or output
 * before its result: from nng 1.12, a cancel overwrites the result of a finished operation. */
nng_aio *weir_attempt_new(void);
void weir_attempt_end(nng_aio *attempt);

/* The address as nng spells it, for the caller to weir_free. `host` is numeric. */
char *weir_nng_tcp_url(const char *host, uint16_t port);

weir_error *weir_nng_error(int status);

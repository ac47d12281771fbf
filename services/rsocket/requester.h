/* The calling end of one RSocket connection. It knows nothing of replicas, retries or timers.
 *
 *     weir_requester_start  ->  ready  ->  [draining]  ->  closed
 *
 * Calls may start between `ready` and the next event. Everything is for the loop's thread. */
#pragma once

#include "flux/operator.h"
#include "link/link.h"
#include "rsocket/connection.h"

#include <weir/schema.h>

typedef struct weir_requester weir_requester;

/* Each comes before the errors that it causes, so a call that is tried again goes elsewhere. */
typedef struct weir_requester_events {
    void (*ready)(void *context);

    /* New calls belong on another connection: the server is stopping, or this one may soon have to
     * stop reading. Those in progress go on, and then the requester closes. */
    void (*draining)(void *context);

    /* Once, last, whoever closed it, and possibly without `ready`. The requester must not be used
     * again. `error` is borrowed, and says why. */
    void (*closed)(void *context, const weir_error *error);

    /* Optional. Follows reads and writes, with the bytes that the connection holds, in and out. */
    void (*buffered)(void *context, size_t bytes);
} weir_requester_events;

/* Takes a link that has not started. No event comes before this returns, unless `scope` has ended.
 * The requester closes when `scope` ends, and keeps that from being released until what it has
 * written is sent, or the server has stopped reading. `events` must outlive it. */
weir_requester *weir_requester_start(weir_scope *scope, weir_link *link,
                                     const weir_rsocket_limits *limits,
                                     const weir_requester_events *events, void *context);

/* Closes once the calls in progress have ended, which may be at once. Start no more. */
void weir_requester_retire(weir_requester *requester);

/* Closes now, after sending what is written. Calls in progress fail with WEIR_UNAVAILABLE. */
void weir_requester_close(weir_requester *requester);

/* Its members are borrowed for as long as the stage that makes the call exists. */
typedef struct weir_remote_call {
    const weir_method *method;
    weir_value request;        /* unless the method takes a stream */
    const weir_flux *requests; /* if it does */
    weir_time deadline;        /* to tell the server, or WEIR_FOREVER; the caller enforces it */
    weir_bytes packed;         /* the request as protobuf, in its place, if `data` is set */
} weir_remote_call;

/* Makes the call the input of `stage`, which has none, and requests `demand`, which may be 0.
 * Signals may arrive before this returns. The trace, metadata, bearer token and window come from
 * the stage's context. Cancelling the input cancels the call.
 *
 * A method with one reply gives one item or an error, and fire-and-forget completes once it is
 * written. A reply stream opens at the first demand. A call waits here while the output is full.
 * `requests` is subscribed to only when an item is needed, and goes on after the replies complete.
 *
 * An error is `not_processed` only if the server said so, or the call was never written, and
 * never once `requests` has been subscribed to. */
void weir_requester_call(weir_requester *requester, weir_stage *stage, const weir_remote_call *call,
                         int64_t demand);

/* How many calls are in progress. */
size_t weir_requester_calls(const weir_requester *requester);

/* The credit that is outstanding for the replies of `input`, or 0 if that is no call made here. */
uint64_t weir_requester_credit(const weir_stage *input);

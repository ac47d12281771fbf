/* A subscription on a loop, steered from outside it: the far half of every bridge.
 *
 * The loop never waits for whoever steers, so it can be freed at any time. */
#pragma once

#include "threads/bell.h"
#include "threads/channel.h"
#include "threads/door.h"

typedef struct weir_remote weir_remote;

/* They run on the loop or, if that is gone, inside weir_remote_start(). */
typedef struct weir_remote_hooks {
    /* With a channel, the item is already in that. */
    void (*next)(weir_remote *remote, weir_value item);
    /* Once. It consumes `error`, which is NULL on completion, and WEIR_CANCELLED after a cancel. */
    void (*end)(weir_remote *remote, weir_error *error);
    /* Last: nothing of the stream is running, and the loop will not touch `remote` again. */
    void (*released)(weir_remote *remote);
    /* Optional: the scope to run in, in place of the loop's, or NULL if that has ended. */
    weir_scope *(*home)(weir_remote *remote);
} weir_remote_hooks;

/* Embedded in its owner, which zeroes it. */
struct weir_remote {
    const weir_remote_hooks *hooks;
    weir_flux *source;
    weir_context context;
    bool deadline_is_relative; /* until it arrives, as it left a loop with a virtual clock */
    _Atomic int64_t requested; /* and not yet passed on */
    weir_channel *channel;     /* or NULL */
    atomic_bool cancelled;
    weir_bell bell;
};

/* Consumes `source`. After this, any thread may request and cancel, even before the start. */
void weir_remote_init(weir_remote *remote, const weir_remote_hooks *hooks, weir_flux *source,
                      int64_t demand);

/* The same, but the items go into `channel`, and weir_remote_grant() takes the place of requests.
 * That is weir_channel_grant(), for the reader's thread. */
void weir_remote_init_with_channel(weir_remote *remote, const weir_remote_hooks *hooks,
                                   weir_flux *source, weir_channel *channel);
void weir_remote_grant(weir_remote *remote, int64_t demand);

/* Gives the stream the context of `scope`, which the caller holds until the remote is released. */
void weir_remote_inherit(weir_remote *remote, const weir_scope *scope);

void weir_remote_start(weir_remote *remote, weir_door *door);
void weir_remote_start_shared(weir_remote *remote); /* on weir_loop_shared() */

/* Any thread. Harmless after the end. */
void weir_remote_request(weir_remote *remote, int64_t count);
void weir_remote_cancel(weir_remote *remote);

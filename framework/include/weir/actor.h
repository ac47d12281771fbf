/* Actors: state, a bounded mailbox and a loop.
 *
 * An actor's callbacks run on its loop, one at a time and never inside a tell, an ask or a spawn,
 * so its state needs no lock. Messages are handled in the order in which they were accepted.
 *
 * A `weir_actor *` is a counted reference. It stays good across restarts, and after the actor has
 * died or its loop has been freed. Dropping the last one does not stop the actor. Functions borrow
 * their actors, keep their values, and are for any thread, except those that take `self`.
 * A NULL actor counts as dead, so what weir_actor_find() returns needs no check. */
#pragma once

#include <weir/flux.h>
#include <weir/policy.h>

WEIR_BEGIN

typedef struct weir_actor weir_actor;

/* What an actor does. It must outlive its actors. Any callback may be NULL. Values are borrowed. */
typedef struct weir_actor_type {
    const char *name;  /* for logs and the watchdog: text that lasts as long as the process */
    size_t state_size; /* zeroed before each start */

    /* Begins each life. Mail waits until the Mono completes, or not at all if it is NULL. An error,
     * or weir_fail(), fails the actor. */
    weir_mono *(*start)(void *state, weir_actor *self, weir_value argument);

    /* Handles a message. weir_fail() fails the actor. */
    void (*receive)(void *state, weir_actor *self, weir_value message);

    /* Handle weir_actor_ask() and weir_actor_ask_stream(). The result runs in a scope inside the
     * actor's, with the asker's deadline, trace and metadata, and `question` lasts as long. The
     * actor goes on to other mail meanwhile. An error, or weir_fail(), fails only the ask. */
    weir_mono *(*answer)(void *state, weir_actor *self, weir_value question);
    weir_flux *(*stream)(void *state, weir_actor *self, weir_value question);

    /* Ends each life, once its scope has been released. `reason` is NULL unless it failed. */
    void (*stop)(void *state, const weir_error *reason);
} weir_actor_type;

/* Zero means the default, given in brackets. */
typedef struct weir_actor_options {
    weir_value argument;  /* for each `start` */
    weir_loop *loop;      /* where it runs [the loop of its scope or supervisor] */
    uint32_t mailbox;     /* how much mail may wait, up to 2^30 [65536] */
    weir_restart restart; /* under a supervisor [WEIR_PERMANENT] */
} weir_actor_options;

/* ---- Beginning and ending ---- */

/* An actor that is never restarted, and dies at the latest when `scope` ends; the scope's release
 * waits for that. The caller owns the reference. `options` may be NULL. Call it on the scope's
 * thread, or from any thread with a weir_loop_scope() and no `loop` in the options. In a scope
 * that has ended, or is more than 2,048 levels deep, the actor is dead at once. */
weir_actor *weir_actor_spawn(weir_scope *scope, const weir_actor_type *type,
                             const weir_actor_options *options) WEIR_MUST_USE;

weir_actor *weir_actor_ref(weir_actor *actor);
void weir_actor_unref(weir_actor *actor); /* accepts NULL */

/* Ends the actor's life normally, once it has handled the mail that it has now. */
void weir_actor_stop(weir_actor *actor);

/* Ends its life before it handles any more, even if it is still starting. `reason` is consumed, and
 * NULL for a normal end. It does nothing to an actor that is waiting for a restart. */
void weir_actor_exit(weir_actor *actor, weir_error *reason);

/* Like a normal exit, but its supervisor lets it go, whatever its kind. */
void weir_actor_dismiss(weir_actor *actor);

/* Completes when the actor is dead, which a restart is not, or fails with the reason it died of. */
weir_mono *weir_actor_watch(weir_actor *actor);

/* ---- Sending ---- */

/* Returns WEIR_OK, WEIR_RESOURCE_EXHAUSTED if the mailbox is full, or WEIR_UNAVAILABLE if the actor
 * is dead. */
weir_code weir_actor_tell(weir_actor *actor, weir_value message);

/* Each subscription asks once. It fails with a code of weir_actor_tell(), with WEIR_UNAVAILABLE if
 * the actor's life ends before it has answered, or with WEIR_DEADLINE_EXCEEDED. `timeout` may be
 * WEIR_FOREVER. A question whose asker has left before its turn is skipped. */
weir_mono *weir_actor_ask(weir_actor *actor, weir_value question, weir_time timeout);

/* The same for a stream. The actor's Flux is asked only for what the subscriber requests, and at
 * most 4,096 items, or about 2 MiB, are on their way at a time. */
weir_flux *weir_actor_ask_stream(weir_actor *actor, weir_value question);

/* Completes once the actor has started, and has handled the mail sent before the subscription. */
weir_mono *weir_actor_sync(weir_actor *actor);

/* Tells the actor each item of `source`, which it consumes, and stays at most 64 items, or half
 * its mailbox, ahead of it. It completes when all are handled, and fails if the source does or the
 * actor dies. A full mailbox refuses a new pipe, but never an item of one that has begun. */
weir_mono *weir_actor_pipe(weir_actor *actor, weir_flux *source);

/* How many messages and questions in this process have found nobody to handle them. */
uint64_t weir_dead_letters(void);

/* An actor as a value, which holds a reference once it is kept. weir_as_actor() borrows. */
weir_value weir_actor_value(weir_actor *actor);
weir_actor *weir_as_actor(weir_value value);

/* ---- Names ---- */

/* Gives the actor a name, unique in the process, until it dies. Fails if the name is taken, or if
 * the actor has another or is dead. */
weir_error *weir_actor_register(weir_actor *actor, const char *name) WEIR_MUST_USE;

/* A reference for the caller to own, or NULL. */
weir_actor *weir_actor_find(const char *name) WEIR_MUST_USE;

/* ---- From the actor's own callbacks, other than `stop`, and those of its scope ---- */

/* The scope of this life. It ends with the life, and is released before the state goes. */
weir_scope *weir_actor_scope(weir_actor *self);

/* A message that the actor has arranged for itself. A full mailbox does not refuse it. It is never
 * received after it is cancelled, nor in a later life.
 *
 * `handle` is NULL, or points at a variable that starts as NULL and outlasts the notice, such as a
 * field of the state. It holds the notice until that is over. A new notice cancels the one there.
 */
typedef struct weir_notice weir_notice;

void weir_actor_after(weir_actor *self, weir_time delay, weir_value message, weir_notice **handle);

/* `period` is above zero. A tick that falls due while the last one still waits is skipped. */
void weir_actor_every(weir_actor *self, weir_time period, weir_value message, weir_notice **handle);

/* Sends a weir_down when `other` is dead. It follows whatever `other` told this actor. */
void weir_actor_monitor(weir_actor *self, weir_actor *other, weir_notice **handle);

void weir_notice_cancel(weir_notice **handle); /* harmless if it holds NULL */

typedef struct weir_down {
    weir_actor *actor;
    const weir_error *reason; /* NULL unless it failed */
} weir_down;

extern const weir_type weir_actor_reference_type, weir_down_type;

/* ---- Supervisors ----
 * A supervisor is an actor that starts its children in the order in which they were added, each
 * once the one before has started, restarts them as its policy says, and stops them in reverse
 * order. When it gives up it fails, and its own supervisor decides. Its mail waits while a child
 * is starting in turn, so weir_actor_sync() tells when its children have. Each of these returns a
 * reference for the caller to own. `policy` and `options` may be NULL. */

/* The root of a tree, as by weir_actor_spawn(). */
weir_actor *weir_supervisor_spawn(weir_scope *scope, const weir_policy *policy) WEIR_MUST_USE;

/* A child, which is dead if the supervisor is. Its mail waits through its restarts. */
weir_actor *weir_supervisor_add(weir_actor *supervisor, const weir_actor_type *type,
                                const weir_actor_options *options) WEIR_MUST_USE;

/* A child that is a supervisor. Of the options, it takes `loop` and `restart`. */
weir_actor *weir_supervisor_nest(weir_actor *supervisor, const weir_policy *policy,
                                 const weir_actor_options *options) WEIR_MUST_USE;

WEIR_END

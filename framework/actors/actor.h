/* The inside of an actor.
 *
 * An *actor* is an address with a mailbox, which any thread may hold for as long as it likes. A
 * *life* is one run of it: a scope on its loop, with fresh state. An actor is *closed* once it
 * takes no more mail, and *dead* once its last life has been released. */
#pragma once

#include "threads/bell.h"

#include <weir/actor.h>

typedef struct weir_life weir_life;
typedef struct weir_watcher weir_watcher;

/* What senders write comes first, and what the loop writes for each message comes last, so that
 * the two never share a cache line. */
struct weir_actor {
    atomic_bool locked;
    bool closed;        /* under the lock */
    bool between_lives; /* under the lock */
    weir_references references;
    uint32_t accepted;               /* under the lock; it wraps */
    uint32_t full_at;                /* under the lock: `taken` as last seen, plus the limit */
    struct weir_sheaf *first, *last; /* under the lock: mail that the loop has yet to collect */
    weir_bell bell;                  /* open during a life */

    weir_actor *self; /* what a borrowed weir_actor_value() points at */
    const weir_actor_type *type;
    weir_value argument;    /* kept, until death */
    weir_error *reason;     /* under the lock: of the exit that is asked for, or of death */
    weir_watcher *watchers; /* under the lock */
    struct weir_name *name; /* under the lock */
    uint32_t limit;
    bool supervised;
    bool announces_itself; /* see weir_life_announce() */
    atomic_bool stop_posted;
    atomic_bool dead;

    struct weir_sheaf *collected;
    _Atomic uint32_t taken;
    atomic_bool exiting;
    atomic_bool dismissed;
    bool paused; /* its mail waits */
};

void weir_actor_lock_slowly(weir_actor *actor);

/* The lock is held for a few instructions, and never around a callback. */
static inline void weir_actor_lock(weir_actor *actor)
{
    if (WEIR_UNLIKELY(atomic_exchange_explicit(&actor->locked, true, memory_order_acquire)))
        weir_actor_lock_slowly(actor);
}

static inline void weir_actor_unlock(weir_actor *actor)
{
    atomic_store_explicit(&actor->locked, false, memory_order_release);
}

/* An actor that has no life yet. The caller owns the reference. */
weir_actor *weir_actor_new(const weir_actor_type *type, const weir_actor_options *options);

/* Makes an actor that has no life dead, unless it is. `reason` is borrowed, and may be NULL. */
void weir_actor_bury(weir_actor *actor, const weir_error *reason);

/* For messages. It lasts as long as the process. */
static inline const char *weir_actor_label(const weir_actor *actor)
{
    return actor && actor->type->name ? actor->type->name : "an actor";
}

/* Why `actor`, which may be NULL, refused mail with `code`. */
weir_error *weir_actor_refusal(const weir_actor *actor, weir_code code);

/* Frees the name of an actor that is closed. */
void weir_actor_unregister(weir_actor *actor);

/* ---- Watching ---- */

/* Embedded in its owner. It has `stage` pumped once the actor is dead. */
struct weir_watcher {
    weir_bell bell;
    weir_watcher *next, *prev;
};

/* On the stage's loop. The caller keeps a reference to `actor` in between. */
void weir_watcher_open(weir_watcher *watcher, weir_actor *actor, weir_stage *stage);
void weir_watcher_close(weir_watcher *watcher, weir_actor *actor);

/* ---- Recipes that name an actor ---- */

typedef struct weir_actor_recipe {
    weir_flux flux;
    weir_actor *actor; /* a reference, or NULL */
} weir_actor_recipe;

/* As weir_recipe_new(). The `release` hook of `kind` is, or calls, the function after it. */
void *weir_actor_recipe_new(const weir_operator *kind, size_t size, weir_flux *source,
                            weir_actor *actor);
void weir_actor_recipe_release(weir_flux *recipe);

static inline weir_actor *weir_actor_of_stage(const weir_stage *stage)
{
    return ((const weir_actor_recipe *)stage->recipe)->actor;
}

/* One run of an actor. All of this is for its loop. */
#pragma once

#include "actors/mailbox.h"
#include "threads/door.h"

struct weir_life {
    weir_scope scope; /* its input is the Mono that `start` returned */
    weir_actor *actor;
    void *state; /* NULL until `start` is called */
    weir_error *reason;
};

static inline weir_life *weir_life_of(const weir_actor *actor)
{
    return (weir_life *)actor->bell.stage;
}

/* The second half of weir_actor_spawn(), with its rules. `loop` may be NULL. Returns `actor`. */
weir_actor *weir_actor_launch(weir_actor *actor, weir_scope *scope, weir_loop *loop);

/* Begins a life as a member of `scope`, which has not ended. */
void weir_life_begin(weir_actor *actor, weir_scope *scope);

/* Consumes `reason`, which is NULL for a normal end. Harmless if the life has ended. */
void weir_life_end(weir_life *life, weir_error *reason);

/* Gives the actor a message. The caller of an errand's `run` looks for weir_fail(). */
void weir_life_receive(weir_life *life, weir_value message);

/* Lets the actor have its mail again, after `paused` was set. */
void weir_life_resume(weir_life *life);

/* Tells its keeper that the actor has started. Unless it `announces_itself`, this follows `start`.
 */
void weir_life_announce(weir_life *life);

/* ---- Keepers ---- */

/* A member that runs one life of an actor, on any loop. Cancelling it ends that life. It gets one
 * item when the actor has started, and is destroyed once the life has been released. */
typedef struct weir_keeper {
    weir_scope scope;
    weir_flux *life;
    weir_error *failure;
} weir_keeper;

/* `door` is borrowed, and NULL for the keeper's own loop. */
void weir_keeper_start(weir_keeper *keeper, weir_actor *actor, weir_door *door);

/* A keeper's `error` hook, and the last thing that its `destroy` hook does. */
void weir_keeper_error(weir_stage *stage, const weir_error *error);
void weir_keeper_destroy(weir_stage *stage);

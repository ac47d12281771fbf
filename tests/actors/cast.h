/* A scripted actor for tests, which writes what happens to it in a journal:
 *
 *     +a   it started         a:7           it received 7
 *     -a   it stopped         -a(internal)  it stopped, having failed
 *
 * Its argument is its name. One that begins with "slow" takes 10 ms to start, and then writes
 * `!slow`; one that begins with "bad" cannot start. The message "crash" fails it. It answers a
 * number with its double, and streams as many numbers as it is asked for. */
#pragma once

#include "support/process.h"

#include <weir/actor.h>
#include <weir/operators.h>

extern const weir_actor_type scripted;
extern _Atomic int64_t streamed; /* how many numbers it has produced */

/* Any thread. */
void note(const char *format, ...) WEIR_PRINTF(1, 2);
void note_message(void *state, weir_actor *self, weir_value message); /* a `receive` callback */

/* Runs all that is ready, and gives the entries since the last call, with spaces between. */
const char *journal(void);

/* Waits, on the real clock, until there are as many bytes as in `expected`, and compares. */
void await_journal(const char *expected);

#define assert_journal(expected) ck_assert_str_eq(journal(), expected)

/* Returns `actor`, whose reference is dropped when the case ends. */
weir_actor *held(weir_actor *actor);

/* These give held references. */
weir_actor *spawn(const char *name);
weir_actor *spawn_with(const weir_actor_type *type, weir_actor_options options);
weir_actor *supervise(weir_policy policy);
weir_actor *add_child(weir_actor *supervisor, const char *name, weir_restart restart);

void tell(weir_actor *actor, const char *message); /* which must be accepted */

/* A probe with unbounded demand, in the loop's scope. */
weir_probe *probe_of(weir_mono *mono);

/* Runs `mono` as far as it goes without moving the clock, and gives its signals. */
const char *outcome_of(weir_mono *mono);

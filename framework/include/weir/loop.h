/* Event loops.
 *
 * A loop belongs to one thread: the one that made it, or the one that weir_loop_start() made for
 * it. A subscription lives on one loop, and all its callbacks run there, so they need no lock.
 * Every function in Weir is for the loop's thread unless it says otherwise.
 *
 * After traffic from a socket or another thread, a loop polls for up to 200 µs instead of
 * sleeping, for as long as that pays. WEIR_POLL=0 in the environment turns this off. */
#pragma once

#include <weir/base.h>

WEIR_BEGIN

struct uv_loop_s;

/* A loop for the calling thread to run. Each constructor aborts if the process is out of
 * descriptors or threads. The caller frees the loop. */
weir_loop *weir_loop_new(void);

/* A loop that runs on a new thread, called `name`, until it is freed. */
weir_loop *weir_loop_start(const char *name);

/* A loop that works whenever the caller runs `uv`, which it keeps alive while it has
 * subscriptions. Free it outside uv_run(), and before closing `uv`. */
weir_loop *weir_loop_attach(struct uv_loop_s *uv);

/* The process's background loop, started on first use and never freed. Any thread. */
weir_loop *weir_loop_shared(void);

/* Ends the loop's scope, waits until that is released, and frees the loop. Call it from the thread
 * that created the loop, outside the loop's callbacks. */
void weir_loop_free(weir_loop *loop);

/* Runs until no subscription or scope is left on the loop, or weir_loop_stop() is called. */
void weir_loop_run(weir_loop *loop);

/* Runs until `done` returns true, or `limit` of real time passes. Returns the last answer. */
bool weir_loop_run_until(weir_loop *loop, bool (*done)(void *context), void *context,
                         weir_time limit);

/* Makes weir_loop_run() return soon. Any thread. */
void weir_loop_stop(weir_loop *loop);

/* Has the loop call `function` soon. One thread's calls run in order. Any thread, until the loop
 * is freed. It queues without a bound: send data through a mailbox or a stream instead. */
void weir_loop_call(weir_loop *loop, void (*function)(void *context), void *context);

/* The loop whose callback is running on this thread, or NULL. Any thread. */
weir_loop *weir_loop_current(void);

/* The scope that lasts as long as the loop. Any thread. */
weir_scope *weir_loop_scope(weir_loop *loop);

/* The loop's monotonic clock. Any thread, unless the clock is virtual. */
weir_time weir_now(const weir_loop *loop);

WEIR_END

/* The test kit: a virtual clock and a scripted subscriber. It works with any test library. */
#pragma once

#include <weir/flux.h>
#include <weir/loop.h>

WEIR_BEGIN

/* A loop whose clock starts at 0 and moves only by weir_clock_advance(). The caller frees it. */
weir_loop *weir_loop_new_virtual(void);

/* Runs all that is ready, and moves the clock, firing each timer at its own time, those due
 * exactly at the end included. With 0, it works on a real clock too. */
void weir_clock_advance(weir_loop *loop, weir_time duration);

size_t weir_clock_pending_timers(const weir_loop *loop);

/* A subscriber that records what it is sent. Each call that acts then runs all that is ready,
 * without moving the clock. */
typedef struct weir_probe weir_probe;

/* Subscribes with no demand. The caller frees the probe, before the loop. */
weir_probe *weir_probe_subscribe(weir_loop *loop, weir_flux *flux);

/* Subscribes in `scope`, and requests `demand`, unless it is 0, before the source starts. */
weir_probe *weir_probe_subscribe_in(weir_scope *scope, weir_flux *flux, int64_t demand);

void weir_probe_request(weir_probe *probe, int64_t count);
void weir_probe_cancel(weir_probe *probe);
void weir_probe_free(weir_probe *probe); /* cancels first */

/* For real sockets and threads: runs the loop until the probe has `count` items in all, or its
 * stream has ended. Returns false if neither happens in 30 s. SIZE_MAX waits for the end. */
bool weir_probe_await(weir_probe *probe, size_t count);

/* The signals since the last call, valid until the next: `1 [2, 3] "four" complete`, or
 * `error(not_found)`. An item that was not asked for is shown as `unrequested(5)`. */
const char *weir_probe_signals(weir_probe *probe);

/* Every item so far, and the error or NULL. They are borrowed until the loop next runs. */
weir_list weir_probe_items(const weir_probe *probe);
const weir_error *weir_probe_error(const weir_probe *probe);

WEIR_END

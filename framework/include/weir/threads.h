/* Running part of a stream on another loop. Any thread may call these, while `loop` is alive.
 *
 * A subscription stays on its own loop, so what moves is a part of the chain, whose items come
 * back through a queue. Demand crosses exactly, and the source is asked for no more while the queue
 * holds 4,096 items or 2 MiB. The context crosses too. The subscriber's scope is released only
 * after the other loop has let go, so a callback there may read that scope's memory.
 *
 * Either loop may be freed first. If `loop` is, the stream fails with WEIR_UNAVAILABLE. While
 * weir_loop_free() waits for another thread, it runs the caller's own loops, so that they can let
 * go. */
#pragma once

#include <weir/flux.h>
#include <weir/loop.h>

WEIR_BEGIN

/* Runs `source` on `loop`. It costs nothing if the subscriber is on that loop already. */
weir_flux *weir_flux_subscribe_on(weir_flux *source, weir_loop *loop);
weir_mono *weir_mono_subscribe_on(weir_mono *source, weir_loop *loop);

/* Adds operators to `items`, which it consumes. Called for each subscription, on its loop. */
typedef weir_flux *(*weir_flux_section_fn)(void *context, weir_flux *items);
typedef weir_mono *(*weir_mono_section_fn)(void *context, weir_mono *item);

/* Leaves `source` where it is, and hands its items to `loop`, where the operators that `section`
 * adds run. */
weir_flux *weir_flux_publish_on(weir_flux *source, weir_loop *loop, weir_flux_section_fn section,
                                void *context);
weir_mono *weir_mono_publish_on(weir_mono *source, weir_loop *loop, weir_mono_section_fn section,
                                void *context);

WEIR_END

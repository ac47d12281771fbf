/* A counted way into a loop, for those that may outlive it. Any thread. */
#pragma once

#include "loop/loop.h"

typedef struct weir_door weir_door;

/* The door of a loop that is alive. The caller owns a reference. */
weir_door *weir_door_of(weir_loop *loop);
weir_door *weir_door_ref(weir_door *door);
void weir_door_unref(weir_door *door);

/* Has the loop run `task`, or returns false if the loop is gone. A task that got in may still find
 * the loop's scope ended, or NULL. */
bool weir_door_post(weir_door *door, weir_task *task);

bool weir_door_leads_to(const weir_door *door, const weir_loop *loop);

/* For a stream that needs a loop which is gone. */
weir_error *weir_door_closed_error(void);

/* weir_flux_subscribe_on(), for a loop that may be gone. It consumes both arguments. */
weir_flux *weir_flux_behind_door(weir_flux *source, weir_door *door);

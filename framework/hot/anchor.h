/* A counted way into a scope, for those that may outlive it. */
#pragma once

#include "flux/operator.h"
#include "threads/door.h"

typedef struct weir_anchor weir_anchor;

/* On the scope's loop. An anchor neither delays a scope's release nor keeps a loop running. */
weir_anchor *weir_anchor_new(weir_scope *scope);
weir_scope *weir_anchor_scope(const weir_anchor *anchor); /* NULL once it has ended */

/* Any thread. */
weir_door *weir_anchor_door(const weir_anchor *anchor);
weir_anchor *weir_anchor_ref(weir_anchor *anchor);
void weir_anchor_unref(weir_anchor *anchor);

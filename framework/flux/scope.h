/* Between stages and scopes. */
#pragma once

#include "flux/operator.h"

/* A stage that holds `down`, which is NULL for a loop's scope, and is not yet connected to it. */
weir_stage *weir_stage_new(weir_stage *down, const weir_operator *kind);

/* Runs what the scope deferred, and frees its memory. */
void weir_scope_clean_up(weir_scope *scope);

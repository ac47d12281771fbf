/* Finding the callback that blocks a loop. */
#pragma once

#include <weir/base.h>

WEIR_BEGIN

/* Until `scope` is released, logs a warning whenever its loop has been stuck for `limit`, with the
 * name of the handler or actor that is running, and another when it moves again. It looks from a
 * thread of its own, twice in each `limit`, and never wakes the loop. */
void weir_watchdog_start(weir_scope *scope, weir_time limit);

WEIR_END

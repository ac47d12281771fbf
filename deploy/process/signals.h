/* The signals of a process that keeps others. While these are open, it adopts and
 * collects orphans, as PID 1 must. */
#pragma once

#include <weir/base.h>

typedef struct weir_signals weir_signals;

/* `stop` runs on the loop for each SIGTERM, SIGINT, SIGQUIT and SIGHUP, except a
 * SIGHUP that was being ignored, as under nohup. */
weir_signals *weir_signals_open(weir_loop *loop, void (*stop)(void *context, int signal),
                                void *context);
void weir_signals_close(weir_signals *signals);

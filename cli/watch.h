/* `weir up --watch`: a process beside the supervisor, which rebuilds when a source file changes and
 * then asks for restarts, as `weir restart` does. */
#pragma once

#include "command.h"

#include "manifest/manifest.h"

#include <sys/types.h>

/* Call it before there is a second thread. It returns once the sources are being watched. */
weir_error *weir_cli_start_watching(const weir_invocation *invocation,
                                    const weir_manifest *manifest, pid_t *watcher);

/* Ends the watcher, and any build of its. It ignores 0. */
void weir_cli_stop_watching(pid_t watcher);

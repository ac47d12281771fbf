#pragma once

#include "manifest/manifest.h"

typedef struct weir_up_options {
    bool skips_build;
    bool is_quiet; /* lines go only to `weir logs` */
} weir_up_options;

/* Runs a deployment, as the whole of this process, until a signal stops it or it
 * ends by itself. When this returns, none of its processes or sockets is left.
 * `main_status` is the exit status of a main program that ended unasked, or 0.
 *
 * It fails with ALREADY_EXISTS if the manifest is running, INVALID_ARGUMENT for a
 * mistake in it, and ABORTED for a crash loop. Call it before there is a second thread. */
weir_error *weir_up(const weir_manifest *manifest, weir_up_options options, int *main_status);

#pragma once

#include "manifest/manifest.h"

/* Runs the manifest's own build command and then that of `only`, or if that is NULL,
 * of every service. Their output is ours. It runs `loop` until they are done, and
 * fails with the first that does, or as cancelled on a signal to stop. */
weir_error *weir_build(weir_loop *loop, const weir_manifest *manifest,
                       const weir_manifest_service *only);

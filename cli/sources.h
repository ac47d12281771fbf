/* Which files are sources, and whether they have really changed. */
#pragma once

#include "manifest/manifest.h"

/* A weir_skip_fn whose context is the watched directory. It lets only sources through, so that what
 * a build or a service writes starts no build. */
bool weir_is_not_source(void *directory, const char *path, bool is_directory);

/* A hash of a file's contents, or 0 if it cannot be read. */
uint64_t weir_file_fingerprint(const char *path);

/* The same for a service's program, and the scripts among its arguments. */
uint64_t weir_service_fingerprint(const weir_manifest_service *service);

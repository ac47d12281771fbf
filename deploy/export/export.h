/* Turns a manifest into the files that another supervisor reads. */
#pragma once

#include "manifest/manifest.h"

typedef enum weir_platform {
    WEIR_KUBERNETES,
    WEIR_SYSTEMD,
} weir_platform;

typedef struct weir_export_options {
    weir_platform platform;
    const char *directory;
    const weir_words *skipped; /* services that the user runs in some other way */

    /* NULL gives the default. */
    const char *image;  /* Kubernetes [PROJECT:latest] */
    const char *secret; /* Kubernetes [PROJECT-tls] */
    const char *user;   /* systemd [the current one] */
} weir_export_options;

/* Writes the files, and gives what the user must still do, for the caller to free. If anything
 * cannot be exported faithfully it writes nothing, and fails with a line for each such thing. It
 * replaces an earlier export of the same project, and refuses to overwrite any other file. */
weir_error *weir_export(const weir_manifest *manifest, const weir_export_options *options,
                        char **advice);

/* Holds a manifest against this machine. Everything here may block. */
#pragma once

#include "manifest/manifest.h"

/* Gives the first reason, with its file and line, that the deployment cannot start
 * now: a missing directory, program or certificate, or an address in use. */
weir_error *weir_manifest_check(const weir_manifest *manifest, weir_loop *loop);

/* Gives the path of what `command` runs, for the caller to free, or says why it
 * cannot run. A bare name is sought in PATH; a relative one in the service's
 * directory and then the manifest's. `service` is NULL for the top-level build. */
weir_error *weir_manifest_find_program(const weir_manifest *manifest,
                                       const weir_manifest_service *service,
                                       const weir_manifest_command *command, char **path);

typedef enum weir_socket_state {
    WEIR_SOCKET_ABSENT,
    WEIR_SOCKET_DEAD,
    WEIR_SOCKET_LISTENING,
    WEIR_SOCKET_OTHER_FILE,
} weir_socket_state;

weir_socket_state weir_inspect_socket(const char *path);

/* The part of weir_manifest_check() that holds for a running service too: its directory and
 * programs. */
weir_error *weir_manifest_check_programs(const weir_manifest *manifest,
                                         const weir_manifest_service *service);

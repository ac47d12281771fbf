/* How a command finds a deployment and talks to it. It needs a WEIR_FILE_OPTION. */
#pragma once

#include "command.h"

#include <weir/client.h>

/* The weir.yaml of this folder, or of the nearest above that has one, for the caller to free. */
char *weir_cli_nearest_manifest(void);

/* The manifest's path, for the caller to free: `given`, which may be NULL, or else
 * the value of --file, or WEIR_MANIFEST, or the nearest. A folder stands for its weir.yaml. */
char *weir_cli_manifest_path(const weir_invocation *invocation, const char *given);

/* Gives URLs for weir_client_connect, for the caller to free. A target with "://" is
 * its own answer. Any other is a service, and gives the addresses of its ready replicas. One that
 * is starting has `wait`, or 30 s if that is 0, to get ready. */
weir_error *weir_cli_resolve(const weir_invocation *invocation, const char *target, weir_time wait,
                             char **urls);

/* Makes one call to the manifest's supervisor, and waits for its end. */
typedef struct weir_cli_request {
    weir_flux *(*call)(void *context, weir_client *supervisor);
    void (*on_reply)(void *context, weir_value reply);
    void *context;
} weir_cli_request;

weir_error *weir_cli_ask(const weir_invocation *invocation, weir_cli_request request);

/* An `on_reply` that prints a weir.deploy.Outcome. */
void weir_cli_print_outcome(void *context, weir_value reply);

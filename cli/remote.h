/* A running service, and what it says about itself. */
#pragma once

#include "command.h"

#include "weir/reflection.weir.h"

/* The options that weir_cli_connect() reads. */
/* clang-format off */
#define WEIR_REMOTE_OPTIONS                                                                   \
    WEIR_FILE_OPTION('f'),                                                                    \
    {"token", 0, "TOKEN", "a bearer token [$WEIR_TOKEN]"},                                    \
    {"header", 'H', "KEY:VALUE", "metadata to send; may be repeated"},                        \
    {"timeout", 't', "SECONDS", "give up after this long [30, or never for a stream]"},       \
    {"ca", 0, "FILE", "for tls://, the authority to trust [the system's]"},                   \
    {"cert", 0, "FILE", "for tls://, a certificate to show"},                                 \
    {"key", 0, "FILE", "its key, if that is not in the same file"}
/* clang-format on */

typedef struct weir_cli_remote {
    const weir_invocation *invocation;
    weir_time timeout; /* 0 for none */
    weir_client *client;
    weir_value reply;
    const Weir__Description *description; /* in `reply` */
    weir_schema *schema;
    const weir_method **methods; /* sorted by service, then as declared */
    size_t method_count;
} weir_cli_remote;

/* Connects to the first argument, a URL or a service of the deployment, and asks what it serves.
 * Gives the exit status, having printed any error. The caller disconnects either way. */
int weir_cli_connect(weir_cli_remote *remote, const weir_invocation *invocation);
void weir_cli_disconnect(weir_cli_remote *remote);

static inline bool weir_cli_is_built_in(const weir_method *method)
{
    return strncmp(method->name, "weir.", strlen("weir.")) == 0;
}

/* Whether `name`, in which a slash may stand for the last dot, is the method's or its end. */
bool weir_cli_names_method(const char *name, const weir_method *method);

/* Prints that nothing is called `name`, with a suggestion, and gives the exit status. */
int weir_cli_refuse_name(const weir_cli_remote *remote, const char *name);

/* Consumes the error that ended a call, prints it unless it is NULL, and gives the exit status. */
int weir_cli_finish_call(weir_error *error);

/* A deployment as weir.yaml describes it, with every default filled in. It is
 * immutable once loaded. Every error from here starts "FILE:LINE: ". */
#pragma once

#include "manifest/words.h"

#include "link/url.h"

#include <weir/error.h>
#include <weir/policy.h>

enum {
    WEIR_MANIFEST_SERVICES_MAX = 1000,
    WEIR_MANIFEST_REPLICAS_MAX = 256,
    WEIR_MANIFEST_NAME_MAX = 48, /* so that a socket's path has room for it */
    WEIR_BEATS_TO_HANG = 5,      /* missed heartbeats, or failed checks, in a hang timeout */
};

/* What shows that a process is ready. Any but the first marks a program that is no Weir service. */
typedef enum weir_readiness {
    WEIR_READY_REPORTED, /* it says so on its lifeline */
    WEIR_READY_STARTED,
    WEIR_READY_FINISHED, /* it is a job, and has exited with 0 */
    WEIR_READY_TCP,
    WEIR_READY_COMMAND,
} weir_readiness;

typedef struct weir_manifest_command {
    weir_words words; /* empty if there is none; `sh -c TEXT` if the text needs a shell */
    char *program;    /* what must exist for it to run; NULL where only the shell can tell */
    int line;
} weir_manifest_command;

typedef struct weir_manifest_address {
    char *text;    /* with the service's `plaintext` and `tls` settings in it */
    weir_url *url; /* `text`, parsed */
    int line;
} weir_manifest_address;

typedef struct weir_manifest_need {
    char *name;
    size_t index; /* in `services`, and less than that of the service that needs it */
    int line;
} weir_manifest_need;

/* What a service inherits from the top level unless it has its own. */
typedef struct weir_manifest_settings {
    weir_time grace;
    weir_time start_timeout; /* 0 is never */
    weir_time hang_timeout;  /* 0 is never */
    bool plaintext;
    char *certificate; /* this and the next two are absolute paths, or NULL */
    char *key;
    char *authority;
    weir_words environment; /* NAME=value */
    weir_words config;      /* key=value */
} weir_manifest_settings;

typedef struct weir_manifest_service {
    char *name;
    int line;
    weir_manifest_command run;
    weir_manifest_command build;
    char *directory; /* absolute */
    int directory_line;

    weir_manifest_address *listen;
    size_t listen_count;
    weir_manifest_need *needs;
    size_t need_count;

    unsigned replicas;
    unsigned instances; /* 0 leaves it to the program */
    weir_restart restart;
    bool is_main; /* it has the terminal, and its end is the deployment's */

    weir_readiness readiness;
    weir_manifest_address ready_address; /* for WEIR_READY_TCP */
    weir_manifest_command ready_command; /* for WEIR_READY_COMMAND */

    weir_manifest_settings settings;
} weir_manifest_service;

typedef struct weir_manifest {
    char *path;      /* as it was given */
    char *directory; /* absolute; where relative paths start */
    char *name;      /* by default, that of the directory */
    weir_manifest_command build;
    weir_manifest_settings defaults;
    weir_policy policy;
    struct { /* where the parts of `policy` were set, or 0 */
        int strategy, limit, backoff, max_backoff;
    } lines;

    weir_manifest_service *services; /* each after those it needs; otherwise in the file's order */
    size_t service_count;
} weir_manifest;

/* Reads a manifest for the caller to free, or gives its first mistake. It looks
 * at no other file, so it works before anything is built. */
weir_error *weir_manifest_load(const char *path, weir_manifest **manifest);
void weir_manifest_free(weir_manifest *manifest);

/* Gives a service's index, or a "not found" error that suggests the nearest name. */
weir_error *weir_manifest_find(const weir_manifest *manifest, const char *name, size_t *index);

/* Whether only one process at a time can have the address, as opposed to port 0. */
bool weir_manifest_address_is_fixed(const weir_manifest_address *address);

bool weir_is_loopback_host(const char *host);

/* The address that dependants on this machine are sent to, or NULL for the private sockets. */
const weir_manifest_address *weir_manifest_advertised(const weir_manifest_service *service);

/* Whether it is a Weir service, as opposed to any other program. */
static inline bool weir_manifest_is_native(const weir_manifest_service *service)
{
    return service->readiness == WEIR_READY_REPORTED;
}

/* Adds NAME=value for each setting that a program reads from its environment, wherever it runs.
 * Those under `env` are not among them. */
void weir_manifest_add_settings(const weir_manifest_service *service, weir_words *variables);

/* Adds NAME=value, where the name is `prefix` and then `name` in capitals. */
void weir_add_variable(weir_words *variables, const char *prefix, const char *name,
                       const char *value);

/* Says why `service` cannot have this many replicas, for the caller to free, or gives NULL. */
char *weir_manifest_refuse_replicas(const weir_manifest_service *service, unsigned replicas);

/* Gives where `path` leads from `directory`, for the caller to free. */
char *weir_path_from(const char *directory, const char *path);

/* An error about a line of the manifest. */
weir_error *weir_manifest_mistake(const weir_manifest *manifest, int line, const char *format, ...)
    WEIR_PRINTF(3, 4);

/* Gives the one spelling of a manifest's path, for the caller to free. The file need not exist. */
char *weir_manifest_absolute_path(const char *path);

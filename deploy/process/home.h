/* A running deployment's private directory, which holds its sockets and its lock.
 * Its name follows from the manifest's path, so any command can find it.
 *
 * A small process, the sweeper, removes it. The sweeper waits for the end of a
 * pipe, the tether, which the supervisor and every keeper hold open. So it acts
 * when the last of them has gone, however they went. */
#pragma once

#include "manifest/manifest.h"

#include <sys/types.h>

/* Tells a deployment's processes its manifest, so that `weir` commands among them find it. */
#define WEIR_ENV_MANIFEST "WEIR_MANIFEST"

#define WEIR_SWEEPER_NAME "weir-sweeper"

/* The whole of its life. `main` calls it with its arguments when argv[0] is WEIR_SWEEPER_NAME. */
_Noreturn void weir_sweeper_run(char **paths);

typedef struct weir_home {
    char *path;
    char *url;     /* the supervisor's */
    int directory; /* locked until the sweeper and the supervisor have both ended */
    int lock;      /* locked by the supervisor alone */
    int tether;
    pid_t sweeper;
} weir_home;

/* Fails with "already exists" if the manifest is running. If its last supervisor
 * was killed, this waits for that one's processes to end. */
weir_error *weir_home_claim(const weir_manifest *manifest, weir_home *home);

/* Call it once every keeper has ended. It returns when the directory has gone. */
void weir_home_release(weir_home *home);

/* Fails as unavailable if there is none. Unless `url` is NULL it receives the supervisor's, for
 * the caller to free. */
weir_error *weir_home_find_supervisor(const char *manifest_path, char **url);

/* Sends the supervisor SIGTERM, and waits until nothing of the deployment is left.
 * Fails as unavailable if it was not running. */
weir_error *weir_home_stop_supervisor(const char *manifest_path);

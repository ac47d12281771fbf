/* A program and all its descendants, run under a keeper. The tree ends when the
 * program does, and when this process does. */
#pragma once

#include "logs/output.h"
#include "manifest/manifest.h"

#include <sys/types.h>

/* Everything is borrowed until weir_child_start returns. */
typedef struct weir_launch {
    const weir_manifest *manifest;
    const weir_manifest_service *service; /* gives the directory, `env` and grace; may be NULL */
    const weir_manifest_command *command;
    const weir_words *variables; /* more of the environment; may be NULL */
    int lifeline;                /* becomes WEIR_KEEPER_LIFELINE; or -1 */
    int tether;                  /* see home.h; or -1 */

    /* Without these, it shares our standard input, output and error. */
    weir_console *console;
    weir_line_fn *on_line;

    /* Once the whole tree has gone, and after the last line. It may free the child. */
    void (*on_end)(void *context, int wait_status);
    void *context;
} weir_launch;

/* Embedded in its owner, which may read the first three fields. Starts as zeroes,
 * and can be started again once it has ended. */
typedef struct weir_child {
    pid_t keeper; /* 0 unless it is running */
    pid_t pid;    /* the program's; 0 for the first moment */
    bool is_suspended;

    bool has_status;
    int wait_status;
    int leash;
    struct weir_readable *readable;
    weir_output *output;
    void (*on_end)(void *context, int wait_status);
    void *context;
} weir_child;

/* Fails if the program is missing, or the system has no room. Then no callback follows. */
weir_error *weir_child_start(weir_child *child, weir_loop *loop, const weir_launch *launch);

/* Signals the program's process group, and resumes it if it is suspended. From then
 * on the rest of the tree may outlast the program, until SIGKILL ends all of it.
 * Does nothing unless the child is running. */
void weir_child_signal(const weir_child *child, int signal);

/* How long a service's program has between SIGTERM and SIGKILL. A Weir service cancels
 * its calls when the grace period ends, and has a little longer to say so. */
weir_time weir_time_to_stop(const weir_manifest_service *service);

/* Gives "exited with status 3" or the like, for the caller to free. */
char *weir_describe_wait_status(int wait_status);

/* What passes between a service process and its supervisor: an environment at
 * the start, and lines on an inherited stream socket from then on.
 *
 *     service                              supervisor
 *     alive                        ->      at once, then every heartbeat period
 *     ready | failed CAUSE         ->      once; after `failed` the process exits
 *                                  <-      bind URL       (only after `ready`)
 *     bound URL | refused URL CAUSE ->
 *                                  <-      unbind URL
 *     unbound URL                  ->      open connections are still served
 *                                  <-      end of file, which means what SIGTERM does
 *     draining                     ->      new calls are refused; the process will exit
 *
 * `alive` is sent only when every loop of the process has turned since the last
 * one, so silence means a hang. It goes on through a slow start and a drain. A
 * program that is not a Weir service never writes. `failed` may also follow
 * `ready`. Either side skips a line that it does not know.
 *
 * A service exits with 0 after a drain, 1 after `failed`, and 2 for a mistake
 * in its arguments. When it crashes, it writes a backtrace to standard error and
 * dies of the signal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Every variable is optional. NAME and KEY are in capitals, with `_` for each
 * character that is neither a letter nor a digit. Lists have commas between. */
#define WEIR_ENV_SERVICE "WEIR_SERVICE"           /* this service's name in the manifest */
#define WEIR_ENV_REPLICA "WEIR_REPLICA"           /* which of its replicas this is */
#define WEIR_ENV_SUPERVISOR "WEIR_SUPERVISOR"     /* the supervisor's private ipc URL */
#define WEIR_ENV_ADDRESS "WEIR_ADDRESS_"          /* + NAME: the URLs of a dependency */
#define WEIR_ENV_CONFIG "WEIR_CONFIG_"            /* + KEY: what weir_config() finds */
#define WEIR_ENV_LISTEN "WEIR_LISTEN"             /* URLs to bind before `ready`, like --listen */
#define WEIR_ENV_PLAINTEXT "WEIR_PLAINTEXT"       /* "1" adds ?plaintext to each address */
#define WEIR_ENV_INSTANCES "WEIR_INSTANCES"       /* like --instances */
#define WEIR_ENV_GRACE_MS "WEIR_GRACE_MS"         /* a drain's grace period; 10000 */
#define WEIR_ENV_HEARTBEAT_MS "WEIR_HEARTBEAT_MS" /* between `alive` lines; 3000 */
#define WEIR_ENV_LIFELINE "WEIR_LIFELINE"         /* the socket's descriptor, in decimal */

/* The variable for a prefix above and a NAME or KEY, for the caller to weir_free. */
char *weir_environment_name(const char *prefix, const char *name);

enum {
    WEIR_LIFELINE_LINE_MAX = 1024
}; /* with its newline; a longer cause is cut short */

typedef enum weir_lifeline_verb {
    WEIR_LIFELINE_ALIVE,
    WEIR_LIFELINE_READY,
    WEIR_LIFELINE_FAILED,
    WEIR_LIFELINE_DRAINING,
    WEIR_LIFELINE_BIND,
    WEIR_LIFELINE_BOUND,
    WEIR_LIFELINE_REFUSED,
    WEIR_LIFELINE_UNBIND,
    WEIR_LIFELINE_UNBOUND,
} weir_lifeline_verb;

/* `bound` and `unbound` repeat the URL as it was asked for, and `bound` has the
 * real address, with its port, in place of a cause.
 *
 * Written as VERB, tab, URL, tab, CAUSE, newline, as a path may hold spaces. An
 * absent part is NULL or "" when sent, and "" when received. */
typedef struct weir_lifeline_line {
    weir_lifeline_verb verb;
    const char *url;
    const char *cause;
} weir_lifeline_line;

/* Holds an unfinished line between reads. Starts as zeroes. */
typedef struct weir_lifeline_reader {
    size_t size;
    char text[WEIR_LIFELINE_LINE_MAX];
} weir_lifeline_reader;

/* The line is borrowed. The callback must not free the reader. */
typedef void weir_lifeline_fn(void *context, const weir_lifeline_line *line);

/* Writes one line, without blocking or raising SIGPIPE. False if the other end
 * has gone, or has left a socket's worth of lines unread. */
bool weir_lifeline_send(int socket, weir_lifeline_line line);

/* Reads once, without blocking, and calls `on_line` for each whole line. Call it
 * whenever the socket is readable. False at the end of the file. */
bool weir_lifeline_read(weir_lifeline_reader *reader, int socket, weir_lifeline_fn *on_line,
                        void *context);

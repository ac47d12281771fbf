/* Runs `weir up` on a manifest in the scratch folder, and looks at it from outside, as a user
 * would. `weir`, `bench-server` and `bench-client` are on the PATH of whatever a case starts. */
#pragma once

#include "support/process.h"

#include <jansson.h>
#include <signal.h>
#include <unistd.h>

void write_manifest(const char *manifest);

process *begin_up(const char *manifest);
process *up(const char *manifest); /* returns when every service is ready */

/* Runs `weir down`, and expects a clean exit that leaves nothing. */
void down(process *supervisor);

/* Waits until no process has the scratch folder for its own, and no private folder remains. */
void await_nothing_left(void);

/* From `weir status --json`. What they give lasts until the next is called. */
const char *supervisor_address(void);
json_t *status_of(const char *service);
const char *state_of(const char *service);
int count_of(const char *service, const char *key);
pid_t pid_of(const char *service); /* of its newest ready process, or 0 */

pid_t await_pid_in(const char *file); /* which a script writes in the scratch folder */
bool is_running(pid_t pid);
int occurrences(const char *whole, const char *part);
int descriptors_of(pid_t pid);

/* A loopback port that no other case will get. Nothing listens there. */
int reserve_port(void);

/* Expects bench-server to answer at `target`. */
void assert_answers(const char *target);

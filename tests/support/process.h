/* Real processes, folders and waits. Whatever goes wrong fails the case.
 *
 * The waits run `loop`, which must be on the real clock if the case serves or calls anything. They
 * give up after a minute. Processes and the scratch folder go when the case ends. */
#pragma once

#include "support/test.h"

#include <sys/types.h>

/* Formatted text that lasts as long as the case. */
char *text(const char *format, ...) WEIR_PRINTF(1, 2);

/* A path in the case's own temporary folder. */
char *scratch(const char *name);
char *scratch_url(const char *name); /* the same, as ipc:// */

char *read_file(const char *path); /* lasts as long as the case; "" if there is no such file */
void write_file(const char *path, const char *contents);

void run_loop_for(weir_time duration); /* of real time */

/* Runs `loop` for a millisecond of real time. `began` is 0 at first. */
void keep_waiting(weir_time *began, const char *what);

#define wait_until(condition)                 \
    for (weir_time began_ = 0; !(condition);) \
    keep_waiting(&began_, #condition)

typedef struct process {
    pid_t pid;
    char *log;  /* the file that has its standard output and error */
    int status; /* once it has ended: its exit code, or 128 plus a signal */
    bool ended;
} process;

/* Runs one command, such as "NAME=value program argument", in the scratch folder. The shell expands
 * it and is replaced by it, so `pid` is the program's. */
process *start(const char *format, ...) WEIR_PRINTF(1, 2);

char *output_of(const process *child); /* so far */
void await_output(process *child, const char *part);
char *await_url(process *server, const char *scheme); /* the loopback one that it has logged */
bool has_ended(process *child);
int await_exit(process *child);
int stop(process *child, int signal); /* sends the signal, and awaits the exit */

/* Runs a shell script in the scratch folder, expects `status`, and gives its output. */
char *run(int status, const char *format, ...) WEIR_PRINTF(2, 3);

size_t resident_bytes(pid_t pid);

/* Starts this very program again, under another name, as a keeper or a sweeper. */
#pragma once

#include <sys/types.h>

/* The new process has `descriptors[i]` as its descriptor i, or /dev/null for one that is negative.
 * It starts with every signal blocked. Gives 0 or an errno. */
int weir_spawn_self(char *const *arguments, const int *descriptors, int count, pid_t *pid);

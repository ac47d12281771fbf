/* This uses posix_spawn, as uv_spawn copies the whole address space, and collects
 * only the children that it started. */
#include "process/spawn.h"

#include <weir/memory.h>

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

/* A session of its own keeps the terminal's signals, and a kill of our group, away from it. */
static int spawn(char *const *arguments, const posix_spawn_file_actions_t *actions, pid_t *pid)
{
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    int error = posix_spawn(pid, "/proc/self/exe", actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Each descriptor is first copied above the targets, as it may be one of them. */
int weir_spawn_self(char *const *arguments, const int *descriptors, int count, pid_t *pid)
{
    int *copies = weir_alloc((size_t)count * sizeof *copies);
    int error = 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);

    for (int target = 0; target < count && !error; target++) {
        if (descriptors[target] < 0) {
            error = posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
            continue;
        }
        copies[target] = fcntl(descriptors[target], F_DUPFD_CLOEXEC, count);
        error = copies[target] < 0
                    ? errno
                    : posix_spawn_file_actions_adddup2(&actions, copies[target], target);
    }
    if (!error)
        error = spawn(arguments, &actions, pid);

    posix_spawn_file_actions_destroy(&actions);
    for (int target = 0; target < count; target++) {
        if (copies[target] > 0)
            close(copies[target]);
    }
    weir_free(copies);
    return error;
}

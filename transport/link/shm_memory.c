/* The rings' memory has no name, so nothing is left behind when both processes die. Its size is
 * sealed, since a peer that shrank it would kill us with SIGBUS. */
#include "link/shm.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static weir_error *map(weir_shm_rings **rings, int descriptor)
{
    void *memory = mmap(NULL, sizeof **rings, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);

    if (memory == MAP_FAILED)
        return weir_error_new(WEIR_RESOURCE_EXHAUSTED, "cannot map shared memory: %s",
                              strerror(errno));
    *rings = memory;
    return NULL;
}

weir_error *weir_shm_rings_create(weir_shm_rings **rings, int *descriptor)
{
    *descriptor = memfd_create("weir-rings", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*descriptor < 0 || ftruncate(*descriptor, sizeof **rings) != 0 ||
        fcntl(*descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        return weir_error_new(WEIR_RESOURCE_EXHAUSTED, "cannot make shared memory: %s",
                              strerror(errno));
    return map(rings, *descriptor);
}

static bool is_sealed_at_size(int descriptor, size_t size)
{
    int seals = fcntl(descriptor, F_GET_SEALS);
    struct stat file;

    return seals >= 0 && (seals & F_SEAL_SHRINK) && fstat(descriptor, &file) == 0 &&
           (size_t)file.st_size == size;
}

weir_error *weir_shm_rings_open(weir_shm_rings **rings, int64_t process, int descriptor)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%" PRId64 "/fd/%d", process, descriptor);
    int ours = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (ours < 0)
        return weir_error_new(WEIR_UNAVAILABLE,
                              "cannot open the server's memory, %s: %s (shm:// needs both ends to "
                              "have one user and one PID namespace)",
                              path, strerror(errno));

    weir_error *error =
        is_sealed_at_size(ours, sizeof **rings)
            ? map(rings, ours)
            : weir_error_new(WEIR_FAILED_PRECONDITION, "the server's memory is not sealed rings");
    close(ours);
    return error;
}

void weir_shm_rings_unmap(weir_shm_rings *rings)
{
    if (rings)
        munmap(rings, sizeof *rings);
}

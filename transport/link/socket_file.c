#include "link/socket_file.h"

#include "core/random.h"

#include <weir/memory.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

weir_error *weir_socket_file_open(weir_socket_file *file, const char *path, char **nng_url)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char *directory = slash ? weir_format("%.*s", (int)(name - path), path) : weir_strdup(".");
    weir_error *error = NULL;

    *file = (weir_socket_file){.name = weir_strdup(name)};
    snprintf(file->temporary, sizeof file->temporary, ".weir-%016" PRIx64, weir_random());
    file->directory = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (file->directory < 0)
        error = weir_error_new(WEIR_FAILED_PRECONDITION, "%s: %s", directory, strerror(errno));
    else /* by way of /proc, the name fits in a socket address however long the directory's is */
        *nng_url = weir_format("ipc:///proc/self/fd/%d/%s", file->directory, file->temporary);
    weir_free(directory);
    return error;
}

/* Returns 0, or why a connection to `path` fails. */
static int knock(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (probe < 0)
        return errno;
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int status = connect(probe, (struct sockaddr *)&address, sizeof address) == 0 ? 0 : errno;
    close(probe);
    return status;
}

static weir_error *check_replaceable(const char *path)
{
    struct stat there;

    if (lstat(path, &there) == 0 && !S_ISSOCK(there.st_mode))
        return weir_error_new(WEIR_ALREADY_EXISTS, "a file that is not a socket is in the way");

    int status = knock(path);
    if (status == ECONNREFUSED || status == ENOENT)
        return NULL;
    if (status == 0 || status == EAGAIN)
        return weir_error_new(WEIR_ALREADY_EXISTS, "Address in use");
    return weir_error_new(WEIR_ALREADY_EXISTS, "the socket there may be in use: %s",
                          strerror(status));
}

weir_error *weir_socket_file_place(weir_socket_file *file, const char *path)
{
    int at = file->directory;
    int status = fstatat(at, file->temporary, &file->ours, 0);

    if (status == 0)
        status = renameat2(at, file->temporary, at, file->name, RENAME_NOREPLACE);
    if (status != 0 && errno == EEXIST) {
        weir_error *error = check_replaceable(path);
        if (error)
            return error;
        status = renameat(at, file->temporary, at, file->name);
    }
    file->placed = status == 0;
    return file->placed ? NULL : weir_error_new(WEIR_FAILED_PRECONDITION, "%s", strerror(errno));
}

void weir_socket_file_remove(weir_socket_file *file)
{
    struct stat there;

    /* The socket is still open, so its inode's number cannot have gone to another file. */
    if (file->placed && fstatat(file->directory, file->name, &there, AT_SYMLINK_NOFOLLOW) == 0 &&
        there.st_dev == file->ours.st_dev && there.st_ino == file->ours.st_ino)
        unlinkat(file->directory, file->name, 0);
    file->placed = false;
}

void weir_socket_file_close(weir_socket_file *file)
{
    if (file->name && file->directory >= 0)
        close(file->directory);
    weir_free(file->name);
    file->name = NULL;
}

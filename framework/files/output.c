#include "files/output.h"
#include "files/pipe.h"

#include <weir/memory.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FLAGS = O_WRONLY | O_CREAT | O_CLOEXEC
};

static char *folder_of(const char *path)
{
    char *copy = weir_strdup(path);
    char *folder = weir_strdup(dirname(copy));
    weir_free(copy);
    return folder;
}

/* Where a file that does not exist yet belongs, as `path` may be a link to it. */
static char *follow_links(const char *path)
{
    char link[PATH_MAX];
    ssize_t size = readlink(path, link, sizeof link - 1);
    if (size <= 0)
        return weir_strdup(path);

    link[size] = '\0';
    char *folder = folder_of(path);
    char *next = link[0] == '/' ? weir_strdup(link) : weir_format("%s/%s", folder, link);
    char *target = follow_links(next);
    weir_free(next);
    weir_free(folder);
    return target;
}

/* `old` is the file that it will replace, or NULL. */
static bool open_draft(weir_output_file *file, const char *path, const struct stat *old)
{
    uint64_t number;
    file->target = old ? realpath(path, NULL) : follow_links(path);
    if (!file->target || (old && access(path, W_OK) != 0) ||
        getentropy(&number, sizeof number) != 0)
        return false;

    char *folder = folder_of(file->target);
    file->draft = weir_format("%s/.weir-%016" PRIx64, folder, number);
    weir_free(folder);
    file->fd = open(file->draft, FLAGS | O_EXCL, old ? 0600 : 0666);
    if (file->fd < 0 || !old)
        return file->fd >= 0;
    if (fchown(file->fd, old->st_uid, old->st_gid) != 0 && errno != EPERM && errno != EINVAL)
        return false;
    return fchmod(file->fd, old->st_mode & ACCESSPERMS) == 0;
}

bool weir_output_file_open(weir_output_file *file, const char *path, bool append)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    /* Such a name stands for a descriptor, which goes on pointing at the old file. */
    bool is_alias = strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0;

    *file = (weir_output_file){.fd = -1};
    if (!exists && errno != ENOENT) /* a circle of links, say */
        return false;
    if (!append && !is_alias && (!exists || S_ISREG(old.st_mode)))
        return open_draft(file, path, exists ? &old : NULL);

    file->fd = open(path, FLAGS | O_APPEND | O_NONBLOCK, 0666);
    if (file->fd < 0 && errno == ENXIO && exists && S_ISFIFO(old.st_mode)) { /* no reader yet */
        poll(NULL, 0, WEIR_PIPE_PATIENCE_MS);
        errno = EAGAIN;
    }
    return file->fd >= 0;
}

/* A pipe whose reader has left must fail the stream, not end the process. */
static void block_sigpipe_on_this_thread(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static bool has_room_soon(int fd)
{
    bool has_room = poll(&(struct pollfd){fd, POLLOUT}, 1, WEIR_PIPE_PATIENCE_MS) > 0;
    errno = EAGAIN;
    return has_room;
}

bool weir_output_file_write(weir_output_file *file, weir_bytes *rest)
{
    block_sigpipe_on_this_thread();
    while (rest->size > 0) {
        ssize_t size = write(file->fd, rest->data, rest->size);
        if (size >= 0)
            *rest = (weir_bytes){rest->data + size, rest->size - (size_t)size};
        else if ((errno != EAGAIN && errno != EINTR) || !has_room_soon(file->fd))
            return false;
    }
    return true;
}

static bool sync_folder_of(const char *path)
{
    char *folder = folder_of(path);
    int fd = open(folder, O_RDONLY | O_CLOEXEC);
    bool is_synced = fd >= 0 && fsync(fd) == 0;

    if (fd >= 0)
        close(fd);
    weir_free(folder);
    return is_synced;
}

bool weir_output_file_commit(weir_output_file *file, bool durable)
{
    if (durable && fsync(file->fd) != 0 && errno != EINVAL)
        return false;
    int fd = file->fd;
    file->fd = -1;
    if (close(fd) != 0)
        return false;
    if (!file->draft)
        return true;
    if (rename(file->draft, file->target) != 0)
        return false;
    weir_free(file->draft);
    file->draft = NULL;
    return !durable || sync_folder_of(file->target);
}

void weir_output_file_close(weir_output_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    if (file->draft)
        unlink(file->draft);
    weir_free(file->draft);
    weir_free(file->target);
}

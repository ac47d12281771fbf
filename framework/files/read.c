#include "files/pipe.h"
#include "io/bytes.h"
#include "io/descriptor.h"
#include "threads/pool.h"

#include <weir/files.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 256 * 1024
};

struct reader {
    const char *path; /* the recipe's */
    int fd;
    uint64_t left;
};

static void fail(const struct reader *self)
{
    weir_fail_with(weir_error_of_errno(errno, "cannot read %s", self->path));
}

static void open_file(void *state, void *context, weir_value arguments)
{
    struct reader *self = state;
    off_t offset = weir_as_int(weir_list_at(arguments, 1));

    self->path = weir_as_string(weir_list_at(arguments, 0));
    self->left = (uint64_t)weir_as_int(weir_list_at(arguments, 2));
    self->fd = open(self->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (self->fd < 0 || (offset != 0 && lseek(self->fd, offset, SEEK_SET) < 0))
        fail(self);
}

static void read_chunk(void *state, weir_sink *out)
{
    struct reader *self = state;

    if (poll(&(struct pollfd){self->fd, POLLIN}, 1, WEIR_PIPE_PATIENCE_MS) < 1)
        return; /* a quiet pipe */
    weir_chunk chunk = weir_chunk_new(self->left < CHUNK_BYTES ? self->left : CHUNK_BYTES);
    ssize_t size = read(self->fd, chunk.data, chunk.capacity);

    if (size > 0) {
        self->left -= (size_t)size;
        weir_emit(out, weir_chunk_item(&chunk, (size_t)size));
    } else if (size == 0) {
        weir_complete(out);
    } else if (errno != EAGAIN && errno != EINTR) {
        fail(self);
    }
    weir_drop(chunk.kept);
}

static void close_file(void *state)
{
    const struct reader *self = state;
    if (self->fd >= 0)
        close(self->fd);
}

weir_flux *weir_file_read_part(const char *path, uint64_t offset, uint64_t size)
{
    static const weir_cursor cursor = {sizeof(struct reader), open_file, read_chunk, close_file};
    return weir_pool_generate(
        weir_pool_system(), &cursor, NULL,
        WEIR_LIST(weir_string(path), weir_int((int64_t)offset), weir_int((int64_t)size)));
}

weir_flux *weir_file_read(const char *path)
{
    return weir_file_read_part(path, 0, UINT64_MAX);
}

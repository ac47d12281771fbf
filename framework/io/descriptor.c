#include "io/descriptor.h"

#include <errno.h>
#include <unistd.h>

static void on_ready(uv_poll_t *poll, int status, int events)
{
    weir_descriptor *self = poll->data;
    weir_loop *loop = weir_stage_loop(self->stage);

    if (status < 0) { /* libuv has stopped polling, and the next call will give the cause */
        self->wanted = 0;
        events = UV_READABLE | UV_WRITABLE | UV_PRIORITIZED;
    }
    self->ready |= events;
    weir_loop_enter(loop);
    self->stage->kind->pump(self->stage);
    weir_loop_settle(loop);
    weir_loop_leave(loop);
}

void weir_descriptor_open(weir_descriptor *descriptor, weir_stage *stage, int fd)
{
    *descriptor = (weir_descriptor){.fd = fd, .is_open = true, .stage = stage};
    uv_poll_init(weir_stage_loop(stage)->uv, &descriptor->poll, fd);
    descriptor->poll.data = descriptor;
    weir_stage_hold(stage);
}

void weir_descriptor_want(weir_descriptor *descriptor, int events)
{
    if (!descriptor->is_open || events == descriptor->wanted)
        return;
    descriptor->wanted = events;
    uv_poll_start(&descriptor->poll, events, on_ready); /* with none, it stops */
}

static void on_closed(uv_handle_t *poll)
{
    weir_stage *stage = ((weir_descriptor *)poll->data)->stage;
    weir_loop *loop = weir_stage_loop(stage);

    weir_loop_enter(loop);
    weir_stage_release(stage);
    weir_loop_leave(loop);
}

void weir_descriptor_close(weir_descriptor *descriptor)
{
    if (!descriptor->is_open)
        return;
    descriptor->is_open = false;
    uv_close((uv_handle_t *)&descriptor->poll, on_closed);
    close(descriptor->fd);
}

static weir_code code_of(int number)
{
    switch (number) {
    case ENOENT:
    case ENOTDIR:
        return WEIR_NOT_FOUND;
    case EACCES:
    case EPERM:
    case EROFS:
        return WEIR_PERMISSION_DENIED;
    case EEXIST:
    case EADDRINUSE:
        return WEIR_ALREADY_EXISTS;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
    case EMFILE:
    case ENFILE:
    case ENOMEM:
    case EMSGSIZE:
        return WEIR_RESOURCE_EXHAUSTED;
    case EISDIR:
    case EINVAL:
    case ELOOP:
    case ENAMETOOLONG:
        return WEIR_INVALID_ARGUMENT;
    default:
        return WEIR_UNAVAILABLE;
    }
}

weir_error *weir_error_of_errno(int number, const char *format, ...)
{
    weir_buffer what = {0};
    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(&what, format, arguments);
    va_end(arguments);

    weir_error *error =
        weir_error_new(code_of(number), "%s: %s", weir_buffer_text(&what), strerror(number));
    weir_buffer_free(&what);
    return error;
}

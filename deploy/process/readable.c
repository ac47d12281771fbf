#include "process/readable.h"

#include "loop/loop.h"

#include <stdlib.h>
#include <unistd.h>

struct weir_readable {
    uv_poll_t poll;
    int descriptor;
    void (*ready)(void *context);
    void *context;
};

static void on_poll(uv_poll_t *poll, int status, int events)
{
    weir_readable *self = (weir_readable *)poll;

    if (status < 0) /* libuv stops at an error, though there may be data behind it */
        weir_readable_resume(self);
    self->ready(self->context);
}

weir_readable *weir_readable_open(weir_loop *loop, int descriptor, void (*ready)(void *context),
                                  void *context)
{
    weir_readable *self = weir_alloc(sizeof *self);
    *self = (weir_readable){.descriptor = descriptor, .ready = ready, .context = context};
    if (uv_poll_init(loop->uv, &self->poll, descriptor) != 0)
        abort();
    weir_readable_resume(self);
    return self;
}

void weir_readable_pause(weir_readable *readable)
{
    uv_poll_stop(&readable->poll);
}

void weir_readable_resume(weir_readable *readable)
{
    uv_poll_start(&readable->poll, UV_READABLE, on_poll);
}

static void on_closed(uv_handle_t *handle)
{
    weir_free(handle);
}

void weir_readable_close(weir_readable *readable)
{
    if (!readable)
        return;
    uv_close((uv_handle_t *)&readable->poll, on_closed);
    close(readable->descriptor);
}

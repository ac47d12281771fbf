#include "logs/output.h"

#include "process/readable.h"

#include "loop/timer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A read is small enough that its lines, with their prefixes, fit what the console has left. */
enum {
    READ_SIZE = 4096,
    LINE_SIZE_MAX = 64 << 10,
    READS_AT_ONCE = 16
};

struct weir_output {
    weir_loop *loop;
    int descriptor;
    weir_readable *readable;
    weir_console *console;
    weir_timer pause;
    weir_buffer unfinished;
    weir_line_fn *on_line;
    void *context;
};

static void finish_line(weir_output *self)
{
    const char *text = weir_buffer_text(&self->unfinished);
    size_t size = self->unfinished.size;

    self->on_line(self->context, text, size - (size && text[size - 1] == '\r'));
    self->unfinished.size = 0;
}

static ssize_t read_lines(weir_output *self)
{
    char bytes[READ_SIZE];
    ssize_t count = read(self->descriptor, bytes, sizeof bytes);

    for (size_t start = 0; count > 0 && start < (size_t)count;) {
        const char *newline = memchr(bytes + start, '\n', (size_t)count - start);
        size_t end = newline ? (size_t)(newline - bytes) : (size_t)count;
        weir_buffer_append(&self->unfinished, bytes + start, end - start);
        if (newline || self->unfinished.size >= LINE_SIZE_MAX)
            finish_line(self);
        start = end + 1;
    }
    return count;
}

static void resume(weir_timer *timer)
{
    weir_readable_resume(WEIR_CONTAINER(timer, weir_output, pause)->readable);
}

static void on_readable(void *context)
{
    weir_output *self = context;

    for (int i = 0; i < READS_AT_ONCE; i++) {
        if (weir_console_is_catching_up(self->console)) {
            weir_readable_pause(self->readable);
            weir_timer_start(self->loop, &self->pause, WEIR_MS(2), resume);
            return;
        }
        ssize_t count = read_lines(self);
        if (count == 0)
            weir_readable_pause(self->readable);
        if (count < READ_SIZE)
            return;
    }
}

weir_output *weir_output_open(weir_loop *loop, int descriptor, weir_console *console,
                              weir_line_fn *on_line, void *context)
{
    weir_output *self = weir_alloc(sizeof *self);
    *self = (weir_output){.loop = loop,
                          .descriptor = descriptor,
                          .readable = weir_readable_open(loop, descriptor, on_readable, self),
                          .console = console,
                          .on_line = on_line,
                          .context = context};
    return self;
}

void weir_output_close(weir_output *output)
{
    if (!output)
        return;
    for (int left = fcntl(output->descriptor, F_GETPIPE_SZ); left > 0 && read_lines(output) > 0;)
        left -= READ_SIZE;
    if (output->unfinished.size)
        finish_line(output);

    weir_timer_stop(output->loop, &output->pause);
    weir_readable_close(output->readable);
    weir_buffer_free(&output->unfinished);
    weir_free(output);
}

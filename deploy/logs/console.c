#include "logs/console.h"

#include "loop/loop.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    CATCH_UP_SIZE = 256 << 10,
    WAITING_MAX = 1 << 20, /* and as much again is being written */
    URGENT_ROOM = 256 << 10,
    WRITE_SIZE = 4096, /* small, so that a slow terminal is seen to move */
};

static const weir_time stall = WEIR_MS(250);

struct weir_console {
    int descriptor;
    pthread_t thread;
    weir_buffer writing;        /* the thread's own */
    _Atomic weir_time began_at; /* on `writing` */
    _Atomic weir_time moved_at;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct {
        weir_buffer waiting;
        size_t dropped;
        bool is_idle;
        bool is_closing;
    } locked;
};

/* The one place where the thread can be cancelled. Bytes that cannot be written count as sent. */
static size_t write_some(int descriptor, const uint8_t *bytes, size_t size)
{
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    ssize_t count = write(descriptor, bytes, size < WRITE_SIZE ? size : WRITE_SIZE);
    bool is_passing = count < 0 && (errno == EAGAIN || errno == EINTR);
    if (is_passing)
        poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);

    if (count >= 0)
        return (size_t)count;
    return is_passing ? 0 : size;
}

/* False once the console is closing and nothing is left. */
static bool take_waiting(weir_console *self)
{
    pthread_mutex_lock(&self->lock);
    self->locked.is_idle = true;
    while (!self->locked.waiting.size && !self->locked.is_closing)
        pthread_cond_wait(&self->changed, &self->lock);
    self->locked.is_idle = false;
    self->began_at = self->moved_at = weir_real_now();

    weir_buffer spare = self->writing;
    self->writing = self->locked.waiting;
    self->locked.waiting = spare;
    self->locked.waiting.size = 0;
    if (self->locked.dropped)
        weir_buffer_printf(&self->writing,
                           "weir: %zu lines were dropped, as the output was blocked\n",
                           self->locked.dropped);
    self->locked.dropped = 0;
    pthread_mutex_unlock(&self->lock);
    return self->writing.size > 0;
}

static void *run_writer(void *context)
{
    weir_console *self = context;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    while (take_waiting(self)) {
        for (size_t sent = 0; sent < self->writing.size;) {
            sent +=
                write_some(self->descriptor, self->writing.data + sent, self->writing.size - sent);
            self->moved_at = weir_real_now();
        }
    }
    return NULL;
}

weir_console *weir_console_open(int descriptor)
{
    weir_console *self = weir_alloc(sizeof *self);
    self->descriptor = descriptor;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    if (pthread_create(&self->thread, NULL, run_writer, self) != 0)
        abort();
    return self;
}

static bool joins_within_a_second(pthread_t thread)
{
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec++;
    return pthread_timedjoin_np(thread, NULL, &limit) == 0;
}

void weir_console_close(weir_console *console)
{
    pthread_mutex_lock(&console->lock);
    console->locked.is_closing = true;
    pthread_cond_signal(&console->changed);
    pthread_mutex_unlock(&console->lock);

    while (!joins_within_a_second(console->thread)) {
        if (weir_real_now() - console->moved_at >= WEIR_SECONDS(1))
            pthread_cancel(console->thread);
    }
    pthread_cond_destroy(&console->changed);
    pthread_mutex_destroy(&console->lock);
    weir_buffer_free(&console->locked.waiting);
    weir_buffer_free(&console->writing);
    weir_free(console);
}

void weir_console_write(weir_console *console, const char *prefix, const char *text, size_t size,
                        bool is_urgent)
{
    weir_buffer *waiting = &console->locked.waiting;

    pthread_mutex_lock(&console->lock);
    if (waiting->size + size > WAITING_MAX - (is_urgent ? 0 : URGENT_ROOM)) {
        console->locked.dropped++;
    } else {
        if (!waiting->size)
            pthread_cond_signal(&console->changed);
        weir_buffer_append(waiting, prefix, strlen(prefix));
        weir_buffer_append(waiting, text, size);
        weir_buffer_append(waiting, "\n", 1);
    }
    pthread_mutex_unlock(&console->lock);
}

bool weir_console_is_catching_up(weir_console *console)
{
    pthread_mutex_lock(&console->lock);
    bool is_behind = console->locked.waiting.size > CATCH_UP_SIZE;
    bool is_waking = console->locked.is_idle;
    pthread_mutex_unlock(&console->lock);
    return is_behind && (is_waking || weir_real_now() - console->began_at < stall);
}

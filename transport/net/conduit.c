#include "net/conduit.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>

enum {
    CHUNK_BYTES = 64 * 1024,
    CHUNKS_PER_TASK = 4,
    IDLE_BUFFER_BYTES = 64 * 1024,

    /* A peer that has vanished is noticed after a minute and a half of silence. */
    KEEPALIVE_SECONDS = 60,
    KEEPALIVE_PROBES = 3,
    SECONDS_BETWEEN_PROBES = 10,
};

/* Closing with input unread resets the connection, which can destroy the last output. So a server
 * that has finished discards input until the peer closes, or has taken nothing for this long. */
#define LINGER WEIR_SECONDS(5)

/* A peer that has finished sending may still be reading, and only a write can tell. So a client
 * goes on with its output until that has been silent for this long. */
#define OUTPUT_SILENCE WEIR_MS(500)

static weir_stage *stage_of(weir_conduit *self)
{
    return &self->scope.stage;
}

static void fail(weir_conduit *self, weir_error *error)
{
    self->error = error;
    weir_stage_cancel(stage_of(self));
}

static void lose(weir_conduit *self, int failure)
{
    fail(self, weir_error_of_errno(failure, "lost the connection with %s", self->peer.text));
}

static void check_errno(weir_conduit *self)
{
    if (errno != EAGAIN && errno != EINTR)
        lose(self, errno);
}

/* ---- Input ---- */

static bool is_lingering(const weir_conduit *self)
{
    return self->output_closed && !self->ends_with_input;
}

static bool wants_input(const weir_conduit *self)
{
    if (self->input_ended || self->scope.stage.ended)
        return false;
    return self->reader ? self->reader->demand > 0 : is_lingering(self);
}

/* Returns true if anything came. */
static bool receive(weir_conduit *self)
{
    weir_chunk chunk = weir_chunk_new(CHUNK_BYTES);
    ssize_t size = recv(self->socket.fd, chunk.data, chunk.capacity, 0);

    if (size < CHUNK_BYTES)
        self->socket.ready &= ~UV_READABLE;
    if (size < 0)
        check_errno(self);
    self->input_ended = size == 0;
    if (size > 0 && self->reader) {
        weir_poller_start(self->scope.loop, &self->poller);
        weir_stage_deliver(self->reader, weir_chunk_item(&chunk, (size_t)size));
    } else if (size == 0 && self->reader && !self->ends_with_input) {
        weir_stage_complete(self->reader);
    }
    weir_drop(chunk.kept);
    return size >= 0;
}

/* ---- Output ---- */

static bool has_output(const weir_conduit *self)
{
    return self->written < self->output.bytes.size;
}

static void transmit(weir_conduit *self)
{
    weir_buffer *bytes = &self->output.bytes;
    ssize_t size = send(self->socket.fd, bytes->data + self->written, bytes->size - self->written,
                        MSG_NOSIGNAL);

    if (size < 0)
        check_errno(self);
    else
        self->written += (size_t)size;
    if (has_output(self))
        self->socket.ready &= ~UV_WRITABLE;
    else
        self->written = bytes->size = 0;
}

static int count_unacknowledged(const weir_conduit *self)
{
    int count = 0;
    ioctl(self->socket.fd, TIOCOUTQ, &count);
    return count;
}

static void stop_lingering(weir_timer *timer)
{
    weir_conduit *self = WEIR_CONTAINER(timer, weir_conduit, linger);
    int unacknowledged = count_unacknowledged(self);

    if (unacknowledged == 0 || unacknowledged == self->unacknowledged) {
        weir_stage_cancel(stage_of(self));
        return;
    }
    self->unacknowledged = unacknowledged;
    weir_timer_start(self->scope.loop, timer, LINGER, stop_lingering);
}

static void close_output(weir_conduit *self)
{
    shutdown(self->socket.fd, SHUT_WR);
    self->output_closed = true;
    if (!self->ends_with_input)
        weir_timer_start(self->scope.loop, &self->linger, LINGER, stop_lingering);
}

static void ask_for_output(weir_conduit *self)
{
    weir_intake_request(&self->output, stage_of(self));
    if (self->output.bytes.size == 0 && self->output.bytes.capacity > IDLE_BUFFER_BYTES)
        weir_buffer_free(&self->output.bytes);
}

/* ---- The stage ---- */

static bool is_finished(const weir_conduit *self)
{
    return self->input_ended && self->output_closed;
}

static void end_silent_output(weir_timer *timer)
{
    weir_stage_complete(stage_of(WEIR_CONTAINER(timer, weir_conduit, linger)));
}

/* A server that is neither reading nor writing must still notice that its peer has gone. libuv
 * reports errors only along with some event, so it waits for the rarest: urgent data. */
static bool watches_for_errors(const weir_conduit *self)
{
    return !self->ends_with_input && !self->output_closed;
}

static void check_for_error(weir_conduit *self)
{
    int failure = weir_socket_take_error(self->socket.fd);
    if (failure)
        lose(self, failure);
}

static int awaited_events(const weir_conduit *self)
{
    int unless_ready = UV_WRITABLE | (watches_for_errors(self) ? UV_PRIORITIZED : 0);
    return (wants_input(self) ? UV_READABLE : 0) | (unless_ready & ~self->socket.ready);
}

static void conduit_pump(weir_stage *stage)
{
    weir_conduit *self = (weir_conduit *)stage;

    for (int i = 0; i < CHUNKS_PER_TASK && self->socket.ready & UV_READABLE && wants_input(self);
         i++)
        receive(self);
    if (!stage->ended && has_output(self) && self->socket.ready & UV_WRITABLE)
        transmit(self);
    if (!stage->ended && self->socket.ready & UV_PRIORITIZED && watches_for_errors(self))
        check_for_error(self);
    if (stage->ended)
        return;
    if (self->output_ended && !has_output(self) && !self->output_closed)
        close_output(self);
    if (is_finished(self)) {
        weir_stage_complete(stage);
        return;
    }
    if (self->ends_with_input && self->input_ended)
        weir_timer_start(self->scope.loop, &self->linger,
                         has_output(self) ? WEIR_FOREVER : OUTPUT_SILENCE, end_silent_output);
    ask_for_output(self);
    weir_descriptor_want(&self->socket, awaited_events(self));
}

static bool conduit_poll(weir_poller *poller)
{
    weir_conduit *self = WEIR_CONTAINER(poller, weir_conduit, poller);
    bool has_come = wants_input(self) && receive(self);

    if (has_come)
        weir_stage_schedule(stage_of(self));
    return has_come;
}

static void conduit_park(weir_poller *poller)
{
    /* libuv has been watching the socket all along. */
}

static void conduit_next(weir_stage *stage, weir_value item)
{
    weir_conduit *self = (weir_conduit *)stage;

    weir_intake_add(&self->output, item);
    if (WEIR_UNLIKELY(weir_raised))
        fail(self, weir_take_raised());
    weir_stage_schedule(stage);
}

static void conduit_complete(weir_stage *stage)
{
    ((weir_conduit *)stage)->output_ended = true;
    weir_stage_schedule(stage);
}

static void conduit_error(weir_stage *stage, const weir_error *error)
{
    weir_conduit *self = (weir_conduit *)stage;

    if (has_output(self))
        transmit(self);
    if (!stage->ended)
        fail(self, weir_error_ref(error));
}

static void conduit_stop(weir_stage *stage)
{
    weir_conduit *self = (weir_conduit *)stage;

    if (self->error || has_output(self) || !(self->output_closed || self->ends_with_input))
        weir_socket_reset_on_close(self->socket.fd);
    weir_descriptor_close(&self->socket);
    weir_poller_stop(self->scope.loop, &self->poller);
    weir_timer_stop(self->scope.loop, &self->linger);
    self->ended(self, self->error);
}

static void conduit_destroy(weir_stage *stage)
{
    weir_conduit *self = (weir_conduit *)stage;
    weir_buffer_free(&self->output.bytes);
    weir_error_unref(self->error);
}

static const weir_operator conduit_operator = {
    .name = "tcp",
    .size = sizeof(weir_conduit),
    .next = conduit_next,
    .complete = conduit_complete,
    .error = conduit_error,
    .pump = conduit_pump,
    .stop = conduit_stop,
    .destroy = conduit_destroy,
};

void weir_socket_reset_on_close(int fd)
{
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
}

int weir_socket_take_error(int fd)
{
    int failure = 0;
    getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    return failure;
}

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

weir_conduit *weir_conduit_new(weir_stage *owner, int fd, const weir_inet *peer,
                               weir_conduit_ended_fn ended)
{
    weir_conduit *self = weir_member_new(owner, &conduit_operator);

    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_SECONDS);
    set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, SECONDS_BETWEEN_PROBES);
    self->ended = ended;
    self->peer = weir_inet_format(peer);
    self->poller = (weir_poller){conduit_poll, conduit_park};
    weir_descriptor_open(&self->socket, stage_of(self), fd);
    self->socket.ready = UV_WRITABLE;
    return self;
}

void weir_conduit_start(weir_conduit *conduit, weir_flux *output)
{
    weir_stage_schedule(stage_of(conduit));
    weir_stage_adopt(stage_of(conduit), output, weir_intake_credit(&conduit->output));
}

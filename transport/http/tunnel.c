/* Moves bytes between a link and one end of a socket pair, each way only as fast as they are taken.
 */
#include "http/listener.h"
#include "io/descriptor.h"

#include <errno.h>
#include <unistd.h>

enum {
    BYTES_PER_READ = 128 * 1024
};

struct tunnel {
    weir_scope scope;
    weir_link *link;
    weir_descriptor socket;
    weir_time stall;
    weir_timer unread;
    bool blocked;  /* the socket is full, and the link is paused */
    bool finished; /* the socket has given its last byte */
};

static void give_up(weir_timer *timer)
{
    weir_stage_cancel(&WEIR_CONTAINER(timer, struct tunnel, unread)->scope.stage);
}

static void watch(struct tunnel *self)
{
    bool is_behind = weir_link_unsent(self->link) > 0;
    bool reads = !self->finished && !is_behind;

    if (!is_behind)
        weir_timer_stop(self->scope.loop, &self->unread);
    else if (!weir_timer_running(&self->unread))
        weir_timer_start(self->scope.loop, &self->unread, self->stall, give_up);
    weir_descriptor_want(&self->socket,
                         (reads ? UV_READABLE : 0) | (self->blocked ? UV_WRITABLE : 0));
}

static size_t on_received(void *context, const uint8_t *bytes, size_t size)
{
    struct tunnel *self = context;
    ssize_t count = send(self->socket.fd, bytes, size, MSG_NOSIGNAL);

    if (count == (ssize_t)size || (count < 0 && errno != EAGAIN))
        return size;
    self->blocked = true;
    weir_link_pause(self->link);
    watch(self);
    return count < 0 ? 0 : (size_t)count;
}

static void on_drained(void *context)
{
    watch(context);
}

static void on_closed(void *context, weir_error *error)
{
    weir_stage_cancel(context);
}

static void pass_on(struct tunnel *self)
{
    weir_buffer bytes = {0};
    ssize_t count =
        read(self->socket.fd, weir_buffer_reserve(&bytes, BYTES_PER_READ), BYTES_PER_READ);

    if (count > 0) {
        bytes.size = (size_t)count;
        weir_link_send(self->link, &bytes);
    } else if (count == 0 || errno != EAGAIN) {
        self->finished = true;
        weir_link_finish(self->link);
    }
    weir_buffer_free(&bytes);
}

static void tunnel_pump(weir_stage *stage)
{
    struct tunnel *self = (struct tunnel *)stage;

    if (self->socket.ready & UV_WRITABLE) {
        self->blocked = false;
        weir_link_resume(self->link);
    }
    if (self->socket.ready & UV_READABLE && !self->finished)
        pass_on(self);
    self->socket.ready = 0;
    watch(self);
}

static void tunnel_stop(weir_stage *stage)
{
    struct tunnel *self = (struct tunnel *)stage;

    weir_timer_stop(self->scope.loop, &self->unread);
    weir_link_free(self->link);
    weir_descriptor_close(&self->socket);
}

int weir_http_tunnel_open(weir_scope *owner, weir_link *link, weir_time stall)
{
    static const weir_link_handler handler = {on_received, on_drained, on_closed};
    static const weir_operator tunnel_operator = {
        .name = "tls_tunnel",
        .size = sizeof(struct tunnel),
        .pump = tunnel_pump,
        .stop = tunnel_stop,
    };
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) != 0) {
        weir_link_free(link);
        return -1;
    }
    struct tunnel *self = weir_member_new(&owner->stage, &tunnel_operator);
    self->link = link;
    self->stall = stall;
    weir_descriptor_open(&self->socket, &self->scope.stage, pair[0]);
    weir_link_start(link, owner->loop, &handler, self);
    watch(self);
    return pair[1];
}

#include "net/accept.h"

#include "io/descriptor.h"

#include <errno.h>
#include <unistd.h>

enum {
    ACCEPTS_PER_TASK = 32
};

/* Out of descriptors, accept() fails at once every time. */
#define PAUSE_AFTER_FAILURE WEIR_MS(100)

struct acceptor {
    weir_scope scope;
    weir_descriptor socket;
    weir_timer pause;
    weir_inet_accepted_fn *accepted;
};

static void resume(weir_timer *timer)
{
    weir_descriptor_want(&WEIR_CONTAINER(timer, struct acceptor, pause)->socket, UV_READABLE);
}

static void acceptor_pump(weir_stage *stage)
{
    struct acceptor *self = (struct acceptor *)stage;

    for (int i = 0; i < ACCEPTS_PER_TASK && !stage->ended; i++) {
        weir_inet peer = {.size = sizeof peer.v6};
        int fd = accept4(self->socket.fd, &peer.any, &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC);

        if (fd >= 0) {
            self->accepted(weir_stage_down(stage), fd, &peer);
        } else if (errno == EAGAIN) {
            return;
        } else if (errno != ECONNABORTED) {
            weir_descriptor_want(&self->socket, 0);
            weir_timer_start(self->scope.loop, &self->pause, PAUSE_AFTER_FAILURE, resume);
            return;
        }
    }
}

static void acceptor_stop(weir_stage *stage)
{
    struct acceptor *self = (struct acceptor *)stage;
    weir_timer_stop(self->scope.loop, &self->pause);
    weir_descriptor_close(&self->socket);
}

/* Sets `address` to what it bound. Returns 0, or why it failed. */
static int add_acceptor(weir_stage *owner, weir_inet *address, weir_inet_accepted_fn *accepted)
{
    static const weir_operator acceptor_operator = {
        .name = "tcp_accept",
        .size = sizeof(struct acceptor),
        .pump = acceptor_pump,
        .stop = acceptor_stop,
    };
    int fd = weir_inet_socket(address, SOCK_STREAM);
    if (fd < 0)
        return errno;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(fd, &address->any, address->size) != 0 || listen(fd, SOMAXCONN) != 0) {
        int failure = errno;
        close(fd);
        return failure;
    }
    struct acceptor *self = weir_member_new(owner, &acceptor_operator);
    self->accepted = accepted;
    weir_descriptor_open(&self->socket, &self->scope.stage, fd);
    weir_descriptor_want(&self->socket, UV_READABLE);
    *address = weir_inet_of_socket(fd);
    return 0;
}

int weir_inet_accept(weir_stage *owner, const weir_addresses *addresses, uint16_t port,
                     weir_inet_accepted_fn *accepted, weir_inet *bound)
{
    bool is_bound = false;
    int failure = 0;

    for (size_t i = 0; i < addresses->count; i++) {
        weir_inet address;
        weir_inet_from_host(addresses->each[i].host, port, &address);
        failure = add_acceptor(owner, &address, accepted);
        if (failure && failure != EADDRNOTAVAIL && failure != EAFNOSUPPORT)
            return failure;
        if (!failure && !is_bound) {
            is_bound = true;
            *bound = address;
            port = ntohs(address.v4.sin_port);
        }
    }
    return is_bound ? 0 : failure;
}

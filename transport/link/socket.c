/* nng's sends and receives are partial. In each direction at most one is in flight, and no attempt
 * is made while a posted one is pending. Every spell of attempts ends with a posted receive, since
 * in nng 1.12 attempts never see the end of the stream. */
#include "link/socket.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef void transfer_fn(nng_stream *stream, nng_aio *aio);

static void submit(weir_socket *self, transfer_fn *transfer, nng_aio *aio, const uint8_t *bytes,
                   size_t size)
{
    nng_aio_set_iov(aio, 1, &(nng_iov){.iov_buf = (void *)bytes, .iov_len = size});
    transfer(self->stream, aio);
}

/* How many bytes a finished operation moved. Notes a failure. */
static size_t outcome(weir_socket *self, nng_aio *aio)
{
    size_t count = nng_aio_count(aio);

    if (count > 0 || self->failure || nng_aio_result(aio) == NNG_ECANCELED)
        return count;
    self->failure = nng_aio_result(aio);
    if (self->in.operation->pending) /* a send failed, and it is the reader that reports the end */
        nng_aio_cancel(self->in.operation->aio);
    return 0;
}

static size_t attempt(weir_socket *self, transfer_fn *transfer, const uint8_t *bytes, size_t size)
{
    submit(self, transfer, self->attempt, bytes, size);
    weir_attempt_end(self->attempt);
    return outcome(self, self->attempt);
}

/* ---- Reading ---- */

static void on_received(void *owner)
{
    weir_socket *self = owner;

    self->in.start = 0;
    self->in.end = outcome(self, self->in.operation->aio);
    self->wake(self->context);
}

static void end(weir_socket *self)
{
    bool by_peer = self->failure == NNG_ECONNSHUT || self->failure == NNG_ECLOSED;

    self->carrier.end = by_peer ? weir_error_new(WEIR_UNAVAILABLE, "the peer closed the connection")
                                : weir_nng_error(self->failure);
    nng_stream_close(self->stream); /* left open with nothing posted, it can spin nng's poller */
}

size_t weir_socket_read(weir_carrier *carrier, uint8_t *bytes, size_t room)
{
    weir_socket *self = carrier->socket;
    weir_posted *in = &self->in;
    size_t count = weir_least(in->end - in->start, room);

    if (count > 0) {
        memcpy(bytes, in->bytes + in->start, count);
        in->start += count;
        if (count == room || in->end < sizeof in->bytes)
            return count;
    }
    if (in->operation->pending || carrier->end)
        return count;

    /* Even after a failure: nng reports one ahead of the input that the kernel still holds. */
    count += attempt(self, nng_stream_recv, bytes + count, room - count);
    if (count == 0 && self->failure)
        end(self);
    return count;
}

bool weir_socket_await_input(weir_carrier *carrier)
{
    weir_socket *self = carrier->socket;
    weir_posted *in = &self->in;

    if (in->operation->pending)
        return true;
    if (in->start < in->end || self->failure)
        return false;
    submit(self, nng_stream_recv, weir_operation_post(in->operation, self->loop), in->bytes,
           sizeof in->bytes);
    return true;
}

bool weir_socket_skip_input(weir_socket *socket)
{
    uint8_t ignored[4096];

    while (!socket->carrier.end && !weir_socket_await_input(&socket->carrier))
        weir_socket_read(&socket->carrier, ignored, sizeof ignored);
    return !socket->carrier.end;
}

/* ---- Writing ---- */

size_t weir_socket_held(const weir_carrier *carrier)
{
    return carrier->socket->out.end - carrier->socket->out.start;
}

static void post_send(weir_socket *self)
{
    weir_posted *out = &self->out;

    submit(self, nng_stream_send, weir_operation_post(out->operation, self->loop),
           out->bytes + out->start, out->end - out->start);
}

static void on_sent(void *owner)
{
    weir_socket *self = owner;
    weir_posted *out = &self->out;

    out->start += outcome(self, out->operation->aio);
    if (out->start < out->end && !self->failure) {
        post_send(self);
        return;
    }
    self->dropped_output |= out->start < out->end;
    out->start = out->end;
    self->wake(self->context);
}

static size_t send_when_there_is_room(weir_socket *self, const uint8_t *bytes, size_t size)
{
    weir_posted *out = &self->out;

    if (!out->operation)
        out->operation = weir_operation_new(on_sent, self);
    out->start = 0;
    out->end = weir_least(size, sizeof out->bytes);
    memcpy(out->bytes, bytes, out->end);
    post_send(self);
    return out->end;
}

size_t weir_socket_write(weir_carrier *carrier, const uint8_t *bytes, size_t size, bool wait)
{
    weir_socket *self = carrier->socket;

    if (size == 0 || weir_socket_held(carrier) > 0)
        return 0;
    if (self->failure) {
        self->dropped_output = true;
        return size;
    }
    return wait ? send_when_there_is_room(self, bytes, size)
                : attempt(self, nng_stream_send, bytes, size);
}

/* ---- Life ---- */

void weir_socket_free(weir_carrier *carrier)
{
    weir_socket *self = carrier->socket;

    /* The stream closes first: in nng 1.11, its poller may still be using a finished attempt. */
    nng_stream_close(self->stream);
    weir_operation_free(self->in.operation);
    weir_operation_free(self->out.operation);
    nng_aio_free(self->attempt);
    nng_stream_free(self->stream);
    weir_error_unref(carrier->end);
    weir_free(self);
}

static const weir_carrier_kind socket_kind = {
    .read = weir_socket_read,
    .await_input = weir_socket_await_input,
    .write = weir_socket_write,
    .held = weir_socket_held,
    .free = weir_socket_free,
};

static void identify_process(weir_socket *self)
{
    uint64_t id;

    if (nng_stream_get_uint64(self->stream, NNG_OPT_IPC_PEER_UID, &id) == 0)
        self->peer.user = (int64_t)id;
    if (nng_stream_get_uint64(self->stream, NNG_OPT_IPC_PEER_PID, &id) == 0)
        self->peer.process = (int64_t)id;
    snprintf(self->address, sizeof self->address, "pid %" PRId64, self->peer.process);
}

static void identify_host(weir_socket *self, const nng_sockaddr *from)
{
    char host[INET6_ADDRSTRLEN];

    if (from->s_family == NNG_AF_INET)
        snprintf(self->address, sizeof self->address, "%s:%u",
                 inet_ntop(AF_INET, &from->s_in.sa_addr, host, sizeof host),
                 ntohs(from->s_in.sa_port));
    else if (from->s_family == NNG_AF_INET6)
        snprintf(self->address, sizeof self->address, "[%s]:%u",
                 inet_ntop(AF_INET6, from->s_in6.sa_addr, host, sizeof host),
                 ntohs(from->s_in6.sa_port));
}

weir_socket *weir_socket_new(nng_stream *stream)
{
    weir_socket *self = weir_alloc(sizeof *self);
    nng_sockaddr from;

    self->carrier = (weir_carrier){.kind = &socket_kind, .socket = self};
    self->peer = (weir_link_peer){.address = self->address, .user = -1, .process = -1};
    self->stream = stream;
    self->attempt = weir_attempt_new();
    self->in.operation = weir_operation_new(on_received, self);

    if (nng_stream_get_addr(stream, NNG_OPT_REMADDR, &from) != 0)
        snprintf(self->address, sizeof self->address, "a peer that has left");
    else if (from.s_family == NNG_AF_IPC)
        identify_process(self);
    else
        identify_host(self, &from);
    return self;
}

void weir_socket_watch(weir_socket *socket, weir_loop *loop, void (*wake)(void *context),
                       void *context)
{
    socket->loop = loop;
    socket->wake = wake;
    socket->context = context;
}

#include "link/shm.h"

#include "link/socket.h"

#include <string.h>
#include <unistd.h>

/* A large write is published in pieces, so that the reader copies one while we copy the next. */
enum {
    PIECE_BYTES = 64 * 1024
};

struct shm {
    weir_carrier carrier;
    weir_carrier *below;
    weir_shm_rings *rings;
    weir_ring_end in, out;

    bool serving;
    bool greeted;
    int descriptor; /* the server's, until the client has opened it */
    weir_shm_offer heard;
    size_t heard_size;
};

/* A socket with no room already holds a wake-up, and handshake messages always find it empty. */
static void tell(struct shm *self, const void *message, size_t size)
{
    weir_socket_write(self->below, message, size, false);
}

static void ring_bell(struct shm *self)
{
    /* A bell that is dropped as the peer leaves is none of the owner's output. */
    if (!self->carrier.socket->failure)
        tell(self, "!", 1);
}

/* ---- The handshake ---- */

/* Returns true once `heard` has `size` bytes. Otherwise it waits, or has set `end`. */
static bool hear(struct shm *self, size_t size)
{
    while (self->heard_size < size && !self->below->end) {
        size_t count = weir_socket_read(self->below, (uint8_t *)&self->heard + self->heard_size,
                                        size - self->heard_size);
        self->heard_size += count;
        if (count == 0 && weir_socket_await_input(self->below))
            return false;
    }
    if (memcmp(self->heard.greeting, WEIR_SHM_GREETING,
               weir_least(self->heard_size, sizeof WEIR_SHM_GREETING)) != 0)
        self->carrier.end =
            weir_error_new(WEIR_FAILED_PRECONDITION, "the peer does not speak shm://; try ipc://");
    else if (self->below->end)
        self->carrier.end = weir_error_ref(self->below->end);
    return !self->carrier.end;
}

static bool offer_rings(struct shm *self)
{
    if (!self->greeted) {
        if (!hear(self, sizeof WEIR_SHM_GREETING))
            return false;
        self->greeted = true;
        self->carrier.end = weir_shm_rings_create(&self->rings, &self->descriptor);
        if (self->carrier.end)
            return false;
        tell(self, &(weir_shm_offer){WEIR_SHM_GREETING, self->descriptor}, sizeof(weir_shm_offer));
    }
    if (!hear(self, sizeof WEIR_SHM_GREETING + 1))
        return false;
    close(self->descriptor);
    self->descriptor = -1;
    return true;
}

static bool accept_rings(struct shm *self)
{
    if (!self->greeted)
        tell(self, WEIR_SHM_GREETING, sizeof WEIR_SHM_GREETING);
    self->greeted = true;
    if (!hear(self, sizeof self->heard))
        return false;
    self->carrier.end = weir_shm_rings_open(&self->rings, self->carrier.socket->peer.process,
                                            self->heard.descriptor);
    if (self->carrier.end)
        return false;
    ring_bell(self);
    return true;
}

static bool shm_shake_hands(weir_carrier *carrier)
{
    struct shm *self = (struct shm *)carrier;

    if (self->serving ? offer_rings(self) : accept_rings(self)) {
        self->in.ring = self->serving ? &self->rings->to_server : &self->rings->to_client;
        self->out.ring = self->serving ? &self->rings->to_client : &self->rings->to_server;
        return true;
    }
    return carrier->end != NULL;
}

/* ---- Moving bytes ---- */

/* Follows each use of a ring. */
static void settle(struct shm *self, weir_ring_end *end)
{
    if (end->must_wake_peer)
        ring_bell(self);
    end->must_wake_peer = false;
    if (end->corrupt && !self->carrier.end)
        self->carrier.end = weir_error_new(WEIR_UNAVAILABLE, "the peer corrupted a shared ring");
}

static size_t shm_read(weir_carrier *carrier, uint8_t *bytes, size_t room)
{
    struct shm *self = (struct shm *)carrier;

    /* A receive stays posted on the socket, so this is rarely a system call. It comes first, so
     * that what the peer wrote before it left is still read. */
    bool peer_is_there = weir_socket_skip_input(carrier->socket);
    size_t count = weir_ring_read(&self->in, bytes, room);

    settle(self, &self->in);
    if (count == 0 && !peer_is_there && !carrier->end)
        carrier->end = weir_error_ref(self->below->end);
    return count;
}

static bool shm_await_input(weir_carrier *carrier)
{
    struct shm *self = (struct shm *)carrier;

    return weir_socket_skip_input(carrier->socket) && weir_ring_await(&self->in);
}

static size_t shm_write(weir_carrier *carrier, const uint8_t *bytes, size_t size, bool wait)
{
    struct shm *self = (struct shm *)carrier;
    bool peer_is_there = weir_socket_skip_input(carrier->socket);
    size_t taken = 0;

    for (size_t count = 1; count > 0 && taken < size && peer_is_there; taken += count) {
        count =
            weir_ring_write(&self->out, bytes + taken, weir_least(size - taken, PIECE_BYTES), wait);
        settle(self, &self->out);
    }
    if (peer_is_there && !self->out.corrupt)
        return taken;
    carrier->socket->dropped_output |= taken < size;
    return size;
}

static size_t shm_held(const weir_carrier *carrier)
{
    return 0;
}

static void shm_free(weir_carrier *carrier)
{
    struct shm *self = (struct shm *)carrier;

    if (self->descriptor >= 0)
        close(self->descriptor);
    weir_shm_rings_unmap(self->rings);
    weir_socket_free(self->below);
    weir_error_unref(carrier->end);
    weir_free(self);
}

static const weir_carrier_kind shm_kind = {
    .shake_hands = shm_shake_hands,
    .read = shm_read,
    .await_input = shm_await_input,
    .write = shm_write,
    .held = shm_held,
    .free = shm_free,
};

weir_carrier *weir_shm_carrier_new(weir_socket *socket, bool serving)
{
    struct shm *self = weir_alloc(sizeof *self);

    self->carrier = (weir_carrier){.kind = &shm_kind, .socket = socket};
    self->below = &socket->carrier;
    self->serving = serving;
    self->descriptor = -1;
    return &self->carrier;
}

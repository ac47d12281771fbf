/* What moves a link's bytes: a socket, or TLS or shared memory on top of one.
 *
 * A carrier never blocks, and never calls its owner. When there may be something new to read, or
 * room to write, the socket at the bottom says so (see weir_socket_watch). Buffering, pausing,
 * polling and closing are the link's business, and so are written once for every kind. */
#pragma once

#include "link/link.h"

typedef struct weir_carrier weir_carrier;
typedef struct weir_socket weir_socket;

typedef struct weir_carrier_kind {
    /* Goes as far as it can. Returns true when it is over, with no operation left pending; `end`
     * is set if it failed. Otherwise it has arranged a wake-up. NULL if there is no handshake. */
    bool (*shake_hands)(weir_carrier *carrier);

    /* Returns how many bytes it read. After the last one, it sets `end`. */
    size_t (*read)(weir_carrier *carrier, uint8_t *bytes, size_t room);

    /* After a read that found nothing, arranges a wake-up, or returns false if it is worth reading
     * again now. */
    bool (*await_input)(weir_carrier *carrier);

    /* Writes what it holds, and then returns how many of `bytes` it took. With `wait`, it arranges
     * a wake-up if anything is left. Once the peer has gone, it takes everything. */
    size_t (*write)(weir_carrier *carrier, const uint8_t *bytes, size_t size, bool wait);

    /* How many bytes it has taken and not yet written. */
    size_t (*held)(const weir_carrier *carrier);

    /* Frees the socket too. */
    void (*free)(weir_carrier *carrier);
} weir_carrier_kind;

struct weir_carrier {
    const weir_carrier_kind *kind;
    weir_socket *socket;
    weir_error *end; /* owned */
};

/* Consumes a carrier whose handshake is done. */
weir_link *weir_link_new(weir_carrier *carrier);

static inline size_t weir_least(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* A ring of bytes in shared memory, with one writer and one reader.
 *
 * The other process can write anything here at any moment. So each side keeps its own position to
 * itself and only publishes it, reads the other's once and checks it, and copies bytes out before
 * anyone looks at them. Nonsense can then garble the stream, but touch nothing outside the ring. */
#pragma once

#include <weir/base.h>

#include <stdalign.h>
#include <stdatomic.h>

enum {
    WEIR_RING_BYTES = 1 << 20
};

/* Starts zeroed. Each field has a pair of cache lines to itself, as they are fetched in pairs. */
typedef struct weir_ring {
    alignas(128) _Atomic uint64_t written; /* bytes ever written, and read */
    alignas(128) _Atomic uint64_t read;
    alignas(128) _Atomic uint32_t reader_waits;
    alignas(128) _Atomic uint32_t writer_waits;
    alignas(128) uint8_t bytes[WEIR_RING_BYTES];
} weir_ring;

/* One side's private view. Starts zeroed, but for `ring`. */
typedef struct weir_ring_end {
    weir_ring *ring;
    uint64_t position;
    uint64_t known_read; /* the writer's last look at `read` */
    bool waits;          /* we have set our flag */
    bool must_wake_peer; /* it was waiting for what we did; the caller clears this */
    bool corrupt;        /* the peer's position made no sense, and nothing more will move */
} weir_ring_end;

/* Each returns how many bytes it moved. With `wait`, a write asks to be woken when there is room.
 */
size_t weir_ring_write(weir_ring_end *writer, const uint8_t *bytes, size_t size, bool wait);
size_t weir_ring_read(weir_ring_end *reader, uint8_t *bytes, size_t room);

/* Asks to be woken when there are bytes. Returns false if there are some already. */
bool weir_ring_await(weir_ring_end *reader);

/* The carrier for shm://: two rings in shared memory, beside a Unix socket.
 *
 *     client  greeting           ->
 *                                <-  greeting, a descriptor's number     server
 *             one byte, once it has mapped that descriptor  ->
 *
 * nng cannot pass a descriptor, so the client opens the server's through /proc. After that, a byte
 * on the socket means "look at the rings", and the socket's end means that the peer has gone. */
#pragma once

#include "link/carrier.h"
#include "link/ring.h"

/* It has the shape of an RSocket frame, so a server on ipc:// refuses it at once. */
#define WEIR_SHM_GREETING "\0\0\x0dweir rings 1"

typedef struct weir_shm_offer {
    char greeting[sizeof WEIR_SHM_GREETING];
    int32_t descriptor;
} weir_shm_offer;

typedef struct weir_shm_rings {
    weir_ring to_server;
    weir_ring to_client;
} weir_shm_rings;

/* Consumes `socket`. */
weir_carrier *weir_shm_carrier_new(weir_socket *socket, bool serving);

/* Makes and maps a new pair of rings. The caller closes `descriptor`. */
weir_error *weir_shm_rings_create(weir_shm_rings **rings, int *descriptor);

/* Maps the rings that another process made, if they are safe to use. */
weir_error *weir_shm_rings_open(weir_shm_rings **rings, int64_t process, int descriptor);

void weir_shm_rings_unmap(weir_shm_rings *rings); /* accepts NULL */

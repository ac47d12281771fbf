/* A link is a reliable, ordered stream of bytes to one peer, driven by a loop.
 *
 *     ipc:///path        a Unix socket, private to its user
 *     tcp://host:port    plain TCP
 *     tls://host:port    TLS 1.3 over TCP
 *     ws://, wss://      a WebSocket, with or without TLS, for whole RSocket frames only
 *     shm:///path        shared-memory rings beside a Unix socket
 *
 * A listener or a dial hands over a link whose handshake is done. Its owner starts it, and in
 * the end frees it. From its start, a link belongs to that loop's thread. No function here runs
 * a callback before it returns, and a callback may call any of them, weir_link_free included.
 * Nothing here keeps weir_loop_run() going, and all of it must be freed before its loop is. */
#pragma once

#include "link/url.h"

#include <weir/error.h>
#include <weir/loop.h>
#include <weir/memory.h>

typedef struct weir_link weir_link;

typedef struct weir_link_handler {
    /* Offers all the input not yet consumed, in one piece, and returns how much of it the handler
     * consumed. The rest is offered again once more has arrived, so a frame is parsed in place.
     * The link holds whatever is left: the handler must refuse a frame that is too large. */
    size_t (*received)(void *context, const uint8_t *bytes, size_t size);

    /* Bytes that weir_link_send could not write at once have now all been written, or dropped
     * because the peer has gone. */
    void (*drained)(void *context);

    /* The link has ended, and no callback follows. `error` is borrowed. It is NULL when the link
     * ended after weir_link_finish with everything written. */
    void (*closed)(void *context, weir_error *error);
} weir_link_handler;

/* Who is at the other end. */
typedef struct weir_link_peer {
    const char *address;  /* "127.0.0.1:50412", "[::1]:50412", or "pid 4242" on ipc and shm */
    const char *identity; /* tls: the verified certificate's first URI or DNS name, failing which
                           * its common name; NULL if the peer showed none */
    int64_t user;         /* ipc and shm: the peer's user id; otherwise -1 */
    int64_t process;      /* ipc and shm: the peer's process id; otherwise -1 */
} weir_link_peer;

/* Starts reading. Call it on `loop`'s thread. That need not be the loop that made the link: until
 * it starts, a link may be passed to another thread. `handler` must outlive the link. */
void weir_link_start(weir_link *link, weir_loop *loop, const weir_link_handler *handler,
                     void *context);

/* Takes everything in `bytes` and leaves it empty, possibly with other storage. It writes what it
 * can at once, straight from `bytes`, so gather a turn's frames and send them together. What the
 * peer has no room for is kept without a copy, and `drained` follows. The caller bounds that, by
 * weir_link_unsent. After the link has ended, bytes are dropped. */
void weir_link_send(weir_link *link, weir_buffer *bytes);

/* How many bytes have been taken by weir_link_send and are not yet written. */
size_t weir_link_unsent(const weir_link *link);

/* Stops and restarts calls to `received`. A paused link reads at most 256 KiB ahead, and then the
 * peer's writes back up. On resuming, unconsumed input is offered again, even if no more has come.
 * `closed` waits until then too, so that no input is lost. */
void weir_link_pause(weir_link *link);
void weir_link_resume(weir_link *link);

/* Ends the link after a last frame: writes what is unsent, then lets the peer close first, since
 * a close can discard what the peer has not read. Input still comes, and cannot be paused: if it
 * shows that the peer is finishing too, free the link. `closed` follows when the peer has closed,
 * or has taken no bytes for a second. */
void weir_link_finish(weir_link *link);

/* Borrowed until the link is freed. */
const weir_link_peer *weir_link_get_peer(const weir_link *link);

/* Closes the link at once, dropping what is unsent. No callback follows. Every link needs this,
 * whether or not it started or has ended. NULL is ignored. */
void weir_link_free(weir_link *link);

/* ---- Listening ---- */

typedef struct weir_listener weir_listener;

/* Receives ownership of a link that has not started. To refuse it, free it. */
typedef void weir_accepted_fn(void *context, weir_link *link);

/* Binds `url` before it returns, and accepts on `loop`. A host name is resolved here, which may
 * block, and all its addresses are bound. Port 0 picks a free port. It fails, naming the cause, if
 * the address is in use, a path holds anything but a dead socket, a certificate is unusable, or
 * plain TCP would reach beyond loopback without `?plaintext`. */
weir_error *weir_listen(weir_loop *loop, const char *url, weir_accepted_fn *accepted, void *context,
                        weir_listener **listener);

/* The bound address, with the real port and without settings. Borrowed until the listener goes. */
const char *weir_listener_url(const weir_listener *listener);
uint16_t weir_listener_port(const weir_listener *listener);

/* Gives the address up, so that another process can bind it, and takes it again. Links already
 * accepted live on. Either does nothing if the listener is already in that state. */
void weir_listener_unbind(weir_listener *listener);
weir_error *weir_listener_bind(weir_listener *listener);

/* Unbinds, and drops the handshakes in progress. No callback follows. NULL is ignored. */
void weir_listener_free(weir_listener *listener);

/* ---- Dialling ---- */

typedef struct weir_dialer weir_dialer;

/* Receives ownership of either a link that has not started or an error; the other is NULL. */
typedef void weir_dialed_fn(void *context, weir_link *link, weir_error *error);

/* Connects once, trying each address of the host in turn, and gives each 5 seconds. Every failure,
 * a bad URL too, comes through `dialed`: WEIR_UNAVAILABLE if trying again may help, and
 * WEIR_UNAUTHENTICATED for a refused certificate. The dialer frees itself as that is called. */
weir_dialer *weir_dial(weir_loop *loop, const char *url, weir_dialed_fn *dialed, void *context);

/* Frees a dialer whose callback has not been called. It never will be. */
void weir_dialer_cancel(weir_dialer *dialer);

/* ---- Resolving ---- */

typedef struct weir_resolver weir_resolver;

/* Receives either at least one URL, borrowed for the call, or ownership of an error. */
typedef void weir_resolved_fn(void *context, const char *const *urls, size_t count,
                              weir_error *error);

/* Looks the host of `url` up, off the loop, and gives one URL for each of its addresses. Each keeps
 * the settings of `url`, and the name that a certificate must bear. A URL with a path or a numeric
 * host gives itself. The resolver frees itself as `resolved` is called. */
weir_resolver *weir_resolve(weir_loop *loop, const char *url, weir_resolved_fn *resolved,
                            void *context);

/* Frees a resolver whose callback has not been called. It never will be. */
void weir_resolver_cancel(weir_resolver *resolver);

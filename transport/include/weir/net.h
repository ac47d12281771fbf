/* Plain TCP and UDP, for protocols of your own. weir/codecs.h turns the bytes into frames.
 *
 * Addresses are tcp://host:port and udp://host:port. Port 0 picks a free one. Nothing here is
 * encrypted, so listening beyond loopback takes "?plaintext" after the port. */
#pragma once

#include <weir/flux.h>

WEIR_BEGIN

/* ---- TCP ----
 *
 * Input is weir_bytes, read only when requested, so a slow subscriber slows the peer. Output is
 * bytes or strings, requested about a megabyte ahead of the socket and written in batches. When it
 * completes, the peer reads the end of the stream; when it fails, the connection is reset. */

/* For each subscription, connects, sends `output`, and gives the input. It completes when the peer
 * has finished sending, and `output` has completed or been silent for 0.5 s. Each address of the
 * host gets 5 seconds; a connection that is refused or lost is WEIR_UNAVAILABLE. Any thread. */
weir_flux *weir_tcp_connect(const char *url, weir_flux *output);

/* Returns the output of one connection, which closes after it. It consumes `input`, which allows
 * one subscriber, on this loop. `peer` and the memory of `scope` last as long as the connection. */
typedef weir_flux *(*weir_tcp_handler)(void *context, weir_flux *input, const char *peer,
                                       weir_scope *scope);

typedef struct weir_tcp_server {
    const char *url;
    weir_tcp_handler handler;
    void *context;
    uint32_t most_connections; /* 0 for 10,000. One more is reset at once. */
} weir_tcp_server;

/* Binds before it returns, which may block to look up a name, and serves until `scope` ends.
 * `bound_url`, unless it is NULL, gets the address with its real port, which lasts as long. */
WEIR_MUST_USE weir_error *weir_tcp_serve(weir_scope *scope, const weir_tcp_server *server,
                                         const char **bound_url);

/* ---- UDP ---- */

typedef struct weir_datagram {
    weir_bytes bytes;
    const char *peer; /* "127.0.0.1:5353" or "[::1]:5353" */
} weir_datagram;

extern const weir_type weir_datagram_type;
const weir_datagram *weir_as_datagram(weir_value value); /* checked, and never NULL */

static inline weir_value weir_datagram_value(const weir_datagram *datagram)
{
    return weir_object(&weir_datagram_type, datagram);
}

/* A sender cannot be slowed, so datagrams that nobody has asked for are queued, and then dropped.
 */
typedef struct weir_udp_policy {
    enum weir_udp_drop {
        WEIR_UDP_DROP_NEWEST,
        WEIR_UDP_DROP_OLDEST
    } drop;
    uint32_t capacity; /* 0 for 1,024 */
} weir_udp_policy;

/* It lasts until its scope ends. It and its streams are for that scope's loop. */
typedef struct weir_udp weir_udp;

/* A socket at `url` that hears anyone, or one that speaks with `url` alone. Both may block to look
 * up a name, and use its first IPv4 address if it has one. */
WEIR_MUST_USE weir_error *weir_udp_bind(weir_scope *scope, const char *url, weir_udp_policy policy,
                                        weir_udp **udp);
WEIR_MUST_USE weir_error *weir_udp_connect(weir_scope *scope, const char *url,
                                           weir_udp_policy policy, weir_udp **udp);

const char *weir_udp_url(const weir_udp *udp); /* its own address */

/* The datagrams, for one subscriber at a time. It completes when the socket's scope ends. */
weir_flux *weir_udp_receive(weir_udp *udp);

/* Sends each weir_datagram, or on a connected socket bytes or a string, and gives their number. One
 * that is too large fails the stream. One that the network refuses is counted, and lost. */
weir_mono *weir_udp_send(weir_udp *udp, weir_flux *source);

typedef struct weir_udp_counts {
    uint64_t received; /* with those that the policy dropped */
    uint64_t dropped_by_policy;
    uint64_t dropped_by_kernel; /* as its buffer filled while the loop was busy */
    uint64_t sent;
    uint64_t undelivered; /* known to have found no route, or nobody at the port */
} weir_udp_counts;

weir_udp_counts weir_udp_measure(const weir_udp *udp);

WEIR_END

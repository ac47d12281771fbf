/* Binds http:// or https://, and accepts. libmicrohttpd only ever sees plain sockets: TLS is that
 * of tls://, with its checks and its messages, and a tunnel joins its link to a socket pair. */
#pragma once

#include "link/link.h"
#include "net/inet.h"

#include <weir/scope.h>

/* A connection that no loop has taken yet. It may be passed to another thread. */
typedef struct weir_http_arrival {
    struct weir_http_arrival *prev, *next; /* for the engine that takes it */
    int fd;                                /* or -1, with */
    weir_link *link;                       /* TLS that has shaken hands */
    weir_inet_text peer;
    char *identity; /* in the peer's certificate, or NULL */
    weir_url *url;  /* the listener's */
} weir_http_arrival;

/* Closes what it still has. */
void weir_http_arrival_free(weir_http_arrival *arrival);

typedef void weir_http_arrived_fn(void *context, weir_http_arrival *arrival); /* consumes it */

/* Gives a scope inside `owner`, which listens until it ends. `bound` lasts as long. */
weir_error *weir_http_listen(weir_scope *owner, const char *url, weir_http_arrived_fn *arrived,
                             void *context, weir_scope **listener, const char **bound);

/* Consumes `link`, and gives a socket that stands for it, or -1. The tunnel is in `owner`. It ends
 * once either side has closed and its last bytes have been passed on, or the peer has left bytes
 * unread for `stall`. */
int weir_http_tunnel_open(weir_scope *owner, weir_link *link, weir_time stall);

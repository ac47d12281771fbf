/* Addresses. A URL carries all of a link's settings, so whatever takes an address takes them too:
 *
 *     tcp://0.0.0.0:7000?plaintext
 *     tls://0.0.0.0:7000?cert=server.pem&key=server.key&ca=clients.pem
 *     tls://10.0.0.7:7000?ca=ca.pem&name=orders.internal */
#pragma once

#include <weir/error.h>

typedef enum weir_scheme {
    WEIR_SCHEME_IPC,
    WEIR_SCHEME_SHM,
    WEIR_SCHEME_TCP,
    WEIR_SCHEME_TLS,
    WEIR_SCHEME_HTTP,
    WEIR_SCHEME_HTTPS,
    WEIR_SCHEME_WS,
    WEIR_SCHEME_WSS,
} weir_scheme;

typedef struct weir_url {
    weir_scheme scheme;
    const char *host; /* without brackets; NULL for ipc and shm */
    uint16_t port;
    const char *path; /* ipc, shm: the socket. http, ws: "/" if none was given. tcp, tls: NULL */

    bool plaintext;          /* ?plaintext: may listen beyond loopback without TLS */
    bool admin;              /* ?admin: a service's http listener has only probes and metrics */
    const char *certificate; /* ?cert=FILE: our chain, in PEM. This and the rest may be NULL */
    const char *key;         /* ?key=FILE: its key, if not in the same file */
    const char *authority;   /* ?ca=FILE: whom to trust; makes a listener demand a certificate */
    const char *name;        /* ?name=NAME: what the server's certificate must bear, if not host;
                              * and another Host that an http or ws listener answers to */
    const char *origins;     /* ?origins=A,B: foreign origins that http and ws accept */
} weir_url;

/* Gives a URL for the caller to free, or an error that quotes `text` and names the mistake. */
weir_error *weir_url_parse(const char *text, weir_url **url);
void weir_url_free(weir_url *url);

/* Text that parses back to `url`, for the caller to weir_free. */
char *weir_url_format(const weir_url *url);

/* Whether the scheme runs over TLS. */
bool weir_url_is_secure(const weir_url *url);

/* TLS 1.3, by OpenSSL, on top of a socket. nng's own TLS misses a dropped peer, does not check the
 * peer's name unasked, and cannot say who the peer is. */
#pragma once

#include "link/carrier.h"

/* Certificates, and whom to trust, for one listener or one dial. */
typedef struct weir_tls weir_tls;

/* Reads the files that `url` names. An error names the file and what is wrong with it. */
weir_error *weir_tls_new(const weir_url *url, bool serving, weir_tls **tls);
void weir_tls_free(weir_tls *tls); /* accepts NULL; carriers may outlive it */

/* Consumes `socket`. */
weir_carrier *weir_tls_carrier_new(weir_socket *socket, weir_tls *tls);

/* ---- Between the two files ---- */

struct ssl_st;

/* A session that checks its peer as the URL said. The caller frees it. */
struct ssl_st *weir_tls_session_new(weir_tls *tls);

/* The name in the peer's certificate, or NULL. The caller frees it. */
char *weir_tls_peer_identity(const struct ssl_st *session);

/* Takes the first error off OpenSSL's queue, and clears the rest. */
const char *weir_tls_reason(void);

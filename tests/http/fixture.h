/* Runs the `site` program, and talks to it with curl or over a bare socket. */
#pragma once

#include "support/process.h"

typedef struct site {
    process *process;
    const char *url; /* the first that it listens on */
    bool is_plain;
} site;

/* `settings` are variables for the environment, such as "WEIR_CONFIG_BYTES=10". */
site start_service(const char *settings, const char *url);
site start_plain(const char *settings, const char *url);

/* Fails unless it exits with 0, so a leak or a race in it fails the case. */
void stop_site(site server);

/* The address with this scheme, such as "ws://", that it also listens on. */
const char *url_of(site server, const char *scheme);

/* Gives the body, a space and the status. */
char *curl(const char *format, ...) WEIR_PRINTF(1, 2);

/* A field of site.Tally. */
long tally(site server, const char *name);

/* Waits until a stream's source has stopped producing, and gives how much it has. */
long await_stall(site source);

int dial(const char *url);
void put(int socket, const char *request);
void put_bytes(int socket, const void *bytes, size_t size);

/* Each reads on, to the first `part` or to the connection's end, and gives what came. */
char *read_until(int socket, const char *part);
char *read_to_end(int socket);
void read_exactly(int socket, void *bytes, size_t size);
void skip_bytes(int socket, size_t size);

/* Sends a request on a new connection, and gives all that comes until the server closes. */
char *exchange(const char *url, const char *request);

#define HOST "Host: localhost\r\n"
#define CLOSE "Connection: close\r\n"
#define UPGRADE                                                                  \
    "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n" \
    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"

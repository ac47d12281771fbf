/* Socket addresses, from and to text. */
#pragma once

#include "link/address.h"

#include <netinet/in.h>

typedef struct weir_inet {
    socklen_t size;
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
} weir_inet;

typedef struct weir_inet_text {
    char text[80];
} weir_inet_text;

/* weir_url_parse(), for an address that must start with `scheme`: "tcp://" or "udp://". */
weir_error *weir_inet_parse_url(const char *text, const char *scheme, weir_url **url);

/* Both return false unless the host is numeric. The second takes "127.0.0.1:53" or "[::1]:53". */
bool weir_inet_from_host(const char *host, uint16_t port, weir_inet *address);
bool weir_inet_from_text(const char *text, weir_inet *address);

weir_inet_text weir_inet_format(const weir_inet *address);
weir_inet weir_inet_of_socket(int fd);

/* A non-blocking socket of the address's family, or -1. */
int weir_inet_socket(const weir_inet *address, int type);

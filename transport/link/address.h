/* From a host's name to its numeric addresses. nng would use only the first of them. */
#pragma once

#include "link/url.h"

enum {
    WEIR_MOST_ADDRESSES = 1024
};

typedef struct weir_address {
    char host[64]; /* numeric */
    bool loopback;
} weir_address;

/* Its owner gives `each` to weir_free(). */
typedef struct weir_addresses {
    weir_address *each;
    size_t count;
} weir_addresses;

bool weir_host_is_numeric(const char *host);

/* Gives at least one address, without repeats, in the order to try them. Any thread. It blocks
 * unless the host is numeric. */
weir_error *weir_addresses_find(const char *host, weir_addresses *addresses);

/* The same for a listener. It refuses to go beyond loopback without TLS or `?plaintext`. */
weir_error *weir_addresses_to_bind(const weir_url *url, weir_addresses *addresses);

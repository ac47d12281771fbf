#include "link/address.h"

#include <weir/memory.h>

#include <arpa/inet.h>
#include <netdb.h>
#include <string.h>

bool weir_host_is_numeric(const char *host)
{
    struct in_addr address;

    return strchr(host, ':') || inet_pton(AF_INET, host, &address) == 1;
}

static bool is_loopback(const char *host)
{
    return strncmp(host, "127.", 4) == 0 || strcmp(host, "::1") == 0 ||
           strncmp(host, "::ffff:127.", 11) == 0;
}

static void add(weir_addresses *addresses, const struct addrinfo *found)
{
    weir_address address = {0};

    if (getnameinfo(found->ai_addr, found->ai_addrlen, address.host, sizeof address.host, NULL, 0,
                    NI_NUMERICHOST) != 0)
        return;
    for (size_t i = 0; i < addresses->count; i++) {
        if (strcmp(addresses->each[i].host, address.host) == 0)
            return;
    }
    address.loopback = is_loopback(address.host);
    addresses->each = weir_realloc(addresses->each, (addresses->count + 1) * sizeof address);
    addresses->each[addresses->count++] = address;
}

weir_error *weir_addresses_find(const char *host, weir_addresses *addresses)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *first;

    *addresses = (weir_addresses){0};
    if (weir_host_is_numeric(host))
        hints.ai_flags = AI_NUMERICHOST;
    int status = getaddrinfo(host, NULL, &hints, &first);
    if (status == 0) {
        for (const struct addrinfo *found = first; found && addresses->count < WEIR_MOST_ADDRESSES;
             found = found->ai_next)
            add(addresses, found);
        freeaddrinfo(first);
    }
    if (addresses->count > 0)
        return NULL;
    return weir_error_new(WEIR_UNAVAILABLE, "cannot resolve %s: %s", host,
                          gai_strerror(status ? status : EAI_NONAME));
}

weir_error *weir_addresses_to_bind(const weir_url *url, weir_addresses *addresses)
{
    weir_error *error = weir_addresses_find(url->host, addresses);

    if (url->plaintext || url->admin || weir_url_is_secure(url))
        return error;
    for (size_t i = 0; i < addresses->count && !error; i++) {
        if (!addresses->each[i].loopback)
            error = weir_error_new(WEIR_FAILED_PRECONDITION,
                                   "%s is open to other machines; use TLS, or add ?plaintext to "
                                   "the address to go without",
                                   addresses->each[i].host);
    }
    if (error) {
        weir_free(addresses->each);
        *addresses = (weir_addresses){0};
    }
    return error;
}

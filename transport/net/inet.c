#include "net/inet.h"

#include <weir/memory.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define PARSED_AS "tcp://"

/* The parser knows no udp://, so its complaints are reworded. */
static weir_error *reword(weir_error *error, const char *scheme)
{
    char *message = weir_strdup(error->message);

    for (char *at = message; (at = strstr(at, PARSED_AS)); at++)
        memmove(at, scheme, sizeof PARSED_AS - 1);
    weir_error *reworded = weir_error_new(error->code, "%s", message);
    weir_error_unref(error);
    weir_free(message);
    return reworded;
}

weir_error *weir_inet_parse_url(const char *text, const char *scheme, weir_url **url)
{
    if (!text || strncmp(text, scheme, strlen(scheme)) != 0)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "bad address \"%s\": it must be %shost:port",
                              text ? text : "", scheme);
    char *as_tcp = weir_format(PARSED_AS "%s", text + strlen(scheme));
    weir_error *error = weir_url_parse(as_tcp, url);
    weir_free(as_tcp);
    return error ? reword(error, scheme) : NULL;
}

bool weir_inet_from_host(const char *host, uint16_t port, weir_inet *address)
{
    bool is_v6 = strchr(host, ':');

    address->size = is_v6 ? sizeof address->v6 : sizeof address->v4;
    return (is_v6 ? uv_ip6_addr(host, port, &address->v6)
                  : uv_ip4_addr(host, port, &address->v4)) == 0;
}

bool weir_inet_from_text(const char *text, weir_inet *address)
{
    const char *colon = strrchr(text, ':');
    int brackets = text[0] == '[';
    weir_inet_text host;
    char *end;

    if (!colon || colon - text <= 2 * brackets)
        return false;
    unsigned long port = strtoul(colon + 1, &end, 10);
    snprintf(host.text, sizeof host.text, "%.*s", (int)(colon - text) - 2 * brackets,
             text + brackets);
    return !*end && port > 0 && port <= UINT16_MAX &&
           weir_inet_from_host(host.text, (uint16_t)port, address);
}

weir_inet_text weir_inet_format(const weir_inet *address)
{
    char host[INET6_ADDRSTRLEN];
    weir_inet_text out;

    uv_ip_name(&address->any, host, sizeof host);
    snprintf(out.text, sizeof out.text, address->any.sa_family == AF_INET6 ? "[%s]:%u" : "%s:%u",
             host, ntohs(address->v4.sin_port));
    return out;
}

weir_inet weir_inet_of_socket(int fd)
{
    weir_inet address = {.size = sizeof address.v6};
    getsockname(fd, &address.any, &address.size);
    return address;
}

int weir_inet_socket(const weir_inet *address, int type)
{
    return socket(address->any.sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

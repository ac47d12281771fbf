#include "host/systemd.h"

#include <weir/memory.h>

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static long long number_in(const char *variable, long long fallback)
{
    const char *text = getenv(variable);
    return text ? strtoll(text, NULL, 10) : fallback;
}

void weir_systemd_open(weir_systemd *systemd)
{
    const char *socket = getenv("NOTIFY_SOCKET");
    *systemd = (weir_systemd){.socket = socket ? weir_strdup(socket) : NULL};
    if (number_in("WATCHDOG_PID", getpid()) == getpid())
        systemd->watchdog = number_in("WATCHDOG_USEC", 0) / 3 * 1000;

    unsetenv("NOTIFY_SOCKET");
    unsetenv("WATCHDOG_PID");
    unsetenv("WATCHDOG_USEC");
}

void weir_systemd_close(weir_systemd *systemd)
{
    weir_free(systemd->socket);
}

void weir_systemd_notify(const weir_systemd *systemd, const char *state)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = systemd->socket ? strlen(systemd->socket) : 0;
    if (length == 0 || length > sizeof address.sun_path)
        return;

    memcpy(address.sun_path, systemd->socket, length);
    if (address.sun_path[0] == '@')
        address.sun_path[0] = '\0';
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    sendto(sender, state, strlen(state), MSG_DONTWAIT | MSG_NOSIGNAL, (struct sockaddr *)&address,
           (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length));
    close(sender);
}

/* No real address is listened on here, not even briefly: a client that is waiting
 * for the deployment would take that for its start. */
#include "manifest/check.h"

#include "link/link.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

weir_socket_state weir_inspect_socket(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return WEIR_SOCKET_ABSENT;
    if (!S_ISSOCK(status.st_mode))
        return WEIR_SOCKET_OTHER_FILE;

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool is_dead =
        connect(probe, (struct sockaddr *)&address, sizeof address) != 0 && errno == ECONNREFUSED;
    close(probe);
    return is_dead ? WEIR_SOCKET_DEAD : WEIR_SOCKET_LISTENING;
}

static const char *path_fault(const char *path)
{
    weir_socket_state state = weir_inspect_socket(path);
    if (state == WEIR_SOCKET_LISTENING)
        return strerror(EADDRINUSE);
    if (state == WEIR_SOCKET_OTHER_FILE)
        return "something that is not a socket is there";

    char *directory = weir_format("%.*s.", (int)(basename(path) - path), path);
    int fault = access(directory, W_OK) == 0 ? 0 : errno;
    weir_free(directory);
    if (fault == ENOENT)
        return "its directory does not exist";
    return fault ? strerror(fault) : NULL;
}

static int bind_error(const struct addrinfo *address)
{
    int probe = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    int error = bind(probe, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    close(probe);
    return error;
}

/* Any other fault is either found by a trial on port 0, or no fault: a program that
 * is not a Weir service may have privileges, or stand for another machine. */
static const char *port_fault(const weir_url *url, bool is_weir_service)
{
    char port[8];
    (void)snprintf(port, sizeof port, "%u", url->port);
    struct addrinfo *addresses = NULL;
    if (getaddrinfo(url->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses))
        return NULL;

    const char *fault = NULL;
    for (const struct addrinfo *address = addresses; address; address = address->ai_next) {
        int error = bind_error(address);
        if (error == EADDRINUSE || (error == EACCES && is_weir_service))
            fault = strerror(error);
    }
    freeaddrinfo(addresses);
    return fault;
}

static void refuse_link(void *context, weir_link *link)
{
    weir_link_free(link);
}

/* The link layer judges the host, the certificates and the need for `plaintext`. */
static weir_error *try_on_port_zero(weir_loop *loop, const weir_url *url)
{
    weir_url trial = *url;
    trial.scheme = url->certificate ? WEIR_SCHEME_TLS : WEIR_SCHEME_TCP;
    trial.port = 0;
    trial.path = trial.origins = NULL;

    char *text = weir_url_format(&trial);
    weir_listener *listener = NULL;
    weir_error *error = weir_listen(loop, text, refuse_link, NULL, &listener);
    weir_listener_free(listener);
    weir_free(text);
    return error;
}

static weir_error *check_address(const weir_manifest *manifest, weir_loop *loop,
                                 const weir_manifest_address *address, bool is_weir_service)
{
    const weir_url *url = address->url;
    const char *fault = url->host ? port_fault(url, is_weir_service) : path_fault(url->path);
    weir_error *error = NULL;
    if (is_weir_service && weir_url_is_secure(url) && !url->certificate)
        fault = "it needs a certificate; add `tls: {cert: FILE, key: FILE}`";
    if (!fault && is_weir_service && url->host && !url->plaintext)
        error = try_on_port_zero(loop, url);
    if (!fault && !error)
        return NULL;

    const char *after_url = error ? strstr(error->message, ":0: ") : NULL; /* the trial's own */
    if (error)
        fault = after_url ? after_url + strlen(":0: ") : error->message;
    weir_error *located = weir_manifest_mistake(manifest, address->line, "cannot listen on %s: %s",
                                                address->text, fault);
    weir_error_unref(error);
    return located;
}

static weir_error *check_program(const weir_manifest *manifest,
                                 const weir_manifest_service *service,
                                 const weir_manifest_command *command)
{
    char *path = NULL;
    weir_error *error =
        command->words.count ? weir_manifest_find_program(manifest, service, command, &path) : NULL;
    weir_free(path);
    return error;
}

weir_error *weir_manifest_check_programs(const weir_manifest *manifest,
                                         const weir_manifest_service *service)
{
    struct stat status;
    if (stat(service->directory, &status) != 0 || !S_ISDIR(status.st_mode))
        return weir_manifest_mistake(manifest, service->directory_line, "there is no directory %s",
                                     service->directory);

    weir_error *error = check_program(manifest, service, &service->run);
    return error ? error : check_program(manifest, service, &service->ready_command);
}

static weir_error *check_service(const weir_manifest *manifest, weir_loop *loop,
                                 const weir_manifest_service *service)
{
    weir_error *error = weir_manifest_check_programs(manifest, service);
    if (!error && service->ready_address.url)
        error = check_address(manifest, loop, &service->ready_address, false);
    for (size_t i = 0; i < service->listen_count && !error; i++)
        error =
            check_address(manifest, loop, &service->listen[i], weir_manifest_is_native(service));
    return error;
}

weir_error *weir_manifest_check(const weir_manifest *manifest, weir_loop *loop)
{
    weir_error *error = NULL;
    for (size_t i = 0; i < manifest->service_count && !error; i++)
        error = check_service(manifest, loop, &manifest->services[i]);
    return error;
}

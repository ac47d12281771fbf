#include "http/fixture.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* ---- The program ---- */

const char *url_of(site server, const char *scheme)
{
    const char *line = text("listening on %s", scheme);

    await_output(server.process, line);
    const char *url = strstr(output_of(server.process), line) + strlen("listening on ");
    return text("%.*s", (int)strcspn(url, " \n"), url);
}

static site start_site(const char *settings, const char *option, const char *url)
{
    site server = {start("%s '" TESTS_DIR "/site' %s %s", settings, option, url)};

    server.url = url_of(server, "");
    return server;
}

site start_service(const char *settings, const char *url)
{
    return start_site(settings, "--listen", url);
}

site start_plain(const char *settings, const char *url)
{
    site server = start_site(settings, "--plain", url);

    server.is_plain = true;
    return server;
}

void stop_site(site server)
{
    if (server.is_plain)
        exchange(server.url, "POST /quit HTTP/1.1\r\n" HOST "\r\n");
    int status = server.is_plain ? await_exit(server.process) : stop(server.process, SIGTERM);
    ck_assert_msg(status == 0, "it exited with %d: %.3000s", status, output_of(server.process));
}

char *curl(const char *format, ...)
{
    weir_buffer arguments = {0};
    va_list list;
    va_start(list, format);
    weir_buffer_vprintf(&arguments, format, list);
    va_end(list);

    char *output =
        run(0, "curl -qsS --noproxy '*' -w ' %%{http_code}' %s", weir_buffer_text(&arguments));
    weir_buffer_free(&arguments);
    return output;
}

long tally(site server, const char *name)
{
    const char *key = text("\"%s\":", name);
    const char *response = exchange(server.url, "GET /tally HTTP/1.1\r\n" HOST CLOSE "\r\n");
    const char *found = strstr(response, key);

    assert_contains(response, " 200 ");
    return found ? strtol(found + strlen(key), NULL, 10) : 0;
}

long await_stall(site source)
{
    long produced = 0;

    for (int steady = 0, rounds = 0; steady < 4; rounds++) {
        long before = produced;
        ck_assert_msg(rounds < 1500, "the source never stopped");
        usleep(40 * 1000);
        produced = tally(source, "produced");
        steady = produced > 0 && produced == before ? steady + 1 : 0;
    }
    return produced;
}

/* ---- Sockets ---- */

int dial(const char *url)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)strtol(strrchr(url, ':') + 1, NULL, 10)),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    ck_assert_int_ge(fd, 0);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){60}, sizeof(struct timeval));
    setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){64 * 1024}, sizeof(int));
    ck_assert_int_eq(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    return fd;
}

void put_bytes(int socket, const void *bytes, size_t size)
{
    ck_assert_int_eq(send(socket, bytes, size, MSG_NOSIGNAL), (ssize_t)size);
}

void put(int socket, const char *request)
{
    put_bytes(socket, request, strlen(request));
}

void read_exactly(int socket, void *bytes, size_t size)
{
    if (size > 0)
        ck_assert_int_eq(recv(socket, bytes, size, MSG_WAITALL), (ssize_t)size);
}

void skip_bytes(int socket, size_t size)
{
    static char bytes[1 << 16];

    for (size_t done = 0; done < size; done += sizeof bytes)
        read_exactly(socket, bytes, size - done < sizeof bytes ? size - done : sizeof bytes);
}

static char *keep_text(weir_buffer *buffer)
{
    char *kept = text("%s", weir_buffer_text(buffer));
    weir_buffer_free(buffer);
    return kept;
}

char *read_until(int socket, const char *part)
{
    weir_buffer got = {0};

    for (; !strstr(weir_buffer_text(&got), part); got.size++)
        ck_assert_msg(recv(socket, weir_buffer_reserve(&got, 1), 1, 0) == 1,
                      "'%s' did not come after '%.2000s'", part, weir_buffer_text(&got));
    return keep_text(&got);
}

char *read_to_end(int socket)
{
    weir_buffer got = {0};
    ssize_t count;

    while ((count = recv(socket, weir_buffer_reserve(&got, 4096), 4096, 0)) > 0)
        got.size += (size_t)count;
    ck_assert_msg(count == 0, "no orderly close after '%.2000s'", weir_buffer_text(&got));
    close(socket);
    return keep_text(&got);
}

char *exchange(const char *url, const char *request)
{
    int socket = dial(url);

    put(socket, request);
    return read_to_end(socket);
}

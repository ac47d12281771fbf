/* WEIR_TEST_MEBIBYTES=2048 moves bodies at full size. */
#include "http/fixture.h"
#include "transport/certificates.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define ANY_PORT "http://127.0.0.1:0"
#define DOWNLOAD "POST /site.Site/Download HTTP/1.1\r\n" HOST "Content-Length: 14\r\n"

static const char *const readers[] = {
    DOWNLOAD "\r\n{\"bytes\":1000}",
    DOWNLOAD "Accept: text/event-stream\r\n\r\n{\"bytes\":1000}",
    "GET /texts?bytes=1000 HTTP/1.1\r\n" HOST "\r\n",
    "GET /socket/items?bytes=1000 HTTP/1.1\r\n" HOST UPGRADE "\r\n",
};

static site start_relay(site upstream)
{
    return start_service(text("WEIR_CONFIG_UPSTREAM=%s", url_of(upstream, "tcp://")),
                         ANY_PORT " --listen tcp://127.0.0.1:0");
}

TEST(a_reader_that_stalls_stops_a_producer_two_services_away_and_one_that_leaves_cancels_it)
{
    site source = start_service("", ANY_PORT " --listen tcp://127.0.0.1:0");
    site middle = start_relay(source), front = start_relay(middle);

    for (size_t i = 0; i < WEIR_COUNT(readers); i++) {
        long before = tally(source, "produced");
        int socket = dial(front.url);

        put(socket, readers[i]);
        read_until(socket, "xxx");
        long stalled = await_stall(source);
        ck_assert_int_lt(stalled - before, 8000);
        ck_assert_int_eq(tally(source, "open"), 1);

        skip_bytes(socket, (size_t)(stalled - before + 200) * 1100);
        ck_assert_int_gt(tally(source, "produced"), stalled);
        close(socket);
        wait_until(tally(source, "open") == 0);
    }
    stop_site(front);
    stop_site(middle);
    stop_site(source);
}

TEST(an_https_reader_that_stalls_stops_its_producer_and_cannot_hold_up_a_stop)
{
    ck_assert_int_eq(chdir(scratch(".")), 0);
    make_certificate((struct certificate){.file = "server", .names = "IP:127.0.0.1"});
    site server = start_service("WEIR_GRACE_MS=1", ANY_PORT
                                " --listen 'https://127.0.0.1:0?cert=server.pem&key=server.key'");
    process *reader =
        start("curl -qs --noproxy '*' --cacert server.pem --limit-rate 1M -o /dev/null "
              "'%s/texts?bytes=1000'",
              url_of(server, "https://"));

    wait_until(tally(server, "produced") > 0);
    kill(reader->pid, SIGSTOP);
    await_stall(server);
    ck_assert_int_eq(tally(server, "open"), 1);
    stop_site(server);
    stop(reader, SIGKILL);
}

/* Sends until the server has taken nothing for a while, and gives how much that was. */
static size_t fill(int socket, const char *bytes, size_t size)
{
    size_t total = 0;

    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){64 * 1024}, sizeof(int));
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){0, 200000},
               sizeof(struct timeval));
    while (total < 100 << 20 && send(socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size)
        total += size;
    return total;
}

TEST(a_handler_that_does_not_read_stops_its_client)
{
    static char frame[8 + 0x1000] = "\x82\xfe\x10";
    site server = start_plain("", ANY_PORT);
    int upload = dial(server.url), messages = dial(server.url);

    put(upload, "PUT /measure?after=600000 HTTP/1.1\r\n" HOST "Content-Length: 999999999\r\n\r\n");
    ck_assert_uint_lt(fill(upload, frame, sizeof frame), 16 << 20);
    put(messages, "GET /socket/echo?after=600000 HTTP/1.1\r\n" HOST UPGRADE "\r\n");
    read_until(messages, "\r\n\r\n");
    ck_assert_uint_lt(fill(messages, frame, sizeof frame), 16 << 20);
    stop_site(server);
}

TEST(large_bodies_pass_through_little_memory)
{
    const char *setting = getenv("WEIR_TEST_MEBIBYTES");
    long mebibytes = setting ? strtol(setting, NULL, 10) : 32, bytes = mebibytes << 20;
    site server = start_service("", ANY_PORT);

    run(0, "truncate -s %ld zeros", bytes);
    ck_assert_str_eq(curl("-T zeros %s/measure?after=50", server.url), text("%ld 200", bytes));
    ck_assert_str_eq(curl("%s/zeros?mebibytes=%ld | wc -c", server.url, mebibytes),
                     text("%ld\n", bytes + 4));
    ck_assert_str_eq(curl("-T - %s/stream < zeros | wc -c", server.url), text("%ld\n", bytes + 4));
#ifndef WEIR_SANITIZED
    const char *peak = strstr(read_file(text("/proc/%d/status", server.process->pid)), "VmHWM:");
    long kibibytes = strtol(peak + strlen("VmHWM:"), NULL, 10);
    printf("%ld MiB each way took %ld KiB\n", mebibytes, kibibytes);
    ck_assert_int_lt(kibibytes, 16 << 10);
#endif
    stop_site(server);
}

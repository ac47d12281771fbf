/* Against a real memcached. */
#include "deploy/deployment.h"
#include "memcached.h"

#include <stdlib.h>

static int port;
static char *url;
static struct memcached *client;

static bool answers(void)
{
    weir_error *error = weir_mono_block(memcached_get(client, "anything"), WEIR_FOREVER, NULL);
    weir_error_unref(error);
    return !error;
}

static process *start_memcached(void)
{
    process *server = start("memcached --listen 127.0.0.1 --port %d --threads 1 --user %s", port,
                            getuid() == 0 ? "root" : "ignored");
    wait_until(answers());
    return server;
}

static process *set_up(weir_time timeout)
{
    port = reserve_port();
    url = text("tcp://127.0.0.1:%d", port);
    client = memcached_open(url, timeout);
    return start_memcached();
}

static void expect(weir_mono *request, const char *signals)
{
    weir_probe *probe =
        weir_probe_subscribe_in(weir_loop_scope(loop), weir_mono_as_flux(request), 2);
    ck_assert(weir_probe_await(probe, SIZE_MAX));
    assert_signals(probe, signals);
    weir_probe_free(probe);
}

static long statistic(const char *name)
{
    weir_flux *reply = weir_tcp_connect(url, weir_flux_just(weir_string("stats\r\n")));
    weir_iterator *lines =
        weir_flux_iterate(weir_flux_to_strings(weir_flux_split_lines(reply, 0)), 0);
    const char *prefix = text("STAT %s ", name);
    long number = -1;

    for (weir_value line; weir_iterator_next(lines, &line);)
        if (strncmp(weir_as_string(line), prefix, strlen(prefix)) == 0)
            number = strtol(weir_as_string(line) + strlen(prefix), NULL, 10);
    assert_ok(weir_iterator_close(lines));
    return number;
}

TEST(many_threads_share_one_connection_and_each_gets_its_own_replies)
{
    set_up(WEIR_SECONDS(30));
    long before = statistic("total_connections");

    ck_assert_str_eq(run(0, EXAMPLES_DIR "/cache-client/cache-client %s 16", url),
                     "16 threads stored and fetched 1600 values\n");
    ck_assert_int_eq(statistic("total_connections") - before, 2); /* its own, and this one */
    ck_assert_int_eq(statistic("get_hits"), 1600);
    memcached_close(client);
}

TEST(a_miss_is_empty_and_a_refusal_fails_its_own_request)
{
    static const char huge[2 << 20];
    set_up(WEIR_SECONDS(30));

    expect(memcached_set(client, "key", "a\0b", 3), "complete");
    expect(memcached_set(client, "huge", huge, sizeof huge), "error(resource_exhausted)");
    expect(memcached_get(client, ""), "error(invalid_argument)");
    expect(memcached_get(client, "other"), "complete");
    expect(memcached_get(client, "key"), "b\"a\\x00b\" complete");
    memcached_close(client);
}

TEST(a_late_reply_goes_to_nobody_and_a_lost_connection_is_made_again)
{
    process *server = set_up(WEIR_SECONDS(1));
    expect(memcached_set(client, "a", "1", 1), "complete");
    expect(memcached_set(client, "b", "2", 1), "complete");

    kill(server->pid, SIGSTOP);
    wait_until(strstr(read_file(text("/proc/%d/stat", server->pid)), ") T "));
    expect(memcached_get(client, "a"), "error(deadline_exceeded)");
    kill(server->pid, SIGCONT);
    expect(memcached_get(client, "b"), "b\"2\" complete");

    stop(server, SIGKILL);
    expect(memcached_get(client, "a"), "error(unavailable)");
    start_memcached();
    memcached_close(client);
}

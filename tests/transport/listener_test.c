/* Binding, accepting, dialling and resolving. */
#include "link/address.h"
#include "link/courtesy.h"
#include "link_end.h"

#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static struct end client, server;

static void assert_connects(const char *url)
{
    connect_to(url, &client, &server);
    free_end(&client);
    free_end(&server);
}

static size_t count_files(const char *pattern)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;

    globfree(&found);
    return count;
}

TEST(a_socket_is_private_whatever_the_umask_and_goes_with_its_listener)
{
    struct stat status;

    enter_scratch();
    umask(0);
    listen_on("ipc://socket");
    ck_assert_int_eq(stat("socket", &status), 0);
    ck_assert_int_eq(status.st_mode & 0777, 0600);

    clean_up(NULL, NULL);
    ck_assert_uint_eq(count_files("*") + count_files(".w*"), 0);
}

TEST(a_users_file_is_never_replaced)
{
    struct stat status;

    enter_scratch();
    FILE *file = fopen("notes", "w");
    ck_assert(file && fputs("mine", file) >= 0 && fclose(file) == 0);
    ck_assert_int_eq(symlink("nowhere", "link"), 0);

    assert_cannot_listen("ipc://notes", WEIR_ALREADY_EXISTS, "not a socket");
    assert_cannot_listen("ipc://link", WEIR_ALREADY_EXISTS, "not a socket");
    ck_assert(stat("notes", &status) == 0 && status.st_size == 4);
    ck_assert_uint_eq(count_files(".w*"), 0);
}

TEST_EACH(a_live_listeners_address_is_not_stolen, 2)
{
    enter_scratch();
    const char *url = listen_as(round);
    assert_cannot_listen(url, WEIR_ALREADY_EXISTS, "Address in use");
    assert_connects(url);
    clean_up(NULL, NULL);
}

TEST(a_dead_listeners_socket_is_replaced)
{
    struct sockaddr_un address = {AF_UNIX, "socket"};
    int dead = socket(AF_UNIX, SOCK_STREAM, 0);

    enter_scratch();
    ck_assert_int_eq(bind(dead, (struct sockaddr *)&address, sizeof address), 0);
    close(dead);
    assert_connects(listen_as(IPC));
    clean_up(NULL, NULL);
}

TEST(closing_an_old_listener_leaves_a_newer_ones_socket)
{
    enter_scratch();
    listen_on("ipc://socket");
    weir_listener *old = listener;
    unlink("socket");
    listen_on("ipc://socket");

    weir_listener_free(old);
    assert_connects("ipc://socket");
    clean_up(NULL, NULL);
}

TEST(the_longest_path_works_with_the_shortest_name)
{
    char url[128];

    enter_scratch();
    snprintf(url, sizeof url, "ipc://%0105d", 0);
    ck_assert_int_eq(mkdir(url + 6, 0700), 0);
    snprintf(url, sizeof url, "ipc://%0105d/s", 0);
    listen_on(url);
    assert_connects(url);
    clean_up(NULL, NULL);
}

TEST(failures_name_the_address_and_the_cause)
{
    enter_scratch();
    assert_cannot_listen("ipc://absent/socket", WEIR_FAILED_PRECONDITION,
                         "cannot listen on ipc://absent/socket: absent/: No such file");
    assert_cannot_listen("http://127.0.0.1:0", WEIR_INVALID_ARGUMENT, "a link is ipc://");
    assert_cannot_listen("nonsense", WEIR_INVALID_ARGUMENT, "bad address");
    assert_cannot_dial("nonsense", WEIR_INVALID_ARGUMENT, "bad address");
    assert_cannot_dial("ipc://absent", WEIR_UNAVAILABLE,
                       "cannot connect to ipc://absent: Connection refused");
}

static const struct {
    const char *url;
    bool allowed;
} exposures[] = {
    {"tcp://127.0.0.9:0", true}, {"tcp://localhost:0", true},         {"tcp://[::1]:0", true},
    {"tcp://0.0.0.0:0", false},  {"tcp://0.0.0.0:0?plaintext", true}, {"tls://0.0.0.0:0", true},
    {"tcp://[::]:0", false},     {"http://0.0.0.0:0", false},         {"tcp://0:0", false},
};

TEST_EACH(going_beyond_loopback_needs_tls_or_saying_so, WEIR_COUNT(exposures))
{
    weir_addresses addresses;
    weir_url *url;

    assert_ok(weir_url_parse(exposures[round].url, &url));
    weir_error *error = weir_addresses_to_bind(url, &addresses);
    ck_assert_int_eq(!error, exposures[round].allowed);
    if (error && url->scheme == WEIR_SCHEME_TCP)
        assert_cannot_listen(exposures[round].url, WEIR_FAILED_PRECONDITION, "?plaintext");
    weir_error_unref(error);
    weir_free(addresses.each);
    weir_url_free(url);
}

TEST_EACH(an_address_can_be_handed_over_and_taken_back, 2)
{
    struct end old_client = {0}, old_server = {0};

    enter_scratch();
    const char *url = listen_as(round);
    connect_to(url, &old_client, &old_server);
    weir_listener *old = listener;
    weir_listener_unbind(old);
    assert_cannot_dial(url, WEIR_UNAVAILABLE, "Connection refused");

    listen_on(url);
    assert_connects(url);
    weir_error *error = weir_listener_bind(old);
    ck_assert(error && error->code == WEIR_ALREADY_EXISTS);
    weir_error_unref(error);

    clean_up(NULL, NULL);
    listener = old;
    assert_ok(weir_listener_bind(old));
    assert_connects(url);
    send_text(&old_client, "still here");
    RUN_UNTIL(old_server.input.size == 10);
    clean_up(&old_client, &old_server);
}

static void free_listener(void *context, weir_link *link)
{
    weir_link_free(link);
    weir_listener_free(listener);
    listener = NULL;
}

TEST(a_listener_can_be_freed_from_its_callback)
{
    enter_scratch();
    assert_ok(weir_listen(loop, "ipc://socket", free_listener, NULL, &listener));
    int plain[] = {connect_plainly("socket"), connect_plainly("socket"), connect_plainly("socket")};

    RUN_UNTIL(!listener);
    for (size_t i = 0; i < WEIR_COUNT(plain); i++)
        ck_assert_int_le(read(plain[i], &(char){0}, 1), 0);
}

static void count_link(void *count, weir_link *link, weir_error *error)
{
    assert_ok(error);
    weir_link_free(link);
    ++*(size_t *)count;
}

TEST(more_dials_at_once_than_the_backlog_holds_all_connect)
{
    enum {
        DIALS = 200
    };
    size_t connected = 0;

    enter_scratch();
    const char *url = listen_as(IPC);
    for (int i = 0; i < DIALS; i++)
        weir_dial(loop, url, count_link, &connected);
    RUN_UNTIL(connected == DIALS && accepted_count == DIALS);
    clean_up(NULL, NULL);
}

TEST(out_of_descriptors_a_listener_rests_and_then_recovers)
{
    struct sockaddr_un address = {AF_UNIX, "socket"};
    struct rlimit limit;

    enter_scratch();
    listen_on("ipc://socket");
    int plain = socket(AF_UNIX, SOCK_STREAM, 0);
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)plain + 1, limit.rlim_max});
    ck_assert_int_eq(connect(plain, (struct sockaddr *)&address, sizeof address), 0);

    RUN_UNTIL(weir_clock_pending_timers(loop) == 1);
    ck_assert_uint_eq(accepted_count, 0);
    setrlimit(RLIMIT_NOFILE, &limit);
    RUN_UNTIL(accepted_count == 1);
    clean_up(NULL, NULL);
}

TEST(a_handshake_that_never_comes_is_dropped_after_five_seconds)
{
    char byte;

    keeps_virtual_clock = true;
    enter_scratch();
    listen_on("shm://socket");
    int plain = connect_plainly("socket");
    RUN_UNTIL(weir_clock_pending_timers(loop) == 1);

    weir_clock_advance(loop, WEIR_MS(4999));
    ck_assert_int_eq(recv(plain, &byte, 1, MSG_DONTWAIT), -1);
    weir_clock_advance(loop, WEIR_MS(1));
    ck_assert_int_eq(recv(plain, &byte, 1, 0), 0);
    clean_up(NULL, NULL);
}

static size_t count_batch_threads(void)
{
    glob_t threads;
    size_t count = 0;

    ck_assert_int_eq(glob("/proc/self/task/*", 0, NULL, &threads), 0);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        pid_t thread = (pid_t)strtol(strrchr(threads.gl_pathv[i], '/') + 1, NULL, 10);
        count += sched_getscheduler(thread) == SCHED_BATCH;
    }
    globfree(&threads);
    return count;
}

TEST(nngs_poller_waits_for_a_yield_only_while_someone_asks)
{
    if (sched_getscheduler(0) != SCHED_OTHER)
        return; /* the policy that the tests were started with is left alone */
    enter_scratch();
    listen_as(IPC);
    weir_courtesy_begin();
    weir_courtesy_begin();
    weir_courtesy_end();
    ck_assert_uint_eq(count_batch_threads(), 1);
    weir_courtesy_end();
    ck_assert_uint_eq(count_batch_threads(), 0);
    clean_up(NULL, NULL);
}

/* ---- Names ---- */

static void join_urls(void *text, const char *const *urls, size_t count, weir_error *error)
{
    assert_ok(error);
    for (size_t i = 0; i < count; i++)
        weir_buffer_printf(text, "<%s>", urls[i]);
}

static const char *const resolutions[][2] = {
    {"tcp://localhost:7000", "<tcp://127.0.0.1:7000>"},
    {"tls://localhost:7000?ca=a.pem", "<tls://127.0.0.1:7000?ca=a.pem&name=localhost>"},
    {"tls://localhost:7000?name=orders", "<tls://127.0.0.1:7000?name=orders>"},
    {"tls://127.0.0.1:7000", "<tls://127.0.0.1:7000>"},
    {"ipc:///run/orders", "<ipc:///run/orders>"},
};

TEST_EACH(a_name_resolves_to_urls_that_keep_its_settings, WEIR_COUNT(resolutions))
{
    weir_buffer text = {0};

    weir_resolve(loop, resolutions[round][0], join_urls, &text);
    RUN_UNTIL(text.size > 0);
    assert_contains(weir_buffer_text(&text), resolutions[round][1]);
    weir_buffer_free(&text);
}

TEST(a_name_is_bound_at_all_its_addresses_and_dialled_at_each_in_turn)
{
    char url[64];

    enter_scratch();
    listen_on("tcp://localhost:0");
    snprintf(url, sizeof url, "tcp://127.0.0.1%s", strrchr(weir_listener_url(listener), ':'));
    assert_connects(url);
    clean_up(NULL, NULL);

    listen_on("tcp://127.0.0.1:0"); /* where localhost is also ::1, that comes first and refuses */
    snprintf(url, sizeof url, "tcp://localhost%s", strrchr(weir_listener_url(listener), ':'));
    assert_connects(url);
    clean_up(NULL, NULL);
}

TEST(a_cancelled_look_up_never_answers)
{
    weir_buffer cancelled = {0}, kept = {0};

    weir_resolver_cancel(weir_resolve(loop, "tcp://localhost:1", join_urls, &cancelled));
    weir_resolver_cancel(weir_resolve(loop, "nonsense", join_urls, &cancelled));
    weir_resolve(loop, "tcp://localhost:2", join_urls, &kept);
    RUN_UNTIL(kept.size > 0);
    run_for(WEIR_MS(20));
    ck_assert_uint_eq(cancelled.size, 0);
    weir_buffer_free(&kept);
}

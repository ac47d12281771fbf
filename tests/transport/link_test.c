/* What every kind of link promises. Each case runs over ipc, tcp, tls and shm. */
#include "link_end.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

static struct end client, server;

static size_t more_than_fits(enum kind kind)
{
    return (kind == IPC || kind == SHM ? 3 : 10) * MIB;
}

static const char *text_of(struct end *end)
{
    return weir_buffer_text(&end->input);
}

TEST_EACH(bytes_pass_both_ways, KINDS)
{
    make_pair(round, &client, &server);
    send_text(&client, "ping");
    RUN_UNTIL(server.input.size == 4);
    run_for(WEIR_MS(5)); /* so that both have parked */
    send_text(&server, "pong");
    RUN_UNTIL(client.input.size == 4);

    ck_assert_str_eq(text_of(&server), "ping");
    ck_assert_str_eq(text_of(&client), "pong");
    ck_assert_int_eq(client.drains + server.drains, 0);
    clean_up(&client, &server);
}

static void send_random_sizes(struct end *end, size_t *sent, unsigned *seed)
{
    for (int i = rand_r(seed) % 4; i > 0; i--) {
        size_t size = (size_t)rand_r(seed) % ((size_t)4 << rand_r(seed) % 19);
        send_pattern(end, *sent, size);
        *sent += size;
    }
}

TEST_EACH(every_byte_arrives_in_order_whatever_the_sizes_and_pauses, 2 * KINDS)
{
    unsigned seed = (unsigned)round;
    size_t up = 0, down = 0;

    if (round >= KINDS)
        setenv("WEIR_POLL", "0", 1);
    make_pair(round % KINDS, &client, &server);
    for (int i = 0; i < 60; i++) {
        send_random_sizes(&client, &up, &seed);
        send_random_sizes(&server, &down, &seed);
        (rand_r(&seed) % 3 ? weir_link_resume : weir_link_pause)(server.link);
        run_for(rand_r(&seed) % 4 ? 0 : WEIR_MS(1));
    }
    weir_link_resume(server.link);
    RUN_UNTIL(server.input.size == up && client.input.size == down);

    assert_pattern(&server.input);
    assert_pattern(&client.input);
    clean_up(&client, &server);
}

TEST_EACH(a_frame_is_offered_again_in_one_piece_until_it_is_consumed, KINDS)
{
    server.frame_size = MIB + 1;
    make_pair(round, &client, &server);
    send_pattern(&client, 0, 2 * server.frame_size - 1);
    RUN_UNTIL(server.input.size > 0 && weir_link_unsent(client.link) == 0);
    ck_assert_uint_eq(server.input.size, server.frame_size);

    send_pattern(&client, 2 * server.frame_size - 1, 1);
    RUN_UNTIL(server.input.size == 2 * server.frame_size);
    assert_pattern(&server.input);
    clean_up(&client, &server);
}

/* Leaves the client with bytes that the server has no room for. */
static void back_up(enum kind kind)
{
    make_pair(kind, &client, &server);
    weir_link_pause(server.link);
    send_pattern(&client, 0, more_than_fits(kind));
    run_for(WEIR_MS(50));
    ck_assert_uint_gt(weir_link_unsent(client.link), 0);
}

TEST_EACH(a_pause_backs_the_sender_up_and_drained_follows_the_resume, KINDS)
{
    back_up(round);
    ck_assert_uint_eq(server.offered, 0);
    ck_assert_int_eq(client.drains, 0);

    weir_link_resume(server.link);
    RUN_UNTIL(server.input.size == more_than_fits(round) && client.drains > 0);
    ck_assert_int_eq(client.drains, 1);
    assert_pattern(&server.input);
    clean_up(&client, &server);
}

TEST_EACH(a_resume_offers_what_was_left_though_nothing_more_came, KINDS)
{
    server.frame_size = 100;
    make_pair(round, &client, &server);
    send_text(&client, "left");
    RUN_UNTIL(server.offered == 4);

    weir_link_pause(server.link);
    server.frame_size = 0;
    weir_link_resume(server.link);
    RUN_UNTIL(server.input.size == 4);
    clean_up(&client, &server);
}

static weir_time cpu_time(void)
{
    struct timespec time;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return WEIR_SECONDS(time.tv_sec) + time.tv_nsec;
}

TEST_EACH(a_paused_link_keeps_the_input_of_a_peer_that_left_and_does_not_spin, KINDS)
{
    make_pair(round, &client, &server);
    weir_link_pause(server.link);
    send_pattern(&client, 0, 20000);
    RUN_UNTIL(weir_link_unsent(client.link) == 0);
    free_end(&client);
    run_for(WEIR_MS(20));

    weir_time before = cpu_time();
    run_for(WEIR_MS(100));
    ck_assert_int_lt(cpu_time() - before, WEIR_MS(30));
    ck_assert(!server.closed);

    weir_link_resume(server.link);
    RUN_UNTIL(server.closed);
    ck_assert_uint_eq(server.input.size, 20000);
    ck_assert_str_eq(server.error->message, "the peer closed the connection");
    clean_up(&client, &server);
}

TEST_EACH(an_owner_that_paused_until_it_drains_still_hears_of_a_dead_peer, KINDS)
{
    back_up(round);
    weir_link_pause(client.link);
    send_pattern(&server, 0, more_than_fits(round));
    run_for(WEIR_MS(50));
    free_end(&server);

    RUN_UNTIL(client.drains > 0);
    weir_link_resume(client.link);
    RUN_UNTIL(client.closed);
    ck_assert_int_eq(client.error->code, WEIR_UNAVAILABLE);
    send_text(&client, "dropped");
    ck_assert_uint_eq(weir_link_unsent(client.link), 0);
    clean_up(&client, &server);
}

TEST_EACH(finish_delivers_the_last_bytes_and_lets_the_peer_close_first, KINDS)
{
    make_pair(round, &client, &server);
    send_pattern(&server, 0, more_than_fits(round));
    weir_link_finish(server.link);
    send_text(&client, "late");
    RUN_UNTIL(client.input.size == more_than_fits(round));
    assert_pattern(&client.input);
    ck_assert(!client.closed);

    free_end(&client);
    RUN_UNTIL(server.closed);
    assert_ok(server.error);
    ck_assert_str_eq(text_of(&server), "late");
    clean_up(&client, &server);
}

TEST_EACH(finish_gives_up_on_a_peer_that_stops_reading, KINDS)
{
    keeps_virtual_clock = true;
    back_up(round);
    weir_link_finish(client.link);
    weir_clock_advance(loop, WEIR_MS(999));
    ck_assert(!client.closed);
    for (int seconds = 0; seconds < 60 && !client.closed; seconds++)
        weir_clock_advance(loop, WEIR_SECONDS(1)); /* each byte that it takes buys another */
    ck_assert(client.closed);
    ck_assert_str_eq(client.error->message, "the peer stopped reading");
    clean_up(&client, &server);
}

static void free_link(struct end *end)
{
    weir_link_free(end->link);
    end->link = NULL;
}

TEST_EACH(a_link_can_be_freed_from_each_of_its_callbacks, 3 * KINDS)
{
    make_pair(round % KINDS, &client, &server);
    server.on_event = free_link;
    if (round / KINDS == 0)
        send_text(&client, "received");
    else if (round / KINDS == 1)
        send_pattern(&server, 0, more_than_fits(round % KINDS));
    else
        free_link(&client);

    RUN_UNTIL(!server.link && (!client.link || client.closed));
    ck_assert_int_eq((server.offered > 0) + server.drains + server.closed, 1);
    clean_up(&client, &server);
}

static void echo(struct end *end)
{
    if (end->closed)
        free_link(end);
    else
        weir_link_send(end->link, &end->input);
}

static void echo_until_closed(void *context)
{
    weir_loop *own = weir_loop_new();

    server.on_event = echo;
    start_end_on(&server, own);
    weir_loop_run_until(own, has_closed, &server, WEIR_SECONDS(60));
    weir_loop_free(own);
}

TEST_EACH(an_accepted_link_can_start_on_another_thread, KINDS)
{
    uv_thread_t thread;

    enter_scratch();
    dial(&client, listen_as(round));
    start_end(&client);
    send_pattern(&client, 0, 2 * MIB);
    server.link = take_accepted();
    ck_assert_int_eq(uv_thread_create(&thread, echo_until_closed, NULL), 0);

    RUN_UNTIL(client.input.size == 2 * MIB);
    assert_pattern(&client.input);
    free_end(&client);
    uv_thread_join(&thread);
    ck_assert(server.closed);
    clean_up(&client, &server);
}

TEST_EACH(each_end_knows_its_peer, KINDS)
{
    bool local = round == IPC || round == SHM;

    make_pair(round, &client, &server);
    const weir_link_peer *peer = weir_link_get_peer(server.link);
    ck_assert_int_eq(peer->user, local ? (int64_t)getuid() : -1);
    ck_assert_int_eq(peer->process, local ? getpid() : -1);
    assert_contains(peer->address, local ? "pid " : "127.0.0.1:");
    ck_assert_ptr_null(peer->identity);
    if (!local)
        assert_contains(weir_listener_url(listener), weir_link_get_peer(client.link)->address);
    clean_up(&client, &server);
}

static void send_more(struct end *end)
{
    static size_t sent;

    for (; !end->closed && weir_link_unsent(end->link) == 0 && sent < 256 * MIB; sent += MIB)
        send_pattern(end, sent, MIB);
}

static void send_until_killed(int url_pipe)
{
    char url[128] = "";

    loop = weir_loop_new();
    if (read(url_pipe, url, sizeof url - 1) > 0) {
        dial(&client, url);
        client.on_event = send_more;
        start_end(&client);
        send_more(&client);
        weir_loop_run_until(loop, has_closed, &client, WEIR_SECONDS(60));
    }
    _exit(1);
}

TEST_EACH(a_peer_killed_in_mid_stream_ends_the_link_after_whole_bytes, KINDS)
{
    int url_pipe[2];

    enter_scratch();
    ck_assert_int_eq(pipe(url_pipe), 0);
    pid_t child = fork(); /* before nng starts, as it aborts in a child of its process */
    if (child == 0)
        send_until_killed(url_pipe[0]);
    const char *url = listen_as(round);
    ck_assert_int_gt(write(url_pipe[1], url, strlen(url)), 0);

    server.link = take_accepted();
    start_end(&server);
    RUN_UNTIL(server.input.size > 2 * MIB);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    RUN_UNTIL(server.closed);
    ck_assert_int_eq(server.error->code, WEIR_UNAVAILABLE);
    assert_pattern(&server.input);
    clean_up(&client, &server);
}

static int open_descriptors(void)
{
    DIR *directory = opendir("/proc/self/fd");
    int count = 0;

    ck_assert_ptr_nonnull(directory);
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

static void drop_link(void *context, weir_link *link, weir_error *error)
{
    assert_ok(error);
    weir_link_free(link);
    *(weir_dialer **)context = NULL;
}

TEST_EACH(a_dial_can_be_cancelled_at_any_moment_and_leaves_nothing, KINDS)
{
    enter_scratch();
    const char *url = listen_as(round);
    int before = open_descriptors();

    for (int turns = 0; turns < 40; turns++) {
        weir_dialer *dialer = weir_dial(loop, url, drop_link, &dialer);
        for (int i = 0; i < turns && dialer; i++)
            run_for(0);
        if (dialer)
            weir_dialer_cancel(dialer);
    }
    clean_up(NULL, NULL);
    RUN_UNTIL(open_descriptors() <= before - (round == IPC || round == SHM ? 2 : 1));
}

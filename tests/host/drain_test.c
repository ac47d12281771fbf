/* Drains, and what a service tells its supervisor or systemd, with real processes. */
#include "support.h"

#include "host/lifeline.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static process *lab;
static lab_lab *client;

static void serve(const char *environment, const char *arguments)
{
    use_real_clock();
    lab = start_lab("lab", environment, arguments);
    client = connect_to(lab_url("lab"));
}

static bool is_listening(const char *name)
{
    return access(scratch(text("%s.socket", name)), F_OK) == 0;
}

/* A stream of `count` that has reached its handler. */
static weir_probe *open_stream(int64_t count, int64_t demand)
{
    weir_probe *probe = watch(lab_lab_count(client, &LAB_NOTE(.number = count)), demand);

    wait_until(note_from(lab_do(client, "live", 0))->number > 0);
    return probe;
}

TEST(an_idle_client_does_not_delay_the_exit)
{
    serve("", "--grace 1000");
    note_from(lab_do(client, "add", 4));
    ck_assert_int_eq(stop(lab, SIGTERM), 0);
    assert_contains(output_of(lab), "stopped with 0 live and a total of 4");
    ck_assert(!is_listening("lab"));
}

TEST(calls_in_progress_finish_and_new_ones_go_to_the_successor)
{
    serve("", "--grace 1000");
    process *old = lab;
    weir_probe *stream = open_stream(3, 1);

    note_from(lab_do(client, "add", 100));
    kill(old->pid, SIGTERM);
    wait_until(!is_listening("lab"));
    weir_probe *late = watch(lab_do(client, "add", 1), 1);
    start_lab("lab", "", "");
    ck_assert(weir_probe_await(late, SIZE_MAX));
    assert_signals(late, "{\"number\":\"1\"} complete");

    ck_assert(!has_ended(old));
    weir_probe_request(stream, 2);
    ck_assert(weir_probe_await(stream, SIZE_MAX));
    ck_assert_ptr_null(weir_probe_error(stream));
    ck_assert_int_eq(await_exit(old), 0);
    ck_assert(is_listening("lab"));
}

TEST_EACH(an_endless_or_idle_stream_is_cancelled_after_the_grace_period, 3)
{
    serve("WEIR_CONFIG_WAIT_US=1000", "--grace 0.05");
    weir_probe *stream = open_stream(round == 0 ? -1 : INT64_MAX, round == 1 ? 1 : WEIR_UNBOUNDED);

    ck_assert_int_eq(stop(lab, SIGTERM), 0);
    ck_assert(!expect_failure(stream, WEIR_UNAVAILABLE, "the service stopped")->not_processed);
    assert_contains(output_of(lab), "stopped with 0 live");
}

TEST(a_second_interrupt_cuts_the_drain_short_but_not_a_commit)
{
    serve("", "--grace 1000");
    weir_probe *stream = open_stream(-1, 1);

    watch(lab_do(client, "commit", 200), 1);
    await_output(lab, "sleeping");
    kill(lab->pid, SIGINT);
    wait_until(!is_listening("lab"));
    ck_assert_int_eq(stop(lab, SIGINT), 0);
    expect_failure(stream, WEIR_UNAVAILABLE, "stopped");
    assert_contains(output_of(lab), "a total of 200");
}

/* ---- A supervisor's lifeline ---- */

static int lifeline;
static weir_buffer heard;

static void supervise(const char *arguments)
{
    int ends[2];

    use_real_clock();
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    fcntl(ends[1], F_SETFD, 0);
    lifeline = ends[0];
    lab = start("WEIR_LIFELINE=%d WEIR_HEARTBEAT_MS=5 " LAB " %s", ends[1], arguments);
    close(ends[1]);
}

/* All that has come on the socket since `heard` was last emptied. */
static const char *hear(int socket)
{
    ssize_t count;

    while ((count = recv(socket, weir_buffer_reserve(&heard, 4096), 4096, MSG_DONTWAIT)) > 0)
        heard.size += (size_t)count;
    return weir_buffer_text(&heard);
}

static void order(weir_lifeline_verb verb, const char *url, const char *answer)
{
    heard.size = 0;
    ck_assert(weir_lifeline_send(lifeline, (weir_lifeline_line){verb, url}));
    wait_until(strstr(hear(lifeline), answer));
}

TEST(an_address_is_handed_over_on_the_supervisors_word)
{
    supervise("--config start_ms=20");
    wait_until(strstr(hear(lifeline), "ready"));
    order(WEIR_LIFELINE_BIND, lab_url("lab"), "bound\tipc");
    order(WEIR_LIFELINE_BIND, lab_url("no/folder"), "refused\tipc");
    client = connect_to(lab_url("lab"));
    note_from(lab_do(client, "add", 1));

    order(WEIR_LIFELINE_UNBIND, lab_url("lab"), "unbound");
    ck_assert(!is_listening("lab"));
    ck_assert_int_eq(note_from(lab_do(client, "add", 1))->number, 2);

    close(lifeline);
    ck_assert_int_eq(await_exit(lab), 0);
}

TEST(the_supervisor_is_told_why_a_start_failed)
{
    supervise("--config start_fails=oops");
    ck_assert_int_eq(await_exit(lab), 1);
    assert_contains(hear(lifeline), "failed\t\tcannot start: oops\n");
}

/* The first connection goes to the second instance, so the main loop is not the one that hangs. */
TEST(the_watchdog_names_a_handler_that_hangs_and_the_heartbeats_stop)
{
    supervise(text("--instances 2 --listen %s", lab_url("lab")));
    wait_until(strstr(hear(lifeline), "ready"));
    watch(lab_do(connect_to(lab_url("lab")), "block", 0), 1);
    await_output(lab, "lab.Lab.Do has blocked its loop");

    hear(lifeline);
    order(WEIR_LIFELINE_UNBIND, "ipc:///none", "unbound");
    for (int i = 0; i < 30; i++)
        keep_waiting(&(weir_time){0}, "heartbeats");
    ck_assert_ptr_null(strstr(hear(lifeline), "alive"));
}

TEST(systemd_hears_of_readiness_life_and_stopping)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int systemd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    stpncpy(address.sun_path, scratch("notify"), sizeof address.sun_path - 1);
    ck_assert_int_eq(bind(systemd, (struct sockaddr *)&address, sizeof address), 0);
    use_real_clock();
    lab = start("NOTIFY_SOCKET=%s WATCHDOG_USEC=300000 " LAB " --listen %s", address.sun_path,
                lab_url("lab"));
    wait_until(strstr(hear(systemd), "READY=1WATCHDOG=1"));
    ck_assert(is_listening("lab"));
    kill(lab->pid, SIGTERM);
    wait_until(strstr(hear(systemd), "STOPPING=1"));
    ck_assert_int_eq(await_exit(lab), 0);
}

#include "deployment.h"

#include <sys/socket.h>
#include <sys/un.h>

static void assert_in_order(const char *whole, const char *first, const char *second)
{
    assert_contains(whole, first);
    assert_contains(strstr(whole, first), second);
    ck_assert_msg(strstr(whole, second) > strstr(whole, first), "%.2000s", whole);
}

TEST(a_service_starts_once_those_that_it_needs_are_ready)
{
    process *supervisor =
        begin_up("services:\n"
                 "  front: {run: echo hello; exec bench-server, needs: back}\n"
                 "  back:\n"
                 "    run: until test -e go; do sleep 0.01; done; bench-server\n");
    wait_until(await_exit(start("weir status")) == 0);
    ck_assert_str_eq(state_of("back"), "starting");
    ck_assert_str_eq(state_of("front"), "waiting");

    write_file(scratch("go"), "");
    await_output(supervisor, "all services are ready");
    assert_in_order(output_of(supervisor), "weir  | back is ready", "front | hello");
    assert_contains(run(0, "weir status"), "front    ready         1/1         0");
    down(supervisor);
}

TEST(a_main_program_has_the_output_to_itself_and_gives_its_exit_status)
{
    write_manifest("services:\n"
                   "  server: {run: bench-server}\n"
                   "  client: {run: printf 'a\\rb'; exit 7, needs: server, main: true}\n");
    ck_assert_str_eq(run(7, "weir up 2>notices"), "a\rb");
    assert_contains(read_file(scratch("notices")), "server is ready");
    ck_assert_str_eq(run(7, "weir up --quiet"), "a\rb");
    await_nothing_left();
}

TEST(a_dependant_is_told_where_each_dependency_is)
{
    int port = reserve_port();
    write_manifest(
        text("services:\n"
             "  private-one: {run: bench-server}\n"
             "  fixed: {run: bench-server, listen: 'tcp://127.0.0.1:%d'}\n"
             "  picked: {run: bench-server, listen: 'tcp://127.0.0.1:0'}\n"
             "  client: {run: sh client, needs: [private-one, fixed, picked], main: yes}",
             port));
    write_file(
        scratch("client"),
        "set -e; env\n"
        "for to in $WEIR_ADDRESS_PRIVATE_ONE $WEIR_ADDRESS_FIXED $WEIR_ADDRESS_PICKED picked\n"
        "do bench-client --connect $to --workload latency --seconds 0.01; done\n");

    const char *output = run(0, "weir up");
    assert_contains(output, "WEIR_ADDRESS_PRIVATE_ONE=ipc:///");
    assert_contains(output, text("WEIR_ADDRESS_FIXED=tcp://127.0.0.1:%d\n", port));
    assert_contains(output, "WEIR_ADDRESS_PICKED=tcp://127.0.0.1:");
}

TEST(a_program_gets_its_directory_environment_and_configuration)
{
    run(0, "mkdir 'my dir'");
    write_manifest("env: {SHARED: top}\n"
                   "services:\n"
                   "  job: {run: pwd; env, dir: my dir, main: true,\n"
                   "        env: {ODD: '$(id) \"x\" %s'}, config: {tax.rate: 0.20}}\n");

    const char *output = run(0, "cd / && weir up -f %s", scratch(""));
    assert_contains(output, text("%s\n", scratch("my dir")));
    assert_contains(output, "SHARED=top\n");
    assert_contains(output, "ODD=$(id) \"x\" %s\n");
    assert_contains(output, "WEIR_CONFIG_TAX_RATE=0.20\n");
}

TEST(the_build_runs_first_and_its_failure_starts_nothing)
{
    write_manifest("build: test ! -e broken && cp /bin/echo built\n"
                   "services: {a: {run: ./built it runs, main: true}}\n");
    assert_contains(run(2, "weir up --no-build"), "weir.yaml:2: the program \"./built\" does not");
    assert_contains(run(0, "weir up"), "it runs");
    ck_assert_str_eq(run(1, "touch broken; weir up"),
                     "weir: weir.yaml:1: the build exited with status 1\n");
}

TEST(other_programs_are_ready_when_their_checks_pass)
{
    int port = reserve_port();
    process *supervisor =
        up(text("services:\n"
                "  db: {run: 'env -u WEIR_LIFELINE bench-server --listen tcp://127.0.0.1:%d', "
                "ready: {tcp: %d}}\n"
                "  migrate: {run: touch migrated, ready: finished, needs: db}\n"
                "  cache: {run: cp migrated warm && exec sleep 100, needs: migrate,\n"
                "          ready: {command: test -e warm}}\n"
                "  app: {run: cat warm && echo $WEIR_ADDRESS_DB && exec bench-server, needs: [db, "
                "cache]}\n",
                port, port));

    assert_contains(output_of(supervisor), text("app     | tcp://127.0.0.1:%d\n", port));
    ck_assert_str_eq(state_of("migrate"), "finished");
    ck_assert_int_eq(count_of("cache", "restarts") + count_of("app", "restarts"), 0);
    down(supervisor);
}

TEST(a_job_that_fails_for_good_ends_a_deployment_that_needs_it)
{
    write_manifest("services:\n"
                   "  job: {run: echo no table; exit 3, ready: finished, restart: temporary}\n"
                   "  app: {run: bench-server, needs: job}\n");
    assert_in_order(run(1, "weir up"), "weir: app can never start", "exited with status 3\n  its");
}

TEST(a_port_in_use_is_reported_before_anything_starts)
{
    int port = reserve_port();
    process *other = start("bench-server --listen tcp://127.0.0.1:%d", port);
    await_output(other, "listening");
    write_manifest(text("services:\n"
                        "  first: {run: touch started, ready: started}\n"
                        "  second: {run: bench-server, listen: 'tcp://127.0.0.1:%d'}\n",
                        port));

    ck_assert_str_eq(
        run(2, "weir up"),
        text("weir: weir.yaml:3: cannot listen on tcp://127.0.0.1:%d: Address already in use\n",
             port));
    ck_assert_int_ne(access(scratch("started"), F_OK), 0);
}

TEST(a_second_up_of_one_manifest_is_refused)
{
    process *supervisor = up("services: {a: {run: bench-server, listen: 'ipc://a.sock'}}");

    assert_contains(run(4, "weir up"), text("already running, as pid %d", supervisor->pid));
    run(4, "ln -s . link && weir up -f link/./weir.yaml");
    assert_answers("ipc://a.sock");
    down(supervisor);
}

static const char *next_notification(int socket)
{
    char message[256] = "";
    wait_until(recv(socket, message, sizeof message - 1, MSG_DONTWAIT) > 0);
    return text("%s", message);
}

TEST(systemd_hears_from_the_supervisor_and_not_from_its_services)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", scratch("notify"));
    int systemd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(bind(systemd, (struct sockaddr *)&address, sizeof address), 0);
    write_manifest("services: {a: {run: env; exec bench-server}}");

    process *supervisor = start("NOTIFY_SOCKET=%s WATCHDOG_USEC=60000 weir up", address.sun_path);
    wait_until(strcmp(next_notification(systemd), "READY=1") == 0);
    ck_assert_str_eq(next_notification(systemd), "WATCHDOG=1");
    ck_assert_str_eq(state_of("a"), "ready");
    for (char old[64]; recv(systemd, old, sizeof old, MSG_DONTWAIT) > 0;)
        continue;
    kill(supervisor->pid, SIGTERM);
    wait_until(strcmp(next_notification(systemd), "STOPPING=1") == 0);
    ck_assert_int_eq(await_exit(supervisor), 0);
    ck_assert_ptr_null(strstr(output_of(supervisor), "NOTIFY_SOCKET"));
    close(systemd);
}

/* A service inside a program that has its own main and libuv loop. */
#include "support.h"

#include <unistd.h>
#include <uv.h>

struct program {
    uv_timer_t ticker; /* the program's own work */
    int ticks;
    weir_loop *loop;
    weir_host *host;
    int64_t reply;
    bool stopped;
    char *failure;
};

static void tick(uv_timer_t *ticker)
{
    ((struct program *)ticker)->ticks++;
}

static void on_reply(void *context, weir_value reply)
{
    struct program *program = context;

    program->reply = lab_as_note(reply)->number;
    weir_host_drain(program->host);
}

static weir_scope *calls;

static void on_ready(void *context, weir_host *host)
{
    const struct program *program = context;
    const char *url;

    assert_ok(weir_host_listen(host, "tcp://127.0.0.1:0", &url));
    calls = weir_scope_new(weir_loop_scope(program->loop));
    weir_flux_subscribe(lab_do(lab_lab_connect(calls, url), "sleep", 5), calls,
                        &(weir_subscriber){.context = context, .next = on_reply});
}

static void on_stopped(void *context, const weir_error *error)
{
    struct program *program = context;

    program->stopped = true;
    program->failure = error ? text("%s", error->message) : NULL;
    uv_close((uv_handle_t *)&program->ticker, NULL);
    if (calls)
        weir_scope_end(calls);
}

static struct program run_program(const weir_service *service)
{
    struct program program = {0};
    uv_loop_t uv;

    uv_loop_init(&uv);
    uv_timer_init(&uv, &program.ticker);
    uv_timer_start(&program.ticker, tick, 1, 1);
    program.loop = weir_loop_attach(&uv);
    program.host =
        weir_host_start(program.loop, service, (weir_host_events){on_ready, on_stopped, &program});
    ck_assert_int_eq(uv_run(&uv, UV_RUN_DEFAULT), 0);
    weir_loop_free(program.loop);
    ck_assert_int_eq(uv_loop_close(&uv), 0);
    ck_assert(program.stopped);
    return program;
}

TEST_EACH(it_serves_beside_the_programs_own_work_and_lets_the_loop_end, 2)
{
    weir_service service = lab_service;
    service.instances = round ? 3 : 1;
    struct program program = run_program(&service);

    ck_assert_ptr_null(program.failure);
    ck_assert_int_eq(program.reply, 5);
    ck_assert_int_gt(program.ticks, 0);
}

TEST(a_failure_to_start_reaches_the_program)
{
    configure("start_fails", "no database");
    ck_assert_str_eq(run_program(&lab_service).failure, "cannot start: no database");
}

TEST(instances_cannot_share_one_state)
{
    struct lab lab = {0};
    weir_service service = lab_service;

    service.state = &lab;
    service.instances = 2;
    assert_contains(run_program(&service).failure, "give a `state_size`");
}

TEST(freeing_the_loop_stops_a_host_that_has_calls_open)
{
    weir_service service = lab_service;
    service.instances = 2;
    use_real_clock();
    assert_ok(weir_host_listen(weir_host_start(loop, &service, (weir_host_events){0}),
                               lab_url("lab"), NULL));
    for (int i = 0; i < 2; i++) {
        weir_flux *stream = lab_lab_count(connect_to(lab_url("lab")), &LAB_NOTE(.number = 9));
        ck_assert(weir_probe_await(watch(stream, 1), 1));
    }
    use_real_clock();
    ck_assert_int_ne(access(scratch("lab.socket"), F_OK), 0);
}

TEST(a_connection_over_the_limit_is_refused_with_the_reason)
{
    weir_service service = lab_service;
    service.limits.connections = 1;
    use_real_clock();
    assert_ok(weir_host_listen(weir_host_start(loop, &service, (weir_host_events){0}),
                               lab_url("lab"), NULL));
    lab_lab *first = connect_to(lab_url("lab"));
    note_from(lab_do(first, "add", 1));

    lab_lab *second = connect_to(lab_url("lab"));
    const weir_error *error;
    wait_until((error = expect_failure(
                    watch(weir_flux_with_deadline(lab_do(second, "add", 1), WEIR_MS(20)), 1),
                    WEIR_DEADLINE_EXCEEDED, ""),
                strstr(error->message, "limit of 1 connections")));
    lab_lab_close(first);
    ck_assert_int_eq(note_from(lab_do(second, "add", 1))->number, 2);
    hang_up(second);
}

TEST(the_fullest_connection_is_closed_when_too_much_is_buffered)
{
    weir_service service = lab_service;
    service.limits.buffered_bytes = 1 << 20;
    use_real_clock();
    assert_ok(weir_host_listen(weir_host_start(loop, &service, (weir_host_events){0}),
                               lab_url("lab"), NULL));
    lab_lab *modest = connect_to(lab_url("lab"));
    weir_probe *bystander = watch(lab_lab_count(modest, &LAB_NOTE(.number = 2)), 1);
    ck_assert(weir_probe_await(bystander, 1));

    static uint8_t payload[8 << 20];
    lab_lab *greedy = connect_to(lab_url("lab"));
    weir_mono *huge = lab_lab_echo(greedy, &LAB_NOTE(.payload = {sizeof payload, payload}));
    expect_failure(watch(weir_mono_as_flux(huge), 1), WEIR_UNAVAILABLE, "");
    weir_probe_request(bystander, 1);
    ck_assert(weir_probe_await(bystander, SIZE_MAX));
    ck_assert_ptr_null(weir_probe_error(bystander));
    lab_lab_close(greedy);
    hang_up(modest);
}

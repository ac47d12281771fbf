/* rsocket-js as a client of Weir, and as its server. client.js holds the checks of the first. */
#include "services/trial.h"

#include <signal.h>
#include <stdlib.h>

#define NODE "NODE_PATH='" NODE_MODULES "' node '" SOURCE_DIR "/tests/interop/'"

/* ---- As a client ---- */

TEST(it_calls_every_shape_of_a_service)
{
    struct trial trial;

    use_real_clock();
    trial_start(&trial, TRIAL_TCP, (weir_limits){0});
    run(0, NODE "client.js %s trial.Trial", strrchr(trial.url, ':') + 1);
    trial_stop(&trial);
}

TEST(it_calls_every_shape_of_the_bench_server)
{
    const char *address = "tcp://127.0.0.1:";

    use_real_clock();
    process *server = start("'" BIN_DIR "/bench-server' --listen %s0", address);
    await_output(server, address);
    long port = strtol(strstr(output_of(server), address) + strlen(address), NULL, 10);
    run(0, NODE "client.js %ld bench.Bench", port);
    ck_assert_int_eq(stop(server, SIGTERM), 0);
}

/* ---- As a server ---- */

static trial_trial *client;

static process *serve(int fragment_size)
{
    use_real_clock();
    process *server = start(NODE "server.js %d", fragment_size);
    await_output(server, "\n");

    long port = strtol(output_of(server), NULL, 10);
    ck_assert_msg(port > 0, "%s", output_of(server));
    client = trial_trial_connect(weir_loop_scope(loop), text("tcp://127.0.0.1:%ld", port));
    return server;
}

static uint64_t tally(const char *name)
{
    const Trial__Item request = TRIAL_ITEM(.payload = {strlen(name), (uint8_t *)name});

    return trial_as_item(trial_reply(trial_trial_tally(client, &request)))->id;
}

static weir_probe *watch_echo(uint64_t id, size_t size)
{
    weir_mono *call =
        trial_trial_echo(client, &TRIAL_ITEM(.id = id, .payload = trial_payload(size)));

    return trial_watch(weir_mono_as_flux(call), 1);
}

static weir_probe *watch_download(const Trial__Count *count, int64_t demand)
{
    return trial_watch(trial_trial_download(client, count), demand);
}

TEST_EACH(it_serves_every_shape_whole_and_in_fragments_of_a_byte, 2)
{
    serve(round);
    trial_expect_items(watch_echo(0, 0), 1, 0);
    trial_expect_items(watch_echo(0, 500), 1, 500);
    trial_expect_items(watch_download(&TRIAL_COUNT(.n = 99, .payload_bytes = 50), 99), 99, 50);
    trial_expect_items(trial_watch(trial_trial_chat(client, trial_items(99, NULL)), 100), 99, 0);
    for (int64_t count = 1; count < 200; count *= 3) {
        weir_value reply = trial_reply(trial_trial_upload(client, trial_items(count, NULL)));
        ck_assert_int_eq((int64_t)trial_as_count(reply)->n, count);
    }

    weir_mono *note = trial_trial_note(client, &TRIAL_ITEM(.id = 5));
    trial_expect_items(trial_watch(weir_mono_as_flux(note), 1), 0, 0);
    ck_assert_uint_eq(tally("noted"), 5);
}

TEST(it_reassembles_a_request_too_large_for_one_frame)
{
    serve(1 << 20);
    trial_expect_items(watch_echo(0, 17 << 20), 1, 17 << 20);
}

TEST(it_is_given_exact_credit_and_told_of_a_cancellation)
{
    serve(0);
    weir_probe *download = watch_download(&TRIAL_COUNT(.n = 1000), 5);
    weir_probe *chat = trial_watch(trial_trial_chat(client, trial_items(1000, NULL)), 3);
    ck_assert(weir_probe_await(download, 5) && weir_probe_await(chat, 3));
    ck_assert_uint_eq(tally("produced"), 5);
    ck_assert_uint_eq(tally("open"), 2);

    weir_probe_free(download);
    weir_probe_free(chat);
    ck_assert_uint_eq(tally("open"), 0);
}

TEST(its_errors_fail_their_own_calls_and_a_rejection_is_retried)
{
    process *server = serve(0);
    trial_expect_error(watch_echo(1001, 0), WEIR_UNKNOWN, "it broke");
    trial_expect_error(watch_echo(1002, 0), WEIR_NOT_FOUND, "no such thing");
    trial_expect_error(watch_echo(1003, 0), WEIR_INTERNAL, "without a reply");
    trial_expect_error(watch_echo(1004, 0), WEIR_INTERNAL, "cannot decode the reply");
    trial_expect_error(watch_download(&TRIAL_COUNT(.n = 9, .fail_at = 3), 9), WEIR_DATA_LOSS,
                       "item 3 is missing");
    trial_expect_error(trial_watch(trial_trial_chat(client, weir_flux_empty()), 1),
                       WEIR_FAILED_PRECONDITION, "without an item");

    trial_reply(trial_trial_echo(client, &TRIAL_ITEM(.id = 1005)));
    ck_assert_uint_eq(tally("rejected"), 2);

    weir_probe *cut_off = watch_download(&TRIAL_COUNT(.n = 9), 1);
    ck_assert(weir_probe_await(cut_off, 1));
    stop(server, SIGKILL);
    trial_expect_error(cut_off, WEIR_UNAVAILABLE, "");
}

TEST(it_reads_a_bearer_token)
{
    serve(0);
    weir_mono *call = weir_mono_with_bearer(trial_trial_token(client, &TRIAL_ITEM()), "secret");
    call = weir_mono_with_metadata(call, "tenant", "unknown to it");

    ProtobufCBinaryData token = trial_as_item(trial_reply(call))->payload;
    ck_assert(token.len == 6 && memcmp(token.data, "secret", 6) == 0);
}

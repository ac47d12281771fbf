#include "streams.h"

#include <weir/codecs.h>
#include <weir/net.h>

#include <stdlib.h>

static weir_scope *serving;
static int connections_open;

static const char *serve(weir_tcp_server server)
{
    const char *url = NULL;

    use_real_clock();
    serving = weir_scope_new(weir_loop_scope(loop));
    server.url = server.url ? server.url : "tcp://127.0.0.1:0";
    assert_ok(weir_tcp_serve(serving, &server, &url));
    return text("%s", url);
}

static void count_closed(void *context)
{
    connections_open--;
}

static void count_open(weir_scope *scope)
{
    connections_open++;
    weir_scope_defer(scope, count_closed, NULL);
}

static weir_flux *echo(void *context, weir_flux *input, const char *peer, weir_scope *scope)
{
    count_open(scope);
    return input;
}

static weir_flux *echo_lines_later(void *context, weir_flux *input, const char *peer,
                                   weir_scope *scope)
{
    return weir_flux_join_lines(
        weir_flux_delay_elements(weir_flux_split_lines(input, 8), WEIR_MS(2)));
}

/* Sends `output`, and reads nothing. */
static weir_flux *speak(void *output, weir_flux *input, const char *peer, weir_scope *scope)
{
    count_open(scope);
    weir_flux_unref(input);
    return output;
}

static char *converse(const char *url, const char *request)
{
    return outcome_of(
        weir_flux_split_lines(weir_tcp_connect(url, weir_flux_just(weir_string(request))), 0));
}

static const char *port_of(const char *url)
{
    return strrchr(url, ':') + 1;
}

TEST(a_client_that_has_finished_sending_gets_all_its_replies)
{
    const char *url = serve((weir_tcp_server){"tcp://localhost:0", echo_lines_later});

    ck_assert_str_eq(converse(text("tcp://localhost:%s", port_of(url)), "a\r\nb\nc"),
                     "b\"a\" b\"b\" b\"c\" complete");
    ck_assert_str_eq(
        run(0,
            "python3 -c \"import socket; s = socket.create_connection(('localhost', %s));"
            "s.sendall(b'x\\ny\\n'); s.shutdown(1); print(s.makefile().read(), end='')\"",
            port_of(url)),
        "x\ny\n");
}

TEST(bulk_data_comes_back_whole)
{
    int64_t made = 0;
    const char *url = serve((weir_tcp_server){.handler = echo});

    ck_assert_str_eq(outcome_of(check_blocks(weir_tcp_connect(url, blocks(512, &made)))),
                     "33554432 complete");
    wait_until(connections_open == 0);
}

TEST(a_reader_that_stalls_stops_the_producer_and_one_that_leaves_cancels_it)
{
    int64_t made = 0;
    const char *url =
        serve((weir_tcp_server){.handler = speak, .context = blocks(INT64_MAX, &made)});
    weir_probe *probe =
        weir_probe_subscribe_in(weir_loop_scope(loop), weir_tcp_connect(url, weir_flux_never()), 1);

    ck_assert(weir_probe_await(probe, 1));
    for (int64_t before = -1; made != before;) {
        before = made;
        run_loop_for(WEIR_MS(50));
        ck_assert_int_lt(made, 1024); /* what the kernel's buffers could hold */
    }
    weir_probe_free(probe);
    wait_until(connections_open == 0);
}

TEST(an_idle_connection_ends_when_its_peer_resets_it)
{
    const char *url = serve((weir_tcp_server){.handler = speak, .context = weir_flux_never()});
    weir_flux *failing =
        weir_flux_delay_subscription(weir_flux_error(WEIR_ABORTED, "no"), WEIR_MS(20));

    ck_assert_str_eq(outcome_of(weir_tcp_connect(url, failing)), "error(aborted) no");
    wait_until(connections_open == 0);
}

static void count_bytes(void *total, weir_value piece)
{
    *(size_t *)total += weir_as_bytes(piece).size;
}

/* A raw peer, since Weir's own server stops reading when its output ends. */
TEST(an_upload_goes_on_after_the_peer_has_finished_sending)
{
    use_real_clock();
    process *peer =
        start("python3 -c \"import socket; s = socket.create_server(('127.0.0.1', 0)); "
              "print(s.getsockname()[1], 'is the port', flush=True); c = s.accept()[0]; "
              "c.sendall(b'ok'); c.shutdown(socket.SHUT_WR); "
              "print(len(c.makefile().read()), 'bytes')\"");
    await_output(peer, "is the port");
    const char *url = text("tcp://127.0.0.1:%ld", strtol(output_of(peer), NULL, 10));
    weir_flux *pieces = weir_flux_repeat(weir_flux_just(weir_string("12345")), 19);

    size_t received = 0;
    weir_flux *input = weir_tcp_connect(url, weir_flux_delay_elements(pieces, WEIR_MS(2)));
    weir_probe *probe = probe_all(weir_flux_do_on_next(input, count_bytes, &received));
    await_output(peer, "bytes");
    assert_contains(output_of(peer), "100 bytes");
    ck_assert(weir_probe_await(probe, SIZE_MAX));
    ck_assert_ptr_null(weir_probe_error(probe));
    ck_assert_uint_eq(received, 2);
    weir_probe_free(probe);
}

TEST(a_reply_survives_a_request_that_was_never_read)
{
    int64_t sent = 0, made = 0;
    const char *url = serve((weir_tcp_server){.handler = speak, .context = blocks(64, &made)});

    ck_assert_str_eq(outcome_of(check_blocks(weir_tcp_connect(url, blocks(16, &sent)))),
                     "4194304 complete");
    wait_until(connections_open == 0);
}

TEST(a_handler_that_fails_resets_its_own_connection_and_no_other)
{
    const char *url = serve((weir_tcp_server){.handler = echo_lines_later});

    assert_contains(converse(url, "much too long\n"),
                    "error(unavailable) lost the connection with 127.0.0.1:");
    ck_assert_str_eq(converse(url, "short\n"), "b\"short\" complete");
}

TEST(connections_are_limited_and_end_with_the_server)
{
    const char *url = serve((weir_tcp_server){.handler = echo, .most_connections = 1});
    weir_probe *first = probe_all(weir_tcp_connect(url, weir_flux_never()));

    wait_until(connections_open == 1);
    assert_contains(converse(url, "a\n"), "error(unavailable)");
    weir_scope_end(serving);
    ck_assert(weir_probe_await(first, SIZE_MAX));
    assert_signals(first, "error(unavailable)");
    weir_probe_free(first);
    ck_assert_str_eq(converse(url, "a\n"),
                     text("error(unavailable) cannot connect to %s: Connection refused", url));
}

static void expect_refusal(const char *url, const char *cause)
{
    weir_error *error = weir_tcp_serve(serving, &(weir_tcp_server){url, echo}, NULL);
    ck_assert_ptr_nonnull(error);
    assert_contains(error->message, cause);
    weir_error_unref(error);
}

TEST(an_address_that_cannot_be_used_is_refused_with_the_cause)
{
    expect_refusal(serve((weir_tcp_server){.handler = echo}), "Address already in use");
    expect_refusal("tcp://0.0.0.0:0", "?plaintext");
    expect_refusal("tls://127.0.0.1:0", "it must be tcp://host:port");
    assert_contains(converse("tcp://127.0.0.1", ""), "no port");
}

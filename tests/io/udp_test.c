#include "streams.h"

#include <weir/net.h>

static weir_scope *serving;
static weir_udp *server, *client;

static void open_pair(weir_udp_policy policy)
{
    use_real_clock();
    serving = weir_scope_new(weir_loop_scope(loop));
    assert_ok(weir_udp_bind(serving, "udp://127.0.0.1:0", policy, &server));
    assert_ok(weir_udp_connect(weir_loop_scope(loop), weir_udp_url(server), (weir_udp_policy){0},
                               &client));
}

static char *send_all(weir_udp *udp, weir_flux *datagrams)
{
    return outcome_of(weir_mono_as_flux(weir_udp_send(udp, datagrams)));
}

static weir_flux *three(void)
{
    return weir_flux_of(weir_string("a"), weir_string(""), weir_string("c"));
}

TEST(a_server_answers_each_datagram_at_the_address_it_came_from)
{
    open_pair((weir_udp_policy){0});
    weir_mono_subscribe(weir_udp_send(server, weir_udp_receive(server)), serving, NULL);
    ck_assert_str_eq(send_all(client, three()), "3 complete");

    weir_probe *probe = probe_all(weir_udp_receive(client));
    ck_assert(weir_probe_await(probe, 3));
    assert_signals(probe, "b\"a\" b\"\" b\"c\"");
    ck_assert_str_eq(text("udp://%s", weir_as_datagram(weir_probe_items(probe).items[0])->peer),
                     weir_udp_url(server));
    assert_contains(outcome_of(weir_udp_receive(client)), "has a subscriber already");
    weir_probe_free(probe);
}

TEST_EACH(the_policy_chooses_what_to_drop_and_counts_it, 2)
{
    open_pair((weir_udp_policy){(enum weir_udp_drop)round, 2});
    weir_probe *probe = weir_probe_subscribe(loop, weir_udp_receive(server));

    send_all(client, three());
    wait_until(weir_udp_measure(server).received == 3);
    ck_assert_uint_eq(weir_udp_measure(server).dropped_by_policy, 1);
    weir_probe_request(probe, 9);
    weir_scope_end(serving);
    assert_signals(probe, round == WEIR_UDP_DROP_NEWEST ? "b\"a\" b\"\" complete"
                                                        : "b\"\" b\"c\" complete");
    weir_probe_free(probe);
}

static bool has_counted(uint64_t total)
{
    weir_udp_counts counts = weir_udp_measure(server);
    return counts.received + counts.dropped_by_kernel == total;
}

TEST(what_the_kernel_drops_while_the_loop_is_busy_is_counted)
{
    open_pair((weir_udp_policy){.capacity = 1});
    weir_flux *large = weir_flux_just(weir_string(text("%60000s", "")));
    weir_probe *probe =
        probe_all(weir_mono_as_flux(weir_udp_send(client, weir_flux_repeat(large, 299))));

    ck_assert(weir_probe_await(probe, 1));
    wait_until(has_counted(300));
    ck_assert_uint_gt(weir_udp_measure(server).dropped_by_kernel, 0);
    weir_probe_free(probe);
}

TEST(a_closed_port_is_counted_and_does_not_stop_the_sender)
{
    open_pair((weir_udp_policy){0});
    weir_flux *late = weir_udp_receive(server);
    weir_scope_end(serving);

    ck_assert_str_eq(send_all(client, three()), "3 complete");
    wait_until(weir_udp_measure(client).undelivered == 3);
    assert_contains(outcome_of(late), "is closed");
}

TEST(mistakes_are_named)
{
    open_pair((weir_udp_policy){0});
    assert_contains(send_all(client, weir_flux_just(weir_string(text("%70000s", "")))), "too long");
    assert_contains(send_all(server, three()), "expected a value of type datagram");
    assert_contains(
        send_all(server, weir_flux_just(weir_datagram_value(&(weir_datagram){.peer = "me"}))),
        "must be like 127.0.0.1:53");

    weir_error *error = weir_udp_bind(serving, "udp://127.0.0.1", (weir_udp_policy){0}, &server);
    assert_contains(error->message, "udp://127.0.0.1");
    weir_error_unref(error);
}

/* Finding a server, waiting for it, and finding it again. */
#include "client/balancer.h"
#include "client/pool.h"
#include "transport/certificates.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* This program is its own name service: every name is 127.0.0.`last_octet`. */
static atomic_uint last_octet = 1, look_ups;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int getaddrinfo(const char *name, const char *port, const struct addrinfo *hints,
                struct addrinfo **result)
{
    struct entry {
        struct addrinfo info;
        struct sockaddr_in address;
    } *entry = weir_alloc(sizeof *entry);

    entry->address.sin_family = AF_INET;
    entry->address.sin_port = htons(port ? (uint16_t)strtol(port, NULL, 10) : 0);
    if (inet_pton(AF_INET, name, &entry->address.sin_addr) != 1) {
        entry->address.sin_addr.s_addr = htonl(0x7f000000 | last_octet);
        look_ups++;
    }
    entry->info = (struct addrinfo){.ai_family = AF_INET,
                                    .ai_socktype = SOCK_STREAM,
                                    .ai_addrlen = sizeof entry->address,
                                    .ai_addr = (struct sockaddr *)&entry->address};
    *result = &entry->info;
    return 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void freeaddrinfo(struct addrinfo *info)
{
    weir_free(info);
}

static pool_member *connect_by_name(void)
{
    const char *port = strrchr(members[0].url, ':');
    return pool_member_connect(weir_loop_scope(loop), text("tcp://pool.test%s", port));
}

/* Waits for the client's only replica to fail a dial, and gives the time until its next. */
static weir_time next_pause(pool_member *client)
{
    const weir_balancer *balancer = pool_member_client(client)->balancer;
    wait_until(balancer->replicas && weir_timer_running(&balancer->replicas->redial));
    return balancer->replicas->redial.due - weir_now(loop);
}

TEST(a_call_waits_for_a_server_that_starts_later)
{
    use_real_clock();
    pool_member *client = connect_to(1, NULL);
    weir_probe *call = begin(ask(client));

    next_pause(client);
    start_member(0, NULL);
    ck_assert_uint_eq(replica_that_answers(call), 0);
}

TEST(a_call_that_finds_no_server_by_its_deadline_says_why)
{
    pool_member *client = connect_to(1, NULL);
    weir_probe *call = begin(weir_mono_with_deadline(ask(client), WEIR_SECONDS(2)));

    next_pause(client);
    weir_clock_advance(loop, WEIR_SECONDS(2));
    weir_error error = failure_of(call);
    ck_assert_int_eq(error.code, WEIR_DEADLINE_EXCEEDED);
    ck_assert(error.not_processed);
    assert_contains(error.message, "no connection");
    assert_contains(error.message, member_url(0));
}

TEST(a_mistake_in_the_target_fails_a_call_at_once)
{
    weir_scope *scope = weir_loop_scope(loop);
    weir_error error = failure_of(begin(ask(pool_member_connect(scope, "tpc://localhost:1"))));
    ck_assert_int_eq(error.code, WEIR_INVALID_ARGUMENT);
    assert_contains(error.message, "tpc");

    error = failure_of(begin(ask(pool_member_connect(scope, "my-pool"))));
    assert_contains(error.message, "WEIR_ADDRESS_MY_POOL is not set");
}

TEST(a_client_whose_certificate_is_refused_is_told_at_once)
{
    ck_assert_int_eq(chdir(scratch("")), 0);
    make_certificate((struct certificate){.file = "server", .names = "IP:127.0.0.1"});
    start_member(0, "tls://127.0.0.1:0?cert=server.pem&key=server.key&ca=server.pem");
    pool_member *client =
        pool_member_connect(weir_loop_scope(loop), text("%s?ca=server.pem", members[0].url));

    weir_error error = failure_of(begin(ask(client)));
    ck_assert_int_eq(error.code, WEIR_UNAUTHENTICATED);
    assert_contains(error.message, "certificate required");
}

TEST(a_name_is_found_in_the_environment)
{
    start_member(1, NULL);
    setenv("WEIR_ADDRESS_MY_POOL", member_url(1), 1);
    pool_member *client = pool_member_connect(weir_loop_scope(loop), "my-pool");
    ck_assert_uint_eq(replica_that_answers(begin(ask(client))), 1);
}

TEST(calls_beyond_the_limit_are_refused_at_once)
{
    pool_member *client = connect_to(1, &(weir_client_options){.most_calls = 1});
    weir_probe *waiting = begin(ask(client));

    weir_error error = failure_of(begin(ask(client)));
    ck_assert_int_eq(error.code, WEIR_RESOURCE_EXHAUSTED);
    ck_assert(error.not_processed);
    weir_probe_free(waiting);
}

TEST(the_client_follows_a_name_that_now_resolves_elsewhere)
{
    start_member(0, "tcp://127.0.0.1:0");
    start_member(1, text("tcp://127.0.0.2%s", strrchr(members[0].url, ':')));
    pool_member *client = connect_by_name();
    ck_assert_uint_eq(replica_that_answers(begin(ask(client))), 0);

    last_octet = 2;
    weir_clock_advance(loop, WEIR_SECONDS(5));
    wait_until(replica_that_answers(begin(ask(client))) == 1);
}

TEST(backoff_grows_though_addresses_are_refreshed)
{
    start_member(0, "tcp://127.0.0.1:0");
    last_octet = 3; /* where nothing listens */
    pool_member *client = connect_by_name();

    weir_time pause = 0;
    for (int dials = 0; dials < 30; dials++)
        weir_clock_advance(loop, pause = next_pause(client));
    ck_assert_uint_gt(look_ups, 3);
    ck_assert_int_gt(pause, WEIR_SECONDS(1));
}

TEST(calls_resume_within_seconds_of_a_long_outage)
{
    pool_member *client = connect_to(1, NULL);
    while (weir_now(loop) < WEIR_SECONDS(600))
        weir_clock_advance(loop, next_pause(client));

    weir_time pause = next_pause(client);
    ck_assert_int_le(pause, WEIR_SECONDS(2));
    start_member(0, NULL);
    weir_clock_advance(loop, pause);
    ck_assert_uint_eq(replica_that_answers(begin(ask(client))), 0);
}

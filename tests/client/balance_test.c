/* Which replica gets a call, and when it is sent again. */
#include "client/pool.h"

static pool_member *start_pool(unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        start_member(i, NULL);
    pool_member *client = connect_to(count, NULL);
    await_replicas(client, count);
    return client;
}

static weir_probe *begin_read(pool_member *client)
{
    return begin(pool_member_read(client, &POOL_QUESTION()));
}

TEST(idle_replicas_take_turns)
{
    pool_member *client = start_pool(3);
    for (int i = 0; i < 30; i++)
        replica_that_answers(begin(ask(client)));
    for (int i = 0; i < 3; i++)
        ck_assert_uint_eq(members[i].calls, 10);
}

TEST(a_call_goes_to_the_replica_with_the_fewest_outstanding)
{
    pool_member *client = start_pool(2);
    members[0].silent = true;
    weir_probe *first = begin(ask(client)), *second = begin(ask(client));
    wait_until(members[0].calls == 1 && members[1].calls == 1);
    wait_until(weir_probe_items(first).count + weir_probe_items(second).count == 1);

    for (int i = 0; i < 10; i++)
        ck_assert_uint_eq(replica_that_answers(begin(ask(client))), 1);
    weir_probe_free(first);
    weir_probe_free(second);
}

static unsigned owner_of(pool_member *client, int key)
{
    return replica_that_answers(begin(weir_mono_with_replica_key(ask(client), text("%d", key))));
}

TEST(a_key_moves_only_when_its_own_replica_goes)
{
    pool_member *client = start_pool(3), *other = connect_to(3, NULL);
    unsigned owners[60];
    for (int key = 0; key < 60; key++) {
        owners[key] = owner_of(client, key);
        ck_assert_uint_eq(owner_of(other, key), owners[key]);
    }
    for (int i = 0; i < 3; i++)
        ck_assert_uint_gt(members[i].calls, 0);

    stop_member(2);
    await_replicas(client, 2);
    for (int key = 0; key < 60; key++) {
        unsigned owner = owner_of(client, key);
        ck_assert(owners[key] == 2 ? owner != 2 : owner == owners[key]);
    }
}

TEST(clients_agree_on_keys_whatever_the_settings_in_their_urls)
{
    start_member(0, "tcp://127.0.0.1:0");
    start_member(1, "tcp://127.0.0.1:0");
    weir_scope *scope = weir_loop_scope(loop);
    pool_member *client = pool_member_connect(scope, text("%s,%s", members[0].url, members[1].url));
    pool_member *other = pool_member_connect(
        scope, text("%s?plaintext,%s?plaintext", members[0].url, members[1].url));

    for (int key = 0; key < 60; key++)
        ck_assert_uint_eq(owner_of(other, key), owner_of(client, key));
}

TEST(a_replica_that_restarts_rejoins_the_pool)
{
    use_real_clock();
    pool_member *client = start_pool(2);
    stop_member(1);
    await_replicas(client, 1);
    for (int i = 0; i < 4; i++)
        ck_assert_uint_eq(replica_that_answers(begin(ask(client))), 0);

    start_member(1, NULL);
    wait_until(replica_that_answers(begin(ask(client))) == 1);
}

TEST(a_failing_replica_is_set_aside_until_it_recovers)
{
    pool_member *client = start_pool(2);
    members[0].failure = WEIR_UNAVAILABLE;
    for (int i = 0; i < 40; i++) {
        weir_probe *call = begin(ask(client));
        ck_assert(weir_probe_await(call, SIZE_MAX));
        weir_probe_free(call);
    }
    ck_assert_uint_eq(members[0].calls, 5);

    members[0].failure = WEIR_OK;
    weir_clock_advance(loop, WEIR_SECONDS(1));
    for (int i = 0; i < 10; i++)
        replica_that_answers(begin(ask(client)));
    ck_assert_uint_eq(members[0].calls, 10);
}

TEST(a_replica_that_misses_the_callers_own_deadlines_is_set_aside)
{
    pool_member *client = start_pool(2);
    members[0].silent = true;
    for (unsigned i = 1; i <= 20; i++) {
        unsigned answered = members[1].calls;
        weir_probe *call = begin(weir_mono_with_deadline(ask(client), WEIR_MS(10)));

        wait_until(members[0].calls + members[1].calls == i);
        if (members[1].calls == answered)
            weir_clock_advance(loop, WEIR_MS(10));
        ck_assert(weir_probe_await(call, SIZE_MAX));
        weir_probe_free(call);
    }
    ck_assert_uint_eq(members[0].calls, 5);
}

TEST(a_resend_waits_longer_when_every_replica_is_set_aside)
{
    pool_member *client = start_pool(1);
    members[0].failure = WEIR_UNAVAILABLE;
    for (int i = 0; i < 5; i++)
        failure_of(begin(ask(client)));

    weir_probe *call = begin_read(client);
    failure_of(begin(ask(client))); /* so the read has failed too */
    weir_clock_advance(loop, WEIR_MS(60));
    failure_of(begin(ask(client)));
    ck_assert_uint_eq(members[0].calls, 8);

    members[0].failure = WEIR_OK;
    weir_clock_advance(loop, WEIR_MS(70));
    replica_that_answers(call);
}

TEST(a_call_that_may_have_run_is_not_sent_again)
{
    use_real_clock();
    pool_member *client = start_pool(2);
    members[0].failure = members[1].failure = WEIR_UNAVAILABLE;

    weir_error error = failure_of(begin(ask(client)));
    ck_assert_int_eq(error.code, WEIR_UNAVAILABLE);
    ck_assert(!error.not_processed);
    ck_assert_uint_eq(members[0].calls + members[1].calls, 1);
}

TEST(an_idempotent_call_goes_on_to_another_replica)
{
    use_real_clock();
    pool_member *client = start_pool(2);
    members[0].failure = WEIR_UNAVAILABLE;

    for (int i = 0; i < 4; i++)
        ck_assert_uint_eq(replica_that_answers(begin_read(client)), 1);
    ck_assert_uint_gt(members[0].calls, 0);
}

TEST(an_idempotent_call_is_not_repeated_for_its_own_mistake)
{
    pool_member *client = start_pool(1);
    members[0].failure = WEIR_NOT_FOUND;
    ck_assert_int_eq(failure_of(begin_read(client)).code, WEIR_NOT_FOUND);
    ck_assert_uint_eq(members[0].calls, 1);
}

TEST(retries_stop_when_their_budget_is_spent)
{
    use_real_clock();
    pool_member *client = start_pool(1);
    members[0].failure = WEIR_UNAVAILABLE;

    weir_probe *calls[300];
    for (size_t i = 0; i < WEIR_COUNT(calls); i++)
        calls[i] = begin_read(client);
    for (size_t i = 0; i < WEIR_COUNT(calls); i++)
        ck_assert_int_eq(failure_of(calls[i]).code, WEIR_UNAVAILABLE);
    ck_assert_uint_eq(members[0].calls, 300 + 100);
}

TEST(a_call_that_a_draining_replica_refuses_goes_to_another)
{
    use_real_clock();
    pool_member *client = start_pool(2);
    weir_probe *calls[20];

    for (size_t i = 0; i < WEIR_COUNT(calls); i++)
        calls[i] = begin(ask(client));
    weir_host_drain(members[0].host);
    for (size_t i = 0; i < WEIR_COUNT(calls); i++)
        replica_that_answers(calls[i]);
    ck_assert_uint_eq(members[0].calls + members[1].calls, WEIR_COUNT(calls));
}

/* Deadlines, closing, and callers on other threads. */
#include "client/pool.h"

#include <pthread.h>
#include <stdatomic.h>

TEST(a_unary_call_has_a_default_deadline)
{
    start_member(0, NULL);
    members[0].silent = true;
    weir_probe *call = begin(ask(connect_to(1, &(weir_client_options){.deadline = WEIR_MS(700)})));
    wait_until(members[0].calls == 1);

    weir_clock_advance(loop, WEIR_MS(699));
    assert_signals(call, "");
    weir_clock_advance(loop, WEIR_MS(1));
    ck_assert_int_eq(failure_of(call).code, WEIR_DEADLINE_EXCEEDED);
}

TEST(a_stream_that_goes_quiet_can_time_out_with_no_deadline)
{
    start_member(0, NULL);
    weir_flux *answers = pool_member_follow(connect_to(1, NULL), &POOL_QUESTION(.number = 3));
    weir_probe *probe =
        weir_probe_subscribe(loop, weir_flux_idle_timeout(answers, WEIR_SECONDS(2)));

    weir_probe_request(probe, 10);
    ck_assert(weir_probe_await(probe, 3));
    weir_clock_advance(loop, WEIR_SECONDS(2));
    ck_assert_int_eq(failure_of(probe).code, WEIR_DEADLINE_EXCEEDED);
}

TEST(closing_fails_calls_in_progress_and_later_ones)
{
    start_member(0, NULL);
    members[0].silent = true;
    pool_member *client = connect_to(1, NULL);
    weir_mono *later = ask(client);
    weir_probe *call = begin(ask(client));
    wait_until(members[0].calls == 1);

    pool_member_close(client);
    weir_error error = failure_of(call);
    ck_assert_int_eq(error.code, WEIR_UNAVAILABLE);
    ck_assert(!error.not_processed);
    assert_contains(failure_of(begin(later)).message, "closed");
}

TEST(each_subscription_makes_the_call_again)
{
    start_member(0, NULL);
    weir_mono *call = ask(connect_to(1, NULL));
    replica_that_answers(begin(weir_mono_ref(call)));
    replica_that_answers(begin(call));
    ck_assert_uint_eq(members[0].calls, 2);
}

enum {
    THREADS = 8,
    CALLS_EACH = 200
};

static pool_member *shared;
static atomic_uint finished, right;
static atomic_int next_number;

static void *call_and_check(void *unused)
{
    for (int i = 0; i < CALLS_EACH; i++) {
        int number = next_number++;
        weir_value reply;
        weir_mono *call = pool_member_ask(shared, &POOL_QUESTION(.number = number));
        weir_error *error = weir_mono_block(call, WEIR_SECONDS(30), &reply);
        right += !error && pool_as_answer(reply)->number == number;
        weir_error_unref(error);
        weir_drop(reply);
    }
    finished++;
    return NULL;
}

TEST(threads_share_one_client_and_each_gets_its_own_replies)
{
    use_real_clock();
    start_member(0, NULL);
    shared = pool_member_connect(NULL, member_url(0));

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, call_and_check, NULL), 0);
    wait_until(finished == THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_uint_eq(right, THREADS * CALLS_EACH);
    stop_member(0);
    pool_member_close(shared);
}

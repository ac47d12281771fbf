#include "support/process.h"

#include <weir/emitter.h>
#include <weir/operators.h>

#include <pthread.h>
#include <stdatomic.h>

static weir_probe *listen_to(weir_emitter *emitter, int64_t demand)
{
    return weir_probe_subscribe_in(weir_loop_scope(loop), weir_emitter_flux(emitter), demand);
}

static void expect_rest(weir_probe *probe, const char *signals)
{
    weir_probe_request(probe, WEIR_UNBOUNDED);
    assert_signals(probe, signals);
    weir_probe_free(probe);
}

static const char *const outcomes[] = {
    [WEIR_ON_OVERFLOW_BUFFER] = "0 1 2 error(resource_exhausted)",
    [WEIR_ON_OVERFLOW_ERROR] = "0 error(resource_exhausted)",
    [WEIR_ON_OVERFLOW_DROP] = "0 complete",
    [WEIR_ON_OVERFLOW_LATEST] = "0 5 complete",
    [WEIR_ON_OVERFLOW_DROP_OLDEST] = "0 4 5 complete",
    [WEIR_ON_OVERFLOW_WAIT] = "0 1 2 complete",
};

TEST_EACH(each_strategy_but_waiting_concerns_the_slow_subscriber_alone, WEIR_COUNT(outcomes))
{
    bool waits = round == WEIR_ON_OVERFLOW_WAIT;
    weir_emitter *emitter =
        weir_emitter_multicast(&(weir_buffering){(weir_on_overflow)round, 2}, 0);
    weir_probe *slow = listen_to(emitter, 1), *fast = listen_to(emitter, WEIR_UNBOUNDED);
    weir_emission last = WEIR_EMITTED;

    ck_assert_int_eq(weir_emitter_requested(emitter), 1);
    for (int i = 0; i < 6; i++) {
        last = weir_emitter_next(emitter, weir_int(i));
        weir_clock_advance(loop, 0);
    }
    if (round == WEIR_ON_OVERFLOW_ERROR)
        ck_assert_int_eq(last, WEIR_EMITTED); /* the slow one has left */
    else
        ck_assert_int_eq(last, waits ? WEIR_EMIT_FULL : WEIR_EMIT_DROPPED);
    weir_emitter_complete(emitter);
    ck_assert_int_eq(weir_emitter_next(emitter, weir_int(6)), WEIR_EMIT_CLOSED);
    weir_emitter_unref(emitter);
    expect_rest(slow, outcomes[round]);
    expect_rest(fast, waits ? "0 1 2 complete" : "0 1 2 3 4 5 complete");
}

TEST(a_late_subscriber_gets_the_history_and_nobody_is_called_from_inside_the_emission)
{
    weir_emitter *emitter = weir_emitter_multicast(NULL, 2);
    weir_emitter_next(emitter, weir_string("a"));
    weir_emitter_next(emitter, weir_string("b"));
    weir_emitter_next(emitter, weir_string("c"));
    weir_probe *probe = listen_to(emitter, 9);

    weir_emitter_next(emitter, weir_string("d"));
    assert_signals(probe, "\"b\" \"c\"");
    weir_emitter_fail(emitter, weir_error_new(WEIR_ABORTED, "no"));
    expect_rest(probe, "\"d\" error(aborted)");
    expect_rest(listen_to(emitter, 0), "\"c\" \"d\" error(aborted)");
    weir_emitter_unref(emitter);
}

TEST(a_unicast_emitter_queues_for_its_one_subscriber_and_closes_when_that_leaves)
{
    weir_emitter *emitter = weir_emitter_unicast(NULL);
    ck_assert_int_eq(weir_emitter_next(emitter, weir_int(1)), WEIR_EMITTED);
    weir_probe *first = listen_to(emitter, 0);

    expect_rest(listen_to(emitter, 0), "error(failed_precondition)");
    ck_assert_uint_eq(weir_emitter_subscribers(emitter), 1);
    expect_rest(first, "1");
    ck_assert_int_eq(weir_emitter_next(emitter, weir_int(2)), WEIR_EMIT_CLOSED);
    weir_emitter_unref(emitter);
}

TEST(a_queue_is_bounded_by_default)
{
    weir_emitter *emitter = weir_emitter_unicast(NULL);
    int accepted = 0;

    while (weir_emitter_next(emitter, weir_int(0)) == WEIR_EMITTED)
        accepted++;
    ck_assert_int_eq(accepted, 65536);
    ck_assert(weir_emitter_is_closed(emitter));
    weir_emitter_unref(emitter);
}

TEST(one_gives_its_first_item_to_early_and_late_subscribers)
{
    weir_emitter *emitter = weir_emitter_one();
    weir_probe *early = weir_probe_subscribe(loop, weir_mono_as_flux(weir_emitter_mono(emitter)));

    ck_assert_int_eq(weir_emitter_next(emitter, weir_int(1)), WEIR_EMITTED);
    ck_assert_int_eq(weir_emitter_next(emitter, weir_int(2)), WEIR_EMIT_CLOSED);
    expect_rest(early, "1 complete");
    expect_rest(listen_to(emitter, 0), "1 complete");
    weir_emitter_unref(emitter);
}

/* ---- Threads ---- */

enum {
    THREADS = 4,
    ITEMS_EACH = 25000
};

static atomic_int next_thread, threads_done;

static void *emit_many(void *emitter)
{
    int64_t first = next_thread++ * ITEMS_EACH;
    for (int64_t i = 0; i < ITEMS_EACH; i++)
        weir_emitter_next(emitter, weir_int(first + i));
    if (++threads_done == THREADS)
        weir_emitter_complete(emitter);
    weir_emitter_unref(emitter);
    return NULL;
}

static void *start_threads(void *threads, weir_emitter *emitter)
{
    for (int i = 0; i < THREADS; i++)
        pthread_create((pthread_t *)threads + i, NULL, emit_many, weir_emitter_ref(emitter));
    return threads;
}

static void join_threads(void *threads)
{
    for (int i = 0; i < THREADS; i++)
        pthread_join(((pthread_t *)threads)[i], NULL);
}

TEST_EACH(threads_that_outrun_the_loop_lose_nothing_and_keep_their_own_order, 2)
{
    pthread_t threads[THREADS];
    weir_producer producer = {threads, start_threads, .release = join_threads};
    if (round)
        producer.buffering = (weir_buffering){WEIR_ON_OVERFLOW_WAIT, 16};
    weir_probe *probe = weir_probe_subscribe_in(weir_loop_scope(loop), weir_flux_create(&producer),
                                                round ? 0 : WEIR_UNBOUNDED);

    for (size_t count = 1000; round && count <= THREADS * ITEMS_EACH; count += 1000) {
        weir_probe_request(probe, 1000);
        ck_assert(weir_probe_await(probe, count));
    }
    ck_assert(weir_probe_await(probe, SIZE_MAX));
    weir_list items = weir_probe_items(probe);
    ck_assert_uint_eq(items.count, THREADS * ITEMS_EACH);
    int64_t seen[THREADS] = {0};
    for (size_t i = 0; i < items.count; i++) {
        int64_t item = weir_as_int(items.items[i]);
        if (item % ITEMS_EACH != seen[item / ITEMS_EACH]++)
            ck_abort_msg("item %zu is out of order", i);
    }
    weir_probe_free(probe);
}

TEST(cancelling_frees_the_threads_that_wait)
{
    pthread_t threads[THREADS];
    weir_producer producer = {threads, start_threads, .release = join_threads,
                              .buffering = {WEIR_ON_OVERFLOW_WAIT, 1}};
    weir_probe *probe =
        weir_probe_subscribe_in(weir_loop_scope(loop), weir_flux_create(&producer), 5);

    ck_assert(weir_probe_await(probe, 5));
    ck_assert_int_eq(threads_done, 0);
    weir_probe_free(probe);
    ck_assert_int_eq(threads_done, THREADS);
}

/* ---- Hooks ---- */

struct script {
    int64_t next;
    weir_buffer log;
};

static void emit_requested(void *state, weir_emitter *emitter, int64_t count)
{
    struct script *script = state;
    weir_buffer_printf(&script->log, "request(%d) ", (int)count);
    while (count-- > 0)
        weir_emitter_next(emitter, weir_int(script->next++));
}

static void note_cancel(void *state)
{
    weir_buffer_printf(&((struct script *)state)->log, "cancel ");
}

static void note_release(void *state)
{
    weir_buffer_printf(&((struct script *)state)->log, "release");
}

TEST(a_producer_hears_of_requests_cancellation_and_release)
{
    struct script script = {0};
    weir_producer producer = {&script, NULL, emit_requested, note_cancel, note_release};
    weir_probe *probe =
        weir_probe_subscribe_in(weir_loop_scope(loop), weir_flux_push(&producer), 2);

    weir_probe_request(probe, 1);
    assert_signals(probe, "0 1 2");
    weir_probe_free(probe);
    ck_assert_str_eq(weir_buffer_text(&script.log), "request(2) request(1) cancel release");
    weir_buffer_free(&script.log);
}

static void *emit_more_than_fits(void *context, weir_emitter *emitter)
{
    for (int i = 0; i < 140000; i++)
        weir_emitter_next(emitter, weir_int(i));
    weir_fail(WEIR_ABORTED, "enough");
    return NULL;
}

TEST(what_a_hook_emits_on_demand_does_not_queue_and_its_failure_comes_last)
{
    weir_flux *flux = weir_flux_create(&(weir_producer){.start = emit_more_than_fits});
    weir_probe *probe = weir_probe_subscribe_in(weir_loop_scope(loop), flux, WEIR_UNBOUNDED);

    ck_assert_uint_eq(weir_probe_items(probe).count, 140000);
    ck_assert_int_eq(weir_probe_error(probe)->code, WEIR_ABORTED);
    weir_probe_free(probe);
}

static void *lend_emitter(void *emitter, weir_emitter *made)
{
    *(weir_emitter **)emitter = weir_emitter_ref(made);
    return NULL;
}

static void forbid_cancel(void *state)
{
    ck_abort_msg("a Mono that had its item was cancelled");
}

TEST(a_created_mono_ends_with_its_first_item_which_waits_for_demand)
{
    weir_emitter *emitter;
    weir_producer producer = {&emitter, lend_emitter, .cancel = forbid_cancel,
                              .buffering = {WEIR_ON_OVERFLOW_DROP}};
    weir_probe *probe = weir_probe_subscribe(loop, weir_mono_as_flux(weir_mono_create(&producer)));

    ck_assert_int_eq(weir_emitter_next(emitter, weir_int(1)), WEIR_EMITTED);
    ck_assert_int_eq(weir_emitter_next(emitter, weir_int(2)), WEIR_EMIT_CLOSED);
    weir_probe_request(probe, 2);
    assert_signals(probe, "1 complete");
    weir_probe_free(probe);
    weir_emitter_unref(emitter);
}

TEST(an_emitter_that_keeps_all_its_history_has_a_limit)
{
    weir_emitter *emitter = weir_emitter_multicast(NULL, WEIR_ALL_HISTORY);
    int64_t count = 0;

    while (count < 2000000 && weir_emitter_next(emitter, weir_int(count)) == WEIR_EMITTED)
        count++;
    ck_assert_int_eq(count, 1048576);
    weir_probe *probe =
        weir_probe_subscribe(loop, weir_flux_skip(weir_emitter_flux(emitter), count - 1));
    weir_probe_request(probe, 2);
    assert_signals(probe, "1048575 error(resource_exhausted)");
    weir_probe_free(probe);
    weir_emitter_unref(emitter);
}

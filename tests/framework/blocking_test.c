#include "support/test.h"

#include <weir/actor.h>
#include <weir/blocking.h>
#include <weir/hot.h>
#include <weir/operators.h>

#include <pthread.h>
#include <stdatomic.h>

static void assert_code(weir_error *error, weir_code code)
{
    ck_assert_ptr_nonnull(error);
    ck_assert_str_eq(weir_code_name(error->code), weir_code_name(code));
    weir_error_unref(error);
}

static weir_mono *never(void)
{
    return weir_flux_as_mono(weir_flux_never());
}

static weir_mono *echo(void *state, weir_actor *self, weir_value question)
{
    return weir_mono_just(question);
}

TEST(a_thread_can_wait_for_what_lives_on_its_own_loops)
{
    static const weir_actor_type echoer = {.answer = echo};
    weir_loop *second = weir_loop_new();
    weir_actor *actor = weir_actor_spawn(weir_loop_scope(second), &echoer, NULL);
    weir_flux *shared = weir_flux_share(weir_flux_range(0, 1000), weir_loop_scope(loop));
    weir_value result;

    assert_ok(weir_mono_block(weir_flux_count(weir_flux_ref(shared)), WEIR_FOREVER, &result));
    ck_assert_int_eq(weir_as_int(result), 1000);

    weir_future *future = weir_mono_to_future(weir_actor_ask(actor, weir_int(7), WEIR_FOREVER));
    assert_ok(weir_future_wait(future, WEIR_FOREVER, &result));
    ck_assert_int_eq(weir_as_int(result), 7);
    weir_future_unref(future);

    weir_iterator *iterator = weir_flux_iterate(shared, 0);
    ck_assert(weir_iterator_next(iterator, &result));
    assert_ok(weir_iterator_close(iterator));
    weir_loop_free(second);
    weir_actor_unref(actor);
}

TEST(block_gives_a_kept_value_nothing_or_an_error)
{
    weir_value result;
    assert_ok(weir_mono_block(weir_mono_just(weir_string("hello")), WEIR_FOREVER, &result));
    ck_assert_str_eq(weir_as_string(result), "hello");
    weir_drop(result);

    assert_ok(weir_mono_block(weir_mono_empty(), WEIR_SECONDS(30), &result));
    ck_assert(weir_is_none(result));
    assert_code(weir_mono_block(weir_mono_error(WEIR_NOT_FOUND, "no"), WEIR_FOREVER, &result),
                WEIR_NOT_FOUND);
    assert_code(weir_mono_block(never(), WEIR_MS(1), NULL), WEIR_DEADLINE_EXCEEDED);
}

static void wait_in_every_way(void *context, weir_value item)
{
    weir_error *error = weir_mono_block(never(), WEIR_FOREVER, NULL);
    assert_contains(error->message, "weir_mono_block would block a loop's thread");
    assert_code(error, WEIR_FAILED_PRECONDITION);

    weir_future *future = weir_future_new();
    assert_code(weir_future_wait(future, WEIR_FOREVER, NULL), WEIR_FAILED_PRECONDITION);
    weir_future_resolve(future, item);
    assert_ok(weir_future_wait(future, WEIR_FOREVER, NULL));
    weir_future_unref(future);

    weir_iterator *iterator = weir_flux_iterate(weir_flux_never(), 0);
    ck_assert(!weir_iterator_next(iterator, &item));
    assert_code(weir_iterator_close(iterator), WEIR_FAILED_PRECONDITION);
    *(bool *)context = true;
}

TEST(blocking_on_a_loop_is_an_error_that_says_so)
{
    bool returned = false;
    weir_flux_subscribe(weir_flux_range(0, 1), weir_loop_scope(loop),
                        &(weir_subscriber){.context = &returned, .next = wait_in_every_way});
    ck_assert(returned);
}

static void *block_often(void *wrong)
{
    for (int64_t i = 0; i < 300; i++) {
        weir_value result;
        weir_error *error = weir_mono_block(weir_mono_just(weir_int(i)), WEIR_FOREVER, &result);
        *(atomic_int *)wrong += error || weir_as_int(result) != i;
    }
    return NULL;
}

TEST(threads_that_block_at_once_get_their_own_results)
{
    pthread_t threads[4];
    atomic_int wrong = 0;
    for (size_t i = 0; i < WEIR_COUNT(threads); i++)
        pthread_create(&threads[i], NULL, block_often, &wrong);
    for (size_t i = 0; i < WEIR_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(wrong, 0);
}

static void settle(void *future, weir_value result, const weir_error *error)
{
    if (error)
        weir_future_reject(future, weir_error_ref(error));
    else
        weir_future_resolve(future, result);
}

TEST(a_completion_callback_gets_the_outcome)
{
    weir_future *good = weir_future_new(), *bad = weir_future_new();
    weir_mono_on_done(weir_mono_just(weir_int(7)), settle, good);
    weir_mono_on_done(weir_mono_error(WEIR_ABORTED, "no"), settle, bad);

    weir_value result;
    assert_ok(weir_future_wait(good, WEIR_FOREVER, &result));
    ck_assert_int_eq(weir_as_int(result), 7);
    assert_code(weir_future_wait(bad, WEIR_FOREVER, &result), WEIR_ABORTED);
    weir_future_unref(good);
    weir_future_unref(bad);
}

TEST(a_future_outlives_a_timeout_and_can_be_cancelled)
{
    weir_future *future = weir_mono_to_future(never());
    assert_code(weir_future_wait(future, WEIR_MS(1), NULL), WEIR_DEADLINE_EXCEEDED);
    ck_assert(!weir_future_is_done(future));

    weir_future_cancel(future);
    assert_code(weir_future_wait(future, WEIR_FOREVER, NULL), WEIR_CANCELLED);
    weir_future_unref(future);
}

TEST(a_future_is_a_mono_for_early_and_late_subscribers)
{
    weir_future *future = weir_future_new();
    weir_flux *flux = weir_mono_as_flux(weir_mono_from_future(weir_future_ref(future)));
    weir_probe *early = weir_probe_subscribe(loop, weir_flux_ref(flux));

    ck_assert(weir_future_resolve(future, weir_string("first")));
    ck_assert(!weir_future_reject(future, weir_error_new(WEIR_ABORTED, "too late")));
    weir_future_unref(future);
    weir_probe *late = weir_probe_subscribe_in(weir_loop_scope(loop), flux, 1);
    assert_signals(early, "");
    assert_signals(late, "\"first\" complete");
    weir_probe_request(early, 1);
    assert_signals(early, "\"first\" complete");
    weir_probe_free(early);
    weir_probe_free(late);
}

static void count_and_fail_at_5000(void *count, weir_value item, weir_sink *out)
{
    if (++*(_Atomic int64_t *)count > 5000)
        weir_fail(WEIR_DATA_LOSS, "the disk is gone");
    weir_emit(out, WEIR_LIST(item));
}

TEST_EACH(an_iterator_gives_every_item_and_then_the_error_without_running_far_ahead, 3)
{
    const uint32_t ahead = (const uint32_t[]){0, 7, 100}[round];
    _Atomic int64_t made = 0;
    weir_flux *flux = weir_flux_map(weir_flux_range(0, 9999), count_and_fail_at_5000, &made);
    weir_iterator *iterator = weir_flux_iterate(flux, ahead);

    int64_t taken = 0;
    for (weir_value item; weir_iterator_next(iterator, &item); taken++)
        if (weir_as_int(weir_list_at(item, 0)) != taken || made - taken > (ahead ? ahead : 4096))
            ck_abort_msg("item %lld is wrong, or too many are made", (long long)taken);
    ck_assert_int_eq(taken, 5000);
    assert_code(weir_iterator_close(iterator), WEIR_DATA_LOSS);
}

TEST(closing_an_iterator_early_cancels_the_stream)
{
    _Atomic int64_t made = 0;
    weir_flux *flux = weir_flux_map(weir_flux_range(0, 9999), count_and_fail_at_5000, &made);
    weir_iterator *iterator = weir_flux_iterate(flux, 1);
    weir_value item;

    ck_assert(weir_iterator_next(iterator, &item));
    assert_ok(weir_iterator_close(iterator));
    ck_assert_int_eq(made, 1);
}

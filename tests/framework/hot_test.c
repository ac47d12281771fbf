#include "support/process.h"

#include <weir/emitter.h>
#include <weir/hot.h>
#include <weir/operators.h>
#include <weir/reactive.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A source that the test drives by hand. */
static struct {
    int starts, stops;
    weir_emitter *emitter;
    weir_context context;
} manual;

static void *note_start(void *context, weir_emitter *emitter)
{
    manual.starts++;
    manual.emitter = emitter;
    return NULL;
}

static void note_stop(void *state)
{
    manual.stops++;
}

static weir_flux *manual_source(void)
{
    return weir_flux_create(&(weir_producer){.start = note_start, .release = note_stop});
}

static void emit(int64_t item)
{
    weir_emitter_next(manual.emitter, weir_int(item));
    weir_clock_advance(loop, 0);
}

static void finish(weir_error *error)
{
    weir_emitter_fail(manual.emitter, error);
    weir_clock_advance(loop, 0);
}

static weir_scope *root(void)
{
    return weir_loop_scope(loop);
}

static weir_probe *join(weir_flux *flux)
{
    return weir_probe_subscribe_in(root(), weir_flux_ref(flux), WEIR_UNBOUNDED);
}

static void leave(weir_probe *probe, const char *signals)
{
    assert_signals(probe, signals);
    weir_probe_free(probe);
}

TEST(share_runs_its_source_while_it_has_subscribers_and_then_starts_again)
{
    weir_flux *shared = weir_flux_share(manual_source(), root());
    ck_assert_int_eq(manual.starts, 0);
    weir_probe *first = join(shared);
    emit(1);
    weir_probe *second = join(shared);
    emit(2);
    leave(first, "1 2");
    emit(3);
    leave(second, "2 3");
    ck_assert(manual.starts == 1 && manual.stops == 1);

    weir_probe *third = join(shared);
    finish(NULL);
    weir_probe *fourth = join(shared);
    leave(third, "complete");
    emit(4);
    leave(fourth, "4");
    ck_assert_int_eq(manual.starts, 3);
    weir_flux_unref(shared);
}

TEST(cache_outlasts_its_subscribers_and_replays_the_history_and_the_error)
{
    weir_flux *cached = weir_flux_cache(manual_source(), root(), 2);
    leave(join(cached), "");
    for (int i = 0; i < 1000; i++)
        emit(i);
    weir_probe *late = join(cached);
    emit(1000);
    finish(weir_error_new(WEIR_ABORTED, "no"));
    leave(late, "998 999 1000 error(aborted)");
    leave(join(cached), "999 1000 error(aborted)");
    ck_assert_int_eq(manual.starts, 1);
    weir_flux_unref(cached);
}

TEST(a_whole_history_has_a_limit)
{
    weir_flux *cached = weir_flux_cache(weir_flux_range(0, INT64_MAX), root(), WEIR_ALL_HISTORY);
    weir_probe *probe = weir_probe_subscribe(loop, cached);

    weir_probe_request(probe, WEIR_UNBOUNDED);
    ck_assert_uint_eq(weir_probe_items(probe).count, 1 << 20);
    assert_contains(weir_probe_error(probe)->message, "cannot keep all the history");
    weir_probe_free(probe);
}

TEST(a_cached_mono_expires_and_forgets_a_failure)
{
    weir_flux *cached = weir_mono_as_flux(
        weir_mono_cache_for(weir_flux_as_mono(manual_source()), root(), WEIR_SECONDS(5)));
    weir_probe *probe = join(cached);
    finish(weir_error_new(WEIR_UNAVAILABLE, "not yet"));
    leave(probe, "error(unavailable)");

    probe = join(cached);
    emit(7);
    finish(NULL);
    leave(probe, "7 complete");
    weir_clock_advance(loop, WEIR_SECONDS(5) - 1);
    leave(join(cached), "7 complete");
    weir_clock_advance(loop, 1);
    leave(join(cached), "");
    ck_assert_int_eq(manual.starts, 3);
    weir_flux_unref(cached);
}

TEST(a_shared_mono_serves_those_who_ask_while_it_runs)
{
    weir_flux *shared =
        weir_mono_as_flux(weir_mono_share(weir_flux_as_mono(manual_source()), root()));
    weir_probe *first = join(shared);
    emit(7);
    weir_probe *second = join(shared);
    finish(NULL);
    leave(first, "7 complete");
    leave(second, "7 complete");
    ck_assert_int_eq(manual.starts, 1);

    leave(join(shared), "");
    ck_assert_int_eq(manual.starts, 2);
    weir_flux_unref(shared);
}

TEST(replay_runs_with_no_subscriber_once_connected_and_again_when_connected_after_its_end)
{
    weir_connectable *replayed = weir_flux_replay(manual_source(), root(), 2);
    weir_flux *flux = weir_connectable_flux(replayed);

    for (int run = 0; run < 2; run++) {
        weir_connect(replayed);
        weir_clock_advance(loop, 0);
        for (int i = 1; i <= 3; i++)
            emit(10 * run + i);
        finish(NULL);
        leave(join(flux), run ? "12 13 complete" : "2 3 complete");
    }
    weir_connectable_unref(replayed);
    weir_flux_unref(flux);
}

TEST(publish_waits_to_be_connected_and_can_be_disconnected)
{
    weir_connectable *published = weir_flux_publish(manual_source(), root());
    weir_flux *flux = weir_connectable_flux(published);
    weir_probe *probe = join(flux);
    ck_assert_int_eq(manual.starts, 0);

    weir_connect(published);
    weir_connect(published);
    weir_clock_advance(loop, 0);
    emit(1);
    weir_disconnect(published);
    weir_clock_advance(loop, 0);
    leave(probe, "1 error(cancelled)");
    ck_assert(manual.starts == 1 && manual.stops == 1);
    weir_connectable_unref(published);
    weir_flux_unref(flux);
}

static void count(void *counter, weir_value item, weir_sink *out)
{
    ++*(int *)counter;
    weir_emit(out, item);
}

TEST(the_slowest_subscriber_sets_the_pace_and_loses_nothing)
{
    int made = 0;
    weir_flux *source = weir_flux_map(weir_flux_range(0, 5000), count, &made);
    weir_flux *shared = weir_connectable_ref_count(weir_flux_publish(source, root()), 2);
    weir_probe *fast = join(shared);
    ck_assert_int_eq(made, 0);

    weir_probe *slow = weir_probe_subscribe(loop, shared);
    for (int taken = 0; taken < 2000; taken += 50) {
        ck_assert(made > taken && made <= taken + 256);
        ck_assert_uint_eq(weir_probe_items(fast).count, (size_t)made);
        weir_probe_request(slow, 50);
    }
    ck_assert_int_eq(weir_as_int(weir_probe_items(slow).items[1999]), 1999);
    weir_probe_free(slow);
    ck_assert_uint_eq(weir_probe_items(fast).count, 5000);
    weir_probe_free(fast);
}

static void note_context(void *context, weir_scope *scope, const weir_subscriber *subscriber)
{
    manual.context = *weir_scope_context(scope);
    weir_subscription_begin(scope, subscriber, &(weir_subscription_hooks){.cancel = note_stop});
}

TEST(the_source_has_an_empty_context_and_the_life_of_its_owner)
{
    weir_scope *owner = weir_scope_new(root());
    weir_flux *shared =
        weir_flux_share(weir_flux_from_publisher((weir_publisher){NULL, note_context}), owner);
    weir_flux *hurried = weir_flux_with_deadline(weir_flux_ref(shared), WEIR_MS(5));
    weir_probe *first = weir_probe_subscribe(loop, weir_flux_with_bearer(hurried, "secret"));
    weir_probe *second = join(shared);

    weir_clock_advance(loop, WEIR_MS(5));
    leave(first, "error(deadline_exceeded)");
    ck_assert(manual.context.deadline == WEIR_FOREVER && !manual.context.bearer);
    ck_assert_int_eq(manual.stops, 0);

    weir_scope_end(owner);
    weir_clock_advance(loop, 0);
    ck_assert_int_eq(manual.stops, 1);
    leave(second, "error(unavailable)");
    leave(join(shared), "error(unavailable)");
    weir_flux_unref(shared);
}

TEST(an_idle_hot_stream_does_not_keep_its_loop_running_and_may_outlive_it)
{
    weir_flux *cached = weir_flux_cache(weir_flux_range(0, 3), root(), 1);
    weir_flux_subscribe(weir_flux_ref(cached), root(), NULL);
    weir_loop_run(loop);

    use_real_clock();
    leave(join(cached), "2 complete");
    weir_flux_unref(cached);
}

static atomic_size_t visitors_done;

static void *come_and_go(void *shared)
{
    for (int visit = 0; visit < 20; visit++) {
        weir_loop *own = weir_loop_new();
        weir_probe *probe =
            weir_probe_subscribe_in(weir_loop_scope(own), weir_flux_ref(shared), 500);
        weir_probe_await(probe, 500);
        weir_list items = weir_probe_items(probe);
        if (items.count != 500 ||
            weir_as_int(items.items[499]) != weir_as_int(items.items[0]) + 499)
            abort();
        weir_probe_free(probe);
        weir_loop_free(own);
    }
    visitors_done++;
    return NULL;
}

TEST(subscribers_on_other_loops_come_and_go_and_see_no_gap)
{
    weir_flux *shared = weir_flux_share(weir_flux_range(0, INT64_MAX), root());
    pthread_t threads[3];

    for (size_t i = 0; i < WEIR_COUNT(threads); i++)
        pthread_create(&threads[i], NULL, come_and_go, shared);
    wait_until(visitors_done == WEIR_COUNT(threads));
    for (size_t i = 0; i < WEIR_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    weir_flux_unref(shared);
}

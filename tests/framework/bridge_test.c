#include "support/test.h"

#include <weir/blocking.h>
#include <weir/operators.h>
#include <weir/threads.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* What a map saw, on whichever loop it ran. */
struct witness {
    _Atomic(weir_loop *) loop;
    _Atomic int64_t count;
};

static void watch(void *context, weir_value item, weir_sink *out)
{
    struct witness *witness = context;
    witness->loop = weir_loop_current();
    witness->count++;
    weir_emit(out, item);
}

static void spell(void *context, weir_value item, weir_sink *out)
{
    char text[24];
    snprintf(text, sizeof text, "%lld", (long long)weir_as_int(item));
    weir_emit(out, weir_string(text));
}

static weir_flux *watched(int64_t count, struct witness *witness)
{
    return weir_flux_map(weir_flux_range(0, count), watch, witness);
}

static weir_probe *probe_all(weir_flux *flux)
{
    return weir_probe_subscribe_in(weir_loop_scope(loop), flux, WEIR_UNBOUNDED);
}

/* Returns once `far` has dealt with all that was posted to it before. */
static void catch_up(weir_loop *far)
{
    assert_ok(weir_mono_block(weir_mono_subscribe_on(weir_mono_empty(), far), WEIR_FOREVER, NULL));
}

TEST(the_source_runs_on_the_other_loop_and_makes_only_what_is_requested)
{
    weir_loop *far = weir_loop_start("far");
    struct witness witness = {0};
    weir_probe *probe =
        weir_probe_subscribe(loop, weir_flux_subscribe_on(watched(7, &witness), far));

    weir_probe_request(probe, 5);
    ck_assert(weir_probe_await(probe, 5));
    catch_up(far);
    assert_signals(probe, "0 1 2 3 4");
    ck_assert_int_eq(witness.count, 5);
    ck_assert_ptr_eq(witness.loop, far);

    weir_probe_request(probe, 5);
    ck_assert(weir_probe_await(probe, SIZE_MAX));
    assert_signals(probe, "5 6 complete");
    weir_probe_free(probe);
    weir_loop_free(far);
}

TEST(on_the_subscribers_own_loop_nothing_crosses)
{
    weir_probe *probe = probe_all(weir_flux_subscribe_on(weir_flux_range(0, 2), loop));
    assert_signals(probe, "0 1 complete");
    weir_probe_free(probe);
}

static bool has_64(void *context)
{
    return ((struct witness *)context)->count >= 64;
}

TEST(a_stalled_subscriber_with_unbounded_demand_stalls_the_source)
{
    weir_loop *far = weir_loop_new_virtual();
    struct witness witness = {0};
    weir_probe *probe = probe_all(weir_flux_subscribe_on(watched(1000000, &witness), far));

    for (int round = 0; round < 30; round++) {
        weir_clock_advance(far, 0);
        ck_assert_int_le(witness.count - (int64_t)weir_probe_items(probe).count, 4096);
        weir_clock_advance(loop, 0);
    }
    ck_assert_int_gt(witness.count, 4096);
    weir_loop_free(far);
    weir_probe_free(probe);
}

static void inflate(void *context, weir_value item, weir_sink *out)
{
    static const char megabyte[1 << 20];
    weir_emit(out, WEIR_BYTES(megabyte, sizeof megabyte));
}

static void count_item(void *count, weir_value item)
{
    ++*(int64_t *)count;
}

TEST(few_large_items_are_in_flight)
{
    weir_loop *far = weir_loop_new_virtual();
    struct witness witness = {0};
    int64_t received = 0;
    weir_flux *large = weir_flux_map(watched(1000, &witness), inflate, NULL);

    weir_flux_subscribe(weir_flux_subscribe_on(large, far), weir_loop_scope(loop),
                        &(weir_subscriber){.context = &received, .next = count_item});
    for (int round = 0; round < 4; round++) {
        weir_clock_advance(loop, 0);
        weir_clock_advance(far, 0);
    }
    ck_assert_int_gt(received, 0);
    ck_assert_int_le(witness.count - received, 8);
    weir_loop_free(far);
}

enum {
    SMALL_ITEMS = 20000
};

static void inflate_late(void *context, weir_value item, weir_sink *out)
{
    if (weir_as_int(item) < SMALL_ITEMS)
        weir_emit(out, item);
    else
        inflate(context, item, out);
}

static weir_flux *in_a_later_task(void *context, weir_value item, weir_scope *scope)
{
    return weir_flux_delay_subscription(weir_flux_just(item), 0);
}

static void enlist(void *context, weir_value item, weir_sink *out)
{
    weir_emit(out, WEIR_LIST(item));
}

TEST_EACH(few_items_are_in_flight_when_they_suddenly_grow, 3)
{
    weir_loop *far = weir_loop_new_virtual();
    struct witness witness = {0};
    int64_t received = 0;
    weir_flux *items = weir_flux_map(watched(SMALL_ITEMS + 50, &witness), inflate_late, NULL);

    if (round == 1)
        items = weir_flux_concat_map(items, in_a_later_task, NULL);
    if (round == 2)
        items = weir_flux_map(items, enlist, NULL);
    weir_flux_subscribe(weir_flux_subscribe_on(items, far), weir_loop_scope(loop),
                        &(weir_subscriber){.context = &received, .next = count_item});
    while (received < SMALL_ITEMS + 50) {
        weir_clock_advance(far, 0);
        ck_assert_int_le(witness.count - (received > SMALL_ITEMS ? received : SMALL_ITEMS), 10);
        weir_clock_advance(loop, 0);
    }
    weir_loop_free(far);
}

TEST(a_stream_fails_when_the_other_loop_is_freed_and_so_does_a_later_one)
{
    weir_loop *far = weir_loop_start("far");
    weir_flux *flux = weir_flux_subscribe_on(weir_flux_never(), far);
    weir_probe *early = weir_probe_subscribe(loop, weir_flux_ref(flux));

    weir_loop_free(far);
    weir_probe_request(early, 1);
    weir_probe *late = probe_all(flux);
    assert_signals(early, "error(unavailable)");
    assert_signals(late, "error(unavailable)");
    assert_contains(weir_probe_error(late)->message, "freed");
    weir_probe_free(early);
    weir_probe_free(late);
}

TEST(freeing_the_subscribers_loop_stops_the_source_first)
{
    weir_loop *far = weir_loop_start("far");
    struct witness *witness = weir_scope_alloc(weir_loop_scope(loop), sizeof *witness);

    weir_flux_subscribe(weir_flux_subscribe_on(watched(INT64_MAX, witness), far),
                        weir_loop_scope(loop), NULL);
    ck_assert(weir_loop_run_until(loop, has_64, witness, WEIR_SECONDS(30)));
    use_real_clock(); /* frees the witness, where a sanitizer would see a late visit */
    weir_loop_free(far);
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

TEST(the_subscribers_scope_is_held_until_the_other_loop_lets_go)
{
    weir_loop *far = weir_loop_new_virtual();
    weir_scope *scope = weir_scope_new(weir_loop_scope(loop));
    bool released = false;

    weir_scope_defer(scope, set_flag, &released);
    weir_flux_subscribe(weir_flux_subscribe_on(weir_flux_never(), far), scope, NULL);
    weir_clock_advance(far, 0);
    weir_scope_end(scope);
    weir_clock_advance(loop, 0);
    ck_assert(!released);

    weir_clock_advance(far, 0);
    weir_clock_advance(loop, 0);
    ck_assert(released);
    weir_loop_free(far);
}

static weir_flux *watch_section(void *witness, weir_flux *items)
{
    return weir_flux_map(items, watch, witness);
}

TEST(publish_on_moves_the_section_and_leaves_the_source)
{
    weir_loop *far = weir_loop_start("far");
    struct witness source = {0}, section = {0};
    weir_probe *probe =
        probe_all(weir_flux_publish_on(watched(3, &source), far, watch_section, &section));

    ck_assert(weir_probe_await(probe, SIZE_MAX));
    assert_signals(probe, "0 1 2 complete");
    ck_assert_ptr_eq(source.loop, loop);
    ck_assert_ptr_eq(section.loop, far);
    weir_probe_free(probe);
    weir_loop_free(far);
}

TEST_EACH(items_keep_their_order_whatever_is_requested_and_whoever_ends_first, 40)
{
    unsigned seed = (unsigned)round;
    weir_loop *first = weir_loop_start("first"), *second = weir_loop_start("second");
    struct witness witness = {0};
    weir_flux *flux = weir_flux_map(weir_flux_range(0, INT64_MAX), spell, NULL);
    flux =
        weir_flux_publish_on(weir_flux_subscribe_on(flux, first), second, watch_section, &witness);
    weir_probe *probe = weir_probe_subscribe(loop, flux);

    size_t requested = 0;
    for (int step = rand_r(&seed) % 8; step > 0; step--) {
        size_t count = 1 + (size_t)rand_r(&seed) % (step % 2 ? 5 : 900);
        weir_probe_request(probe, (int64_t)count);
        requested += count;
        ck_assert(weir_probe_await(probe, requested - (size_t)rand_r(&seed) % count));
    }
    if (round % 3 == 0)
        weir_probe_cancel(probe);
    weir_loop_free(round % 2 ? first : second);
    ck_assert(round % 3 == 0 || weir_probe_await(probe, SIZE_MAX));

    weir_list items = weir_probe_items(probe);
    ck_assert_uint_le(items.count, requested);
    for (size_t i = 0; i < items.count; i++)
        if (strtoull(weir_as_string(items.items[i]), NULL, 10) != i)
            ck_abort_msg("item %zu is %s", i, weir_as_string(items.items[i]));
    weir_probe_free(probe);
    use_real_clock();
    weir_loop_free(round % 2 ? second : first);
}

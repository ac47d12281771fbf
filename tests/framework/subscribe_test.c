#include "support/test.h"

#include <weir/operators.h>

static void twice(void *context, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_int(2 * weir_as_int(item)));
}

TEST(a_source_emits_only_what_is_requested)
{
    weir_probe *probe = weir_probe_subscribe(loop, weir_flux_map(weir_flux_range(1, 3), twice, 0));
    assert_signals(probe, "");
    weir_probe_request(probe, 2);
    assert_signals(probe, "2 4");
    weir_probe_request(probe, WEIR_UNBOUNDED);
    assert_signals(probe, "6 complete");
    weir_probe_free(probe);
}

TEST(a_wrong_type_fails_the_stream_and_names_both_types)
{
    weir_flux *flux = weir_flux_map(weir_flux_just(weir_string("seven")), twice, NULL);
    weir_probe *probe = weir_probe_subscribe_in(weir_loop_scope(loop), flux, 1);
    assert_signals(probe, "error(internal)");
    assert_contains(weir_probe_error(probe)->message, "type int, but got string");
    weir_probe_free(probe);
}

static void emit_two(void *context, weir_value item, weir_sink *out)
{
    weir_emit(out, item);
    weir_emit(out, item);
}

TEST(a_second_item_from_one_callback_is_an_error)
{
    weir_flux *flux = weir_flux_map(weir_flux_range(1, 3), emit_two, NULL);
    weir_probe *probe = weir_probe_subscribe_in(weir_loop_scope(loop), flux, 9);
    assert_signals(probe, "1 error(internal)");
    weir_probe_free(probe);
}

TEST(a_request_for_nothing_is_an_error)
{
    weir_probe *probe = weir_probe_subscribe(loop, weir_flux_never());
    weir_probe_request(probe, 0);
    assert_signals(probe, "error(invalid_argument)");
    weir_probe_free(probe);
}

TEST(a_chain_that_is_too_deep_fails_without_overflowing_the_stack)
{
    weir_flux *flux = weir_flux_range(0, 1);
    for (int i = 0; i < 200000; i++)
        flux = weir_flux_map(flux, twice, NULL);
    weir_probe *probe = weir_probe_subscribe(loop, flux);
    assert_signals(probe, "error(resource_exhausted)");
    weir_probe_free(probe);
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

TEST(ending_a_scope_cancels_its_subscriptions_and_then_frees_its_memory)
{
    weir_scope *outer = weir_scope_new(weir_loop_scope(loop));
    weir_scope *inner = weir_scope_new(outer);
    bool released = false;
    weir_scope_defer(inner, set_flag, &released);
    weir_flux *later = weir_flux_delay_subscription(weir_flux_range(0, 1), WEIR_MS(5));
    weir_probe *probe = weir_probe_subscribe_in(inner, later, 1);
    ck_assert_uint_eq(weir_clock_pending_timers(loop), 1);

    weir_scope_end(outer);
    ck_assert(released);
    ck_assert_uint_eq(weir_clock_pending_timers(loop), 0);
    assert_signals(probe, "");
    weir_probe_free(probe);
}

static void count_item(void *count, weir_value item)
{
    ++*(int64_t *)count;
}

TEST(a_loop_runs_until_its_subscriptions_are_over)
{
    use_real_clock();
    int64_t count = 0;
    weir_flux *flux = weir_flux_delay_subscription(weir_flux_range(0, 100000), WEIR_MS(2));
    weir_flux_subscribe(flux, weir_loop_scope(loop),
                        &(weir_subscriber){.context = &count, .next = count_item});
    weir_loop_run(loop);
    ck_assert_int_eq(count, 100000);
}

/* Timed operators, above all when their time comes and nobody has asked. */
#include "witness.h"

static weir_probe *unasked_for(weir_flux *flux, int ms)
{
    weir_probe *probe = weir_probe_subscribe(loop, flux);
    weir_clock_advance(loop, WEIR_MS(ms));
    assert_signals(probe, "");
    return probe;
}

static void expect_on_request(weir_probe *probe, int64_t count, const char *signals)
{
    weir_probe_request(probe, count);
    assert_signals(probe, signals);
}

TEST(a_timed_buffer_that_fires_with_no_demand_is_held_until_asked_for)
{
    weir_probe *probe = unasked_for(weir_flux_buffer_timeout(ticks(10, 5), 3, WEIR_MS(15)), 100);
    expect_on_request(probe, 1, "[0, 1]");
    expect_on_request(probe, 2, "[2, 3] [4] complete");
    weir_probe_free(probe);

    probe = unasked_for(weir_flux_buffer_time(ticks(10, 4), WEIR_MS(25)), 100);
    expect_on_request(probe, 2, "[0, 1] [2, 3] complete");
    weir_probe_free(probe);

    probe = unasked_for(weir_flux_buffer_by(ticks(10, 9), ticks(23, 2)), 100);
    expect_on_request(probe, 3, "[0, 1] [2, 3] complete");
    ck_assert_uint_eq(weir_clock_pending_timers(loop), 0);
    weir_probe_free(probe);
}

TEST(a_sample_with_no_demand_waits_and_the_next_is_fresh)
{
    weir_probe *probe = unasked_for(weir_flux_sample(ticks(10, 100), WEIR_MS(23)), 100);
    expect_on_request(probe, 2, "1");
    weir_clock_advance(loop, WEIR_MS(15));
    assert_signals(probe, "10");
    weir_probe_free(probe);
}

TEST(debounced_items_with_no_demand_all_wait)
{
    weir_probe *probe = unasked_for(weir_flux_sample_timeout(ticks(10, 3), WEIR_MS(5)), 100);
    expect_on_request(probe, 3, "0 1 2 complete");
    weir_probe_free(probe);
}

static weir_flux *listed(void *context, weir_value window, weir_scope *scope)
{
    return weir_mono_as_flux(weir_flux_collect_list(weir_as_flux(window)));
}

TEST(timed_windows_with_no_demand_wait_with_their_items)
{
    weir_flux *windows = weir_flux_window_time(ticks(25, 2), WEIR_MS(20));
    weir_probe *probe = unasked_for(weir_flux_concat_map(windows, listed, NULL), 100);
    expect_on_request(probe, 5, "[] [0] [1] complete");
    weir_probe_free(probe);
}

TEST(timed_windows_do_not_pile_up_without_limit)
{
    weir_flux *windows = weir_flux_window_time(ticks(5000, 1), WEIR_MS(1));
    weir_probe *probe = unasked_for(weir_mono_as_flux(weir_flux_count(windows)), 6000);
    expect_on_request(probe, 1, "256 complete");
    weir_probe_free(probe);
}

TEST(a_delayed_item_with_no_demand_waits)
{
    weir_probe *probe = unasked_for(weir_mono_as_flux(weir_mono_delay(WEIR_MS(5))), 100);
    expect_on_request(probe, 1, "0 complete");
    weir_probe_free(probe);
}

TEST(a_tick_with_no_demand_is_an_error_that_names_the_remedy)
{
    weir_probe *probe = probe_with(weir_flux_interval(WEIR_MS(10)), 1);
    weir_clock_advance(loop, WEIR_MS(20));
    assert_signals(probe, "0 error(resource_exhausted)");
    assert_contains(weir_probe_error(probe)->message, "on_backpressure_drop");
    weir_probe_free(probe);
}

TEST(a_timeout_runs_without_demand_and_an_idle_timeout_only_with_it)
{
    weir_probe *probe = probe_with(weir_flux_timeout(endless(), WEIR_MS(10)), 1);
    weir_clock_advance(loop, WEIR_MS(10));
    assert_signals(probe, "0 error(deadline_exceeded)");
    weir_probe_free(probe);

    weir_flux *one = weir_flux_concat(weir_flux_range(0, 1), weir_flux_never());
    probe = probe_with(weir_flux_idle_timeout(one, WEIR_MS(10)), 1);
    weir_clock_advance(loop, WEIR_MS(100));
    expect_on_request(probe, 1, "0");
    weir_clock_advance(loop, WEIR_MS(9));
    expect_on_request(probe, 1, ""); /* asking again does not restart the clock */
    weir_clock_advance(loop, WEIR_MS(1));
    assert_signals(probe, "error(deadline_exceeded)");
    weir_probe_free(probe);
}

TEST(delay_elements_loses_nothing_of_an_endless_source)
{
    assert_gives(weir_flux_take(weir_flux_delay_elements(endless(), WEIR_MS(7)), 3),
                 "0 1 2 complete");
}

TEST(another_stream_or_a_duration_can_open_and_close_a_stream)
{
    assert_gives(weir_flux_take_for(ticks(10, 9), WEIR_MS(25)), "0 1 complete");
    assert_gives(weir_flux_skip_for(ticks(10, 4), WEIR_MS(25)), "2 3 complete");
    assert_gives(weir_flux_take_until_other(ticks(10, 9), weir_flux_empty()), "complete");
    assert_gives(weir_flux_take_until_other(ticks(10, 9), failing(ticks(25, 0), WEIR_ABORTED)),
                 "error(aborted)");
    assert_gives(weir_flux_sample_first(ticks(10, 7), WEIR_MS(25)), "0 3 6 complete");
    assert_gives(weir_flux_sample_by(ticks(10, 7), ticks(33, 9)), "2 5 6 complete");
    assert_gives(weir_flux_with_latest_from(ticks(10, 4), ticks(17, 9)),
                 "[1, 0] [2, 0] [3, 1] complete");
}

TEST(items_can_be_stamped_with_the_time)
{
    assert_gives(weir_flux_timestamp(ticks(1, 2)), "[1000000, 0] [2000000, 1] complete");
    assert_gives(weir_flux_elapsed(ticks(1, 2)), "[1000000, 0] [1000000, 1] complete");
}

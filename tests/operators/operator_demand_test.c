/* What each operator asks of its source. */
#include "witness.h"

static weir_flux *silent(void)
{
    return witnessed(weir_flux_never());
}

static weir_flux *twice(void *context, weir_value item, weir_scope *scope)
{
    return weir_flux_of(item, item);
}

static weir_flux *for_ever(void *context, weir_value item, weir_scope *scope)
{
    return witnessed(endless());
}

/* Subscribes, requests 2 and then 3, and compares what the source was asked for at each step. */
static void check_requests(weir_flux *flux, const char *at_first, const char *for_two,
                           const char *for_three)
{
    weir_probe *probe = weir_probe_subscribe(loop, flux);
    ck_assert_str_eq(requests(), at_first);
    weir_probe_request(probe, 2);
    ck_assert_str_eq(requests(), for_two);
    weir_probe_request(probe, 3);
    ck_assert_str_eq(requests(), for_three);
    weir_probe_free(probe);
}

TEST(operators_of_one_item_at_a_time_pass_demand_on_exactly)
{
    check_requests(weir_flux_map(silent(), modulo, NUMBER(2)), "", "2", "3");
    check_requests(weir_flux_index(silent()), "", "2", "3");
    check_requests(weir_flux_retry(silent(), 1), "", "2", "3");
    check_requests(weir_flux_timeout(silent(), WEIR_MS(1)), "", "2", "3");
    check_requests(weir_flux_concat(weir_flux_range(0, 1), silent()), "", "1", "3");
}

TEST(a_dropped_item_is_replaced)
{
    check_requests(weir_flux_filter(witnessed(weir_flux_range(0, 4)), is_below, NUMBER(1)), "",
                   "2 1 1 1", "");
}

TEST(take_never_asks_for_more_than_it_takes)
{
    check_requests(weir_flux_take(silent(), 4), "", "2", "2");
    check_requests(weir_mono_as_flux(weir_flux_next(silent())), "", "1", "");
    check_requests(weir_mono_as_flux(weir_flux_single(silent())), "", "2", "");
    check_requests(weir_mono_as_flux(weir_flux_element_at(silent(), 6)), "", "7", "");
    witness.subscriptions = 0;
    assert_gives(weir_flux_take(silent(), 0), "complete");
    ck_assert_int_eq(witness.subscriptions, 0);
}

TEST(skip_asks_for_what_it_skips_with_the_first_request)
{
    check_requests(weir_flux_skip(silent(), 10), "", "12", "3");
    check_requests(weir_flux_skip_last(silent(), 10), "", "12", "3");
}

TEST(a_buffer_asks_for_just_what_fills_the_lists)
{
    check_requests(weir_flux_buffer(silent(), 4), "", "8", "12");
    check_requests(weir_flux_buffer_skip(silent(), 4, 1), "", "5", "3");
    check_requests(weir_flux_buffer_skip(silent(), 1, 4), "", "5", "12");
    check_requests(weir_flux_buffer(silent(), INT64_MAX / 2 + 1), "", "all", "all");
}

TEST(an_aggregate_asks_for_everything_once_it_is_asked)
{
    check_requests(weir_mono_as_flux(weir_flux_count(silent())), "", "all", "");
    check_requests(weir_flux_sort(silent(), NULL, NULL), "", "all", "");
    check_requests(weir_mono_as_flux(weir_flux_then(silent())), "all", "", "");
}

TEST(concat_map_reads_nothing_ahead)
{
    check_requests(weir_flux_concat_map(witnessed(endless()), twice, NULL), "", "1", "1 1");
    check_requests(weir_flux_concat_map(weir_flux_range(0, 2), for_ever, NULL), "", "2", "3");
    check_requests(weir_flux_delay_elements(witnessed(endless()), WEIR_MS(1)), "", "1", "");
}

TEST(flat_map_asks_for_its_concurrency_and_then_one_for_each_inner_that_ends)
{
    check_requests(weir_flux_flat_map(silent(), twice, NULL), "256", "", "");
    check_requests(weir_flux_flat_map_limited(witnessed(endless()), twice, NULL, 4), "4", "1", "1");
    check_requests(weir_flux_flat_map_sequential(witnessed(endless()), twice, NULL, 4), "4", "1",
                   "1");
}

TEST_EACH(each_of_several_inputs_is_prefetched_and_topped_up_in_batches, 3)
{
    weir_flux *fluxes[] = {
        weir_flux_flat_map(weir_flux_range(0, 1), for_ever, NULL),
        weir_flux_merge_sequential(witnessed(endless())),
        weir_flux_zip(witnessed(endless()), endless()),
    };
    weir_probe *probe = probe_with(weir_flux_ref(fluxes[round]), 23);
    ck_assert_str_eq(requests(), "32");
    weir_probe_request(probe, 1);
    ck_assert_str_eq(requests(), "24");

    weir_probe_free(probe);
    for (size_t i = 0; i < WEIR_COUNT(fluxes); i++)
        weir_flux_unref(fluxes[i]);
}

TEST(limit_rate_asks_for_three_quarters_at_a_time)
{
    check_requests(weir_flux_limit_rate(witnessed(endless()), 4), "4", "", "3");
    weir_probe_free(probe_with(weir_flux_limit_rate(witnessed(weir_flux_range(0, 20)), 8), 100));
    ck_assert_str_eq(requests(), "8 6 6 6");
}

TEST(those_that_must_see_every_item_ask_for_everything)
{
    check_requests(weir_flux_on_backpressure_drop(silent()), "all", "", "");
    check_requests(weir_flux_switch_map(silent(), twice, NULL), "all", "", "");
    check_requests(weir_flux_sample(silent(), WEIR_MS(1)), "all", "", "");
}

TEST(a_stalled_subscriber_stops_an_operator_that_reads_ahead)
{
    weir_flux *fluxes[] = {
        weir_flux_buffer_timeout(parcels(endless()), 4, WEIR_MS(1)),
        weir_flux_window(parcels(endless()), 4),
        weir_flux_window_time(parcels(endless()), WEIR_MS(1)),
        weir_flux_group_by(parcels(endless()), NULL, NULL),
        weir_flux_combine_latest(weir_flux_range(0, 1), parcels(endless())),
        weir_flux_join(weir_flux_range(0, 1), parcels(endless()), WEIR_FOREVER, 0),
    };
    for (size_t i = 0; i < WEIR_COUNT(fluxes); i++) {
        witness.produced = 0;
        weir_probe *probe = weir_probe_subscribe(loop, fluxes[i]);
        weir_clock_advance(loop, WEIR_SECONDS(1));
        ck_assert_int_gt(witness.produced, 0);
        ck_assert_int_le(witness.produced, WEIR_READ_AHEAD);
        assert_signals(probe, "");
        weir_probe_free(probe);
    }
}

TEST(the_default_backpressure_buffer_has_a_limit)
{
    weir_probe *probe =
        weir_probe_subscribe(loop, weir_mono_as_flux(weir_flux_count(weir_flux_on_error_complete(
                                       weir_flux_on_backpressure_buffer(witnessed(endless())),
                                       WEIR_CODE(WEIR_RESOURCE_EXHAUSTED)))));
    ck_assert_int_eq(witness.running, 0);
    weir_probe_request(probe, 1);
    assert_signals(probe, "1048576 complete");
    weir_probe_free(probe);
}

/* Windows and groups. */
#include "witness.h"

static weir_flux *listed(void *context, weir_value lane, weir_scope *scope)
{
    return weir_mono_as_flux(weir_flux_collect_list(weir_as_flux(lane)));
}

static weir_flux *counted(void *context, weir_value lane, weir_scope *scope)
{
    return weir_mono_as_flux(weir_flux_count(weir_as_flux(lane)));
}

static weir_flux *first_then_pause(void *context, weir_value lane, weir_scope *scope)
{
    return weir_flux_delay_elements(weir_flux_take(weir_as_flux(lane), 1), WEIR_MS(1));
}

static weir_flux *listed_later(void *context, weir_value lane, weir_scope *scope)
{
    return weir_flux_delay_subscription(listed(context, lane, scope), WEIR_MS(1));
}

static weir_flux *groups(weir_flux *source, int count)
{
    return weir_flux_group_by(source, modulo, NUMBER(count));
}

TEST(more_groups_than_flat_map_takes_is_an_error_that_names_the_cause)
{
    weir_flux *sizes =
        weir_flux_flat_map_limited(groups(witnessed(endless()), 5), counted, NULL, 4);
    weir_probe *probe = probe_with(sizes, WEIR_UNBOUNDED);

    assert_signals(probe, "error(resource_exhausted)");
    assert_contains(weir_probe_error(probe)->message, "there are 5 groups");
    assert_contains(weir_probe_error(probe)->message, "takes only 4 at once");
    ck_assert_int_eq(witness.running, 0);
    weir_probe_free(probe);

    assert_gives(weir_flux_flat_map(groups(endless(), 1000), counted, NULL),
                 "error(resource_exhausted)");
    assert_gives(weir_flux_concat_map(groups(endless(), 2), counted, NULL),
                 "error(resource_exhausted)");
}

TEST(groups_that_can_finish_may_wait_their_turn)
{
    assert_gives(weir_flux_concat_map(groups(weir_flux_range(0, 6), 3), listed, NULL),
                 "[0, 3] [1, 4] [2, 5] complete");

    weir_flux *firsts = weir_flux_flat_map_limited(
        weir_flux_group_by(weir_flux_range(0, 1000), NULL, NULL), first_then_pause, NULL, 2);
    assert_mono_gives(weir_flux_count(firsts), "1000 complete");
}

TEST(a_cancelled_group_opens_again_with_the_next_item_of_its_key)
{
    assert_gives(weir_flux_flat_map(groups(ticks(10, 4), 2), first_then_pause, NULL),
                 "0 1 2 3 complete");
}

static bool is_group_one(void *context, weir_value group)
{
    return weir_as_int(weir_group_key(group)) == 1;
}

TEST(groups_that_nobody_wants_do_not_hold_the_others_up)
{
    weir_flux *wanted = weir_flux_filter(groups(weir_flux_range(0, 3000), 3), is_group_one, NULL);
    assert_gives(weir_flux_flat_map(wanted, counted, NULL), "1000 complete");
}

TEST(a_window_may_be_subscribed_to_late)
{
    assert_gives(
        weir_flux_concat_map(weir_flux_window(weir_flux_range(0, 5), 2), listed_later, NULL),
        "[0, 1] [2, 3] [4] complete");

    weir_mono *windows = weir_flux_collect_list(weir_flux_window(weir_flux_range(0, 1000), 400));
    assert_gives(weir_flux_concat_map(weir_mono_flat_map_iterable(windows), counted, NULL),
                 "400 400 200 complete");
}

TEST(a_window_that_is_kept_with_no_subscriber_fails_at_a_limit)
{
    weir_flux *windows = weir_flux_window(weir_flux_range(0, WEIR_MOST_QUEUED + 1), INT64_MAX);
    assert_gives(weir_flux_concat_map(windows, listed_later, NULL), "error(resource_exhausted)");
}

TEST(a_window_fills_though_the_outer_stream_is_cancelled)
{
    weir_flux *two = weir_flux_take(weir_flux_window(witnessed(ticks(10, 99)), 3), 2);
    assert_gives(weir_flux_concat_map(two, listed, NULL), "[0, 1, 2] [3, 4, 5] complete");
    ck_assert_int_eq(witness.running, 0);
}

TEST(long_overlapping_windows_can_be_taken_one_at_a_time)
{
    weir_flux *windows = weir_flux_window_skip(weir_flux_range(0, 1000), 700, 300);
    assert_gives(weir_flux_concat_map(windows, counted, NULL), "700 700 400 100 complete");
}

static weir_flux *zipped_with_itself(void *context, weir_value lane, weir_scope *scope)
{
    return weir_flux_zip(weir_as_flux(lane), weir_as_flux(lane));
}

TEST(a_window_takes_one_subscriber)
{
    assert_gives(weir_flux_concat_map(weir_flux_window(endless(), 2), zipped_with_itself, NULL),
                 "error(failed_precondition)");
}

static weir_flux *contents(void *context, weir_value lane, weir_scope *scope)
{
    return weir_as_flux(lane);
}

TEST(a_slow_subscriber_of_a_group_slows_the_source)
{
    weir_probe *probe = probe_with(
        weir_flux_concat_map(weir_flux_window(parcels(endless()), INT64_MAX), contents, NULL), 10);
    ck_assert_int_le(witness.produced, 10 + WEIR_READ_AHEAD);
    weir_probe_request(probe, 1000);
    ck_assert_uint_eq(weir_probe_items(probe).count, 1010);
    ck_assert_int_le(witness.produced, 1010 + WEIR_READ_AHEAD);
    weir_probe_free(probe);
}

TEST(an_item_that_is_no_window_is_an_error)
{
    assert_gives(weir_flux_concat_map(weir_flux_range(0, 1), contents, NULL), "error(internal)");
    assert_gives(weir_flux_filter(weir_flux_range(0, 1), is_group_one, NULL), "error(internal)");
}

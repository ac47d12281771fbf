/* What operators give, where the recorded vectors have no case. */
#include "operators/dict.h"
#include "witness.h"

#include <stdlib.h>

static weir_mono *after(int ms, int64_t item)
{
    return weir_mono_delay_element(weir_mono_just(weir_int(item)), WEIR_MS(ms));
}

TEST(items_can_be_collected_to_a_map_or_a_set)
{
    assert_mono_gives(weir_flux_collect_map(weir_flux_range(1, 5), modulo, NULL, NUMBER(3)),
                      "{1: 4, 2: 5, 0: 3} complete");
    assert_mono_gives(weir_flux_collect_set(weir_flux_empty()), "{} complete");

    weir_flux *words = weir_flux_of(weir_string("a"), weir_string("b"), weir_string("a"));
    weir_probe *probe = probe_with(weir_mono_as_flux(weir_flux_collect_set(words)), 1);
    const weir_dict *set = weir_as_dict(weir_probe_items(probe).items[0]);
    ck_assert_uint_eq(weir_dict_count(set), 2);
    ck_assert(weir_dict_has(set, weir_string("b")) && !weir_dict_has(set, weir_string("c")));
    ck_assert(weir_is_none(weir_dict_get(set, weir_int(1))) &&
              weir_is_none(weir_dict_key_at(set, 2)));
    weir_probe_free(probe);
}

TEST(sets_are_equal_in_any_order)
{
    weir_flux *sets = weir_flux_concat(
        weir_mono_as_flux(weir_flux_collect_set(weir_flux_of(weir_int(1), weir_int(2)))),
        weir_mono_as_flux(weir_flux_collect_set(weir_flux_of(weir_int(2), weir_int(1)))),
        weir_mono_as_flux(weir_flux_collect_set(weir_flux_of(weir_int(2)))));
    assert_mono_gives(weir_flux_count(weir_flux_distinct(sets, NULL, NULL)), "2 complete");
}

TEST(the_table_agrees_with_an_array_under_random_adds_and_removes)
{
    weir_dict dict = {0};
    bool present[200] = {0};
    unsigned seed = 1;

    for (int step = 0; step < 20000; step++) {
        int key = rand_r(&seed) % (int)WEIR_COUNT(present);
        weir_entry *entry = weir_dict_find(&dict, weir_int(key));
        if (!entry != !present[key] || (entry && weir_as_int(entry->value) != -key))
            ck_abort_msg("key %d is wrong at step %d", key, step);
        if (entry)
            weir_dict_remove(&dict, entry);
        else
            weir_dict_add(&dict, weir_int(key), weir_int(-key));
        present[key] = !present[key];
    }
    weir_dict_clear(&dict);
}

static int by_tens(void *context, weir_value left, weir_value right)
{
    return (int)(weir_as_int(left) / 10 - weir_as_int(right) / 10);
}

TEST(a_sort_is_stable_and_refuses_values_that_have_no_order)
{
    weir_flux *items =
        weir_flux_of(weir_int(25), weir_int(19), weir_int(21), weir_int(11), weir_int(23));
    assert_mono_gives(weir_flux_collect_sorted_list(items, by_tens, NULL),
                      "[19, 11, 25, 21, 23] complete");
    assert_gives(weir_flux_sort(weir_flux_of(weir_int(1), weir_string("a")), NULL, NULL),
                 "error(internal)");
}

static void add_evens_up_to_five(void *context, weir_value total, weir_value item, weir_sink *out)
{
    if (weir_as_int(item) % 2 == 0)
        weir_emit(out, weir_int(weir_as_int(total) + weir_as_int(item)));
    if (weir_as_int(item) == 5)
        weir_complete(out);
}

TEST(a_reducer_may_leave_the_total_or_end_the_stream)
{
    assert_mono_gives(weir_flux_reduce(endless(), weir_int(0), add_evens_up_to_five, NULL),
                      "6 complete");
    assert_gives(weir_flux_scan(endless(), weir_none(), add_evens_up_to_five, NULL),
                 "0 0 2 2 6 6 complete");
}

TEST(a_pair_that_combines_to_nothing_uses_no_demand)
{
    weir_probe *probe =
        probe_with(weir_flux_zip_with(endless(), endless(), add_evens_up_to_five, NULL), 2);
    assert_signals(probe, "0 4");
    weir_probe_request(probe, 2);
    assert_signals(probe, "8 complete");
    weir_probe_free(probe);
}

TEST(monos_can_be_zipped_awaited_and_raced)
{
    assert_mono_gives(weir_mono_zip(after(3, 1), after(1, 2), after(2, 3)), "[1, 2, 3] complete");
    assert_mono_gives(weir_mono_zip(weir_mono_never(), weir_mono_empty()), "complete");
    assert_mono_gives(weir_mono_zip_all(NULL, 0), "complete");
    assert_mono_gives(
        weir_mono_then_return(weir_mono_when(after(1, 1), weir_mono_empty()), weir_int(7)),
        "7 complete");
    assert_mono_gives(weir_mono_when(after(1, 1), weir_mono_never()), "");
    assert_mono_gives(weir_mono_when(weir_mono_never(), weir_mono_error(WEIR_ABORTED, "no")),
                      "error(aborted)");
    assert_mono_gives(weir_mono_first_with_signal(after(2, 1), after(1, 2)), "2 complete");
    assert_mono_gives(weir_mono_first_with_value(weir_mono_error(WEIR_ABORTED, "no"), after(1, 2)),
                      "2 complete");
}

TEST(a_wide_zip_keeps_its_inputs_in_order)
{
    weir_flux *inputs[1000];
    for (size_t i = 0; i < WEIR_COUNT(inputs); i++)
        inputs[i] = weir_flux_range((int64_t)i, 40);
    weir_probe *probe = probe_with(weir_flux_zip_all(inputs, WEIR_COUNT(inputs)), WEIR_UNBOUNDED);

    ck_assert_uint_eq(weir_probe_items(probe).count, 40);
    ck_assert_int_eq(weir_as_int(weir_list_at(weir_probe_items(probe).items[39], 999)), 1038);
    weir_probe_free(probe);
}

static weir_mono *tenfold_later(void *context, weir_value item, weir_scope *scope)
{
    return after(1, 10 * weir_as_int(item));
}

static weir_flux *halves(void *context, weir_value item, weir_scope *scope)
{
    return weir_flux_range(2 * weir_as_int(item), weir_as_int(item) < 4 ? 2 : 0);
}

TEST(an_item_can_lead_to_further_streams)
{
    assert_mono_gives(weir_mono_flat_map(after(1, 2), tenfold_later, NULL), "20 complete");
    assert_mono_gives(weir_mono_zip_when(after(1, 2), tenfold_later, NULL), "[2, 20] complete");
    assert_gives(weir_mono_expand(after(1, 1), halves, NULL), "1 2 3 4 5 6 7 complete");
    assert_gives(weir_flux_delay_until(weir_flux_range(0, 2), halves, NULL), "0 1 complete");
    assert_gives(weir_flux_merge_sequential(weir_mono_as_flux(after(5, 1)), weir_flux_range(2, 1)),
                 "1 2 complete");
}

static weir_flux *hundred_from(void *context, weir_value item, weir_scope *scope)
{
    return weir_flux_range(100 * weir_as_int(item), 100);
}

TEST(flat_map_does_not_interleave_short_synchronous_inner_streams)
{
    weir_probe *probe =
        probe_with(weir_flux_flat_map(weir_flux_range(0, 200), hundred_from, NULL), WEIR_UNBOUNDED);
    weir_list items = weir_probe_items(probe);
    size_t in_order = 0;

    while (in_order < items.count && weir_as_int(items.items[in_order]) == (int64_t)in_order)
        in_order++;
    ck_assert_uint_eq(in_order, 20000);
    weir_probe_free(probe);
}

TEST(tests_can_start_a_stream_cut_it_and_answer_for_it)
{
    assert_gives(weir_flux_skip_until(weir_flux_of(weir_int(5), weir_int(1), weir_int(6)), is_below,
                                      NUMBER(2)),
                 "1 6 complete");
    assert_gives(weir_flux_buffer_until(weir_flux_of(weir_int(5), weir_int(1), weir_int(6)),
                                        is_below, NUMBER(2)),
                 "[5, 1] [6] complete");
    assert_mono_gives(weir_flux_has_elements(endless()), "true complete");
    assert_mono_gives(weir_mono_has_element(weir_mono_empty()), "false complete");
    assert_mono_gives(weir_flux_single_or_empty(weir_flux_empty()), "complete");
}

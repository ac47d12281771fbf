/* What generated headers offer, and messages as values. */
#include "awkward.weir.h"
#include "messages.h"

#include <weir/operators.h>

#include <math.h>

static char *signals_of(weir_flux *flux)
{
    weir_probe *probe = weir_probe_subscribe(loop, flux);
    weir_probe_request(probe, WEIR_UNBOUNDED);
    const weir_error *error = weir_probe_error(probe);
    char *signals = text("%s%s", weir_probe_signals(probe), error ? error->message : "");
    weir_probe_free(probe);
    return signals;
}

#define mono_signals(mono) signals_of(weir_mono_as_flux(mono))

TEST(a_literal_fills_in_defaults_and_presence)
{
    const Record *record = &PROTO_RECORD(.id = 1, .scale = 2);
    ck_assert_str_eq(json_of(weir_message(record)), "{\"id\":1,\"scale\":2}");
    ck_assert_str_eq(record->title, "a \"quoted\" ?\?/ title");
    ck_assert_mem_eq(record->seal.data, "\0\377\n", 3);
    ck_assert(record->ratio == -INFINITY && record->floor == INT64_MIN && record->open);
    ck_assert(record->ceiling == UINT64_MAX && record->level == RECORD__LEVEL__LOW);
    ck_assert_str_eq(MODERN_SCALARS().text, "");
}

TEST(getters_never_give_null)
{
    const Modern__Tree *empty = &MODERN_TREE();
    ck_assert_str_eq(modern_tree_get_label(modern_tree_get_left(empty))->text, "");
    ck_assert_str_eq(modern_tree_get_note(empty), "");
    ck_assert_str_eq(proto_record_get_name(&PROTO_RECORD()), "nobody");

    const Modern__Tree *numbered =
        &MODERN_TREE(.payload_case = MODERN__TREE__PAYLOAD_NUMBER, .number = 7);
    ck_assert_int_eq(modern_tree_get_number(numbered), 7);
    ck_assert_str_eq(modern_tree_get_word(numbered), "");
}

#define ASSERT_JSON(literal, json) \
    ck_assert_str_eq(signals_of(weir_flux_just(weir_message(&(literal)))), json " complete")

TEST(a_literal_has_each_member_that_it_names_even_if_that_is_zero)
{
    ASSERT_JSON(MODERN_TREE(.weight = 0), "{\"weight\":0}");
    ASSERT_JSON(MODERN_TREE(.weight = 3, .has_weight = false), "{}");
    ck_assert(!PROTO_RECORD(.open = false).open); /* whose default is true */
    ck_assert(PROTO_RECORD().open);
}

TEST(a_literal_chooses_the_member_of_a_oneof_that_it_names)
{
    ASSERT_JSON(MODERN_TREE(.number = 0), "{\"number\":\"0\"}");
    ASSERT_JSON(MODERN_TREE(.word = "hi"), "{\"word\":\"hi\"}");
    ASSERT_JSON(MODERN_TREE(.word = NULL), "{}");
}

TEST(a_name_in_a_string_or_an_inner_literal_sets_nothing)
{
    const Modern__Tree *tree =
        &MODERN_TREE(.note = "\", .weight = 1, .number", .n_children = (size_t)(',' == '"') + 1,
                     .children = (Modern__Tree *[]){&MODERN_TREE(.note = "", .weight = 0)});
    ck_assert(!tree->has_weight && !tree->payload_case && tree->children[0]->has_weight);
}

#define SEVEN .number = 7

static void emit_without_case(void *context, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_message(&MODERN_TREE(SEVEN)));
}

TEST(a_oneof_whose_member_a_macro_hides_fails_the_stream)
{
    assert_contains(signals_of(weir_flux_map(weir_flux_range(0, 1), emit_without_case, NULL)),
                    "but not .payload_case");
}

static void emit_weight(void *context, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_int(modern_as_tree(item)->weight));
}

TEST(a_message_of_another_type_fails_the_stream_and_names_both)
{
    char *signals =
        signals_of(weir_flux_map(weir_flux_just(weir_message(&MODERN_MAPS())), emit_weight, NULL));
    assert_contains(signals, "modern.Tree");
    assert_contains(signals, "modern.Maps");
}

TEST(a_kept_message_owns_all_that_it_points_at)
{
    char word[] = "old";
    Modern__Tree child = MODERN_TREE(.note = word);
    weir_value kept = weir_keep(
        weir_message(&MODERN_TREE(.n_children = 2, .children = (Modern__Tree *[]){&child, NULL},
                                  .scalars = &MODERN_SCALARS(.data = {3, (uint8_t *)word}))));
    memset(word, 'x', 3);
    child.note = NULL;
    ck_assert_str_eq(json_of(kept),
                     "{\"children\":[{\"note\":\"old\"},{}],\"scalars\":{\"data\":\"b2xk\"}}");
    weir_drop(kept);
}

TEST(maps_are_equal_in_any_order_and_are_searched_by_key)
{
    Modern__Maps__CountsEntry *one = &MODERN_MAPS_COUNTS_ENTRY(.key = "one", .value = 1);
    Modern__Maps__CountsEntry *two = &MODERN_MAPS_COUNTS_ENTRY(.key = "two", .value = 2);
    Modern__Maps__CountsEntry *entries[] = {one, two, one};
    const Modern__Maps *forwards = &MODERN_MAPS(.n_counts = 2, .counts = entries);
    const Modern__Maps *backwards = &MODERN_MAPS(.n_counts = 2, .counts = entries + 1);

    ck_assert(weir_value_equal(weir_message(forwards), weir_message(backwards)));
    ck_assert(weir_value_hash(weir_message(forwards)) == weir_value_hash(weir_message(backwards)));
    ck_assert(!weir_value_equal(weir_message(forwards),
                                weir_message(&MODERN_MAPS(.n_counts = 1, .counts = entries))));
    ck_assert_ptr_eq(modern_maps_find_counts(forwards, "two"), two);
    ck_assert_ptr_null(modern_maps_find_counts(forwards, "three"));
}

TEST(a_repeated_field_is_a_flux_that_obeys_demand)
{
    int32_t numbers[] = {-1, 2, 3};
    weir_probe *probe = weir_probe_subscribe(
        loop, modern_lists_int32s_flux(&MODERN_LISTS(.n_int32s = 3, .int32s = numbers)));
    numbers[0] = 0;
    weir_probe_request(probe, 2);
    assert_signals(probe, "-1 2");
    weir_probe_request(probe, 1);
    assert_signals(probe, "3 complete");
    weir_probe_free(probe);
}

TEST(a_flux_is_collected_into_a_repeated_field)
{
    Modern__Tree *children[] = {&MODERN_TREE(.weight = 1), &MODERN_TREE(.note = "b")};
    weir_flux *each =
        modern_tree_children_flux(&MODERN_TREE(.n_children = 2, .children = children));
    ck_assert_str_eq(mono_signals(modern_tree_collect_children(each, &MODERN_TREE(.weight = 9))),
                     "{\"children\":[{\"weight\":1},{\"note\":\"b\"}],\"weight\":9} complete");

    const Modern__Lists *none = &MODERN_LISTS();
    ck_assert_str_eq(mono_signals(modern_lists_collect_sint64s(weir_flux_range(-1, 2), none)),
                     "{\"sint64s\":[\"-1\",\"0\"]} complete");
    ck_assert_str_eq(mono_signals(modern_lists_collect_texts(weir_flux_empty(), none)),
                     "{} complete");
    assert_contains(mono_signals(modern_lists_collect_texts(weir_flux_range(0, 1), none)),
                    "string");
    assert_contains(mono_signals(modern_lists_collect_fixed32s(weir_flux_range(-1, 1), none)),
                    "-1 does not fit the field fixed32s");
}

TEST(the_result_of_collecting_waits_for_demand)
{
    weir_mono *all = modern_lists_collect_int32s(weir_flux_range(1, 2), &MODERN_LISTS());
    weir_probe *probe = weir_probe_subscribe(loop, weir_mono_as_flux(all));
    assert_signals(probe, "");
    weir_probe_request(probe, 1);
    assert_signals(probe, "{\"int32s\":[1,2]} complete");
    weir_probe_free(probe);
}

TEST(names_that_collide_in_c_keep_their_own_in_json)
{
    ck_assert_str_eq(
        json_of(weir_message(&AWKWARD_MARKET_DATA_V1_BETA_HTTP_REQUEST_V2(.base_ = 1, .errno_ = 2,
                                                                          .n_x = 3, .name = "upper",
                                                                          .name_ = "lower"))),
        "{\"base\":1,\"errno\":2,\"nX\":3,\"Name\":\"upper\",\"name\":\"lower\"}");
}

static weir_flux *watch(void *state, weir_call *call, const Modern__Tree *request)
{
    return weir_flux_just(weir_message(request));
}

TEST(a_handler_that_is_left_out_is_unimplemented)
{
    const weir_endpoints endpoints = MODERN_GARDEN_ENDPOINTS(.watch = watch);
    const weir_method *methods = modern_garden_interface.methods;
    weir_handler_input input = {.message = &MODERN_TREE(.weight = 4).base};

    ck_assert_str_eq(signals_of(weir_endpoints_invoke(&endpoints, &methods[1], NULL, NULL, input)),
                     "{\"weight\":4} complete");
    ck_assert_str_eq(signals_of(weir_endpoints_invoke(&endpoints, &methods[0], NULL, NULL, input)),
                     "error(unimplemented)modern.Garden.Plant is not implemented");
}

TEST(a_described_interface_loads_with_the_same_shapes)
{
    weir_buffer files = {0};
    weir_schema *schema;
    weir_interfaces_describe((const weir_interface *[]){&modern_garden_interface}, 1, &files);
    assert_ok(weir_schema_load(files.data, files.size, &schema));
    weir_buffer_free(&files);

    const weir_interface *garden = weir_schema_interface(schema, "modern.Garden");
    ck_assert_uint_eq(garden->method_count, 5);
    for (size_t i = 0; i < garden->method_count; i++)
        ck_assert(garden->methods[i].shape == i && modern_garden_interface.methods[i].shape == i);
    ck_assert_int_eq(garden->methods[0].idempotency, WEIR_IDEMPOTENT);
    ck_assert_ptr_nonnull(weir_schema_message(schema, "kinds.common.Money"));
    weir_schema_free(schema);
}

#include "codec/codec.h"
#include "codec/wire.h"
#include "messages.h"

/* Trees inside trees, each in the field `left`. */
static char *decode_nested(size_t levels)
{
    size_t room = 5 * levels;
    uint8_t *bytes = weir_alloc(room);
    size_t size = 0;
    for (size_t i = 0; i < levels; i++) {
        uint8_t head[11] = {2 << 3 | WEIR_WIRE_LENGTH};
        size_t length = 1 + weir_varint_write(head + 1, size);
        size += length;
        memcpy(bytes + room - size, head, length);
    }
    char *outcome = decoded(WEIR_PROTOBUF, &modern__tree__descriptor, bytes + room - size, size);
    weir_free(bytes);
    return outcome;
}

TEST(nesting_is_refused_past_a_hundred_levels)
{
    ck_assert_str_eq(decode_nested(100),
                     text("%s{}%s", repeated("{\"left\":", 100), repeated("}", 100)));
    assert_contains(decode_nested(101), "left.left: messages nest more than 100 levels deep");
    assert_contains(decode_nested(200000), "invalid_argument");
}

TEST(unknown_groups_count_as_nesting)
{
    char *groups = repeated("\x7b", 100000);
    assert_contains(decoded(WEIR_PROTOBUF, &modern__tree__descriptor, groups, strlen(groups)),
                    "nest more than 100 levels");
}

TEST(a_sub_message_given_many_times_merges_in_linear_memory)
{
    enum {
        TIMES = 200000
    };
    char *bytes = repeated("\x5a\x02\x08\x07", TIMES); /* lists { int32s: 7 } */
    weir_value message;
    assert_ok(weir_message_decode(WEIR_PROTOBUF, &modern__tree__descriptor, bytes, strlen(bytes),
                                  &message));
    ck_assert_uint_eq(modern_as_tree(message)->lists->n_int32s, TIMES);
    weir_drop(message);
}

TEST(a_small_input_cannot_ask_for_a_huge_message)
{
    enum {
        SIZE = 4 << 20
    };
    uint8_t *bytes = weir_alloc(SIZE);
    for (size_t i = 0; i < SIZE; i += 2)
        bytes[i] = 3 << 3 | WEIR_WIRE_LENGTH; /* an empty child */
    assert_contains(decoded(WEIR_PROTOBUF, &modern__tree__descriptor, bytes, SIZE),
                    "resource_exhausted");
    weir_free(bytes);
}

TEST(bad_text_is_refused_with_its_path)
{
    ck_assert_str_eq(from_wire(modern__tree, "\x1a\x00\x1a\x05\x0a\x03\x0a\x01\xff"),
                     "invalid_argument: cannot decode modern.Tree: children[1].label.text: the "
                     "text is not UTF-8");
    assert_contains(from_wire(modern__tree, "\x2a\x03x\0y"), "note: the text holds a NUL");
}

TEST(the_last_of_a_maps_equal_keys_wins)
{
    ck_assert_str_eq(from_wire(modern__maps, "\x0a\x05\x0a\x01k\x10\x01\x0a\x05\x0a\x01k\x10\x02"),
                     "{\"counts\":{\"k\":2}}");
}

TEST(a_missing_required_field_is_named)
{
    assert_contains(from_wire(record, "\x08\x01\x73\x74"),
                    "line[0].amount: the required field is missing");
}

TEST(unknown_fields_are_passed_on)
{
    static const char bytes[] = "\x08\x01\xa2\x06\x02hi";
    weir_value message;
    weir_buffer out = {0};
    assert_ok(weir_message_decode(WEIR_PROTOBUF, &record__descriptor, bytes, 7, &message));
    assert_ok(weir_message_encode(WEIR_PROTOBUF, weir_message_of(message), &out));
    ck_assert_str_eq(weir_buffer_text(&out), bytes);
    weir_buffer_free(&out);
    weir_drop(message);
}

TEST(an_arena_is_used_again_without_growing)
{
    char *bytes = repeated("\x1a\x02\x20\x01", 500);
    weir_arena arena = {0};
    weir_value messages[3];
    for (size_t i = 0; i < WEIR_COUNT(messages); i++)
        assert_ok(weir_arena_decode(&arena, WEIR_PROTOBUF, &modern__tree__descriptor, bytes,
                                    strlen(bytes), &messages[i]));
    ck_assert_ptr_eq(messages[1].as.object, messages[2].as.object);
    ck_assert_uint_eq(modern_as_tree(messages[2])->n_children, 500);
    weir_arena_free(&arena);
}

TEST_EACH(a_message_that_cannot_be_encoded_names_its_fault, 2)
{
    Modern__Tree circle = MODERN__TREE__INIT;
    circle.left = &circle;
    weir_buffer out = {0};

    weir_error *error = weir_message_encode((weir_encoding)round, &circle.base, &out);
    assert_contains(error->message, "nest more than 100 levels");
    weir_error_unref(error);
    error = weir_message_encode((weir_encoding)round, &MODERN_LISTS(.n_texts = 2).base, &out);
    assert_contains(error->message, "texts");
    weir_error_unref(error);
    ck_assert_uint_eq(out.size, 0);
    weir_buffer_free(&out);
}

TEST(protobuf_c_reads_the_generated_descriptors)
{
    const Modern__Tree *tree = &MODERN_TREE(.weight = 3, .label = &MODERN_TREE_LABEL(.text = "x"));
    uint8_t bytes[32];
    Modern__Tree *copy = modern__tree__unpack(NULL, modern__tree__pack(tree, bytes), bytes);
    ck_assert(weir_value_equal(weir_message(tree), weir_message(copy)));
    modern__tree__free_unpacked(copy, NULL);
}

TEST(a_large_nested_message_survives_encoding_and_outlives_its_input)
{
    enum {
        CHILDREN = 30000
    };
    static Modern__Tree *children[CHILDREN];
    Modern__Tree *twig = &MODERN_TREE(.left = &MODERN_TREE()), *leaf = &MODERN_TREE(.left = twig);
    const Modern__Tree tree =
        MODERN_TREE(.left = leaf, .n_children = CHILDREN, .children = children);
    weir_buffer bytes = {0};
    weir_value copy;

    for (size_t i = 0; i < CHILDREN; i++)
        children[i] = i % 3 ? leaf : twig;
    weir_buffer_append(&bytes, "!", 1);
    assert_ok(weir_message_encode(WEIR_PROTOBUF, &tree.base, &bytes));
    ck_assert_int_eq(bytes.data[0], '!');
    ck_assert_uint_eq(bytes.size - 1, protobuf_c_message_get_packed_size(&tree.base));
    assert_ok(weir_message_decode(WEIR_PROTOBUF, &modern__tree__descriptor, bytes.data + 1,
                                  bytes.size - 1, &copy));
    weir_buffer_free(&bytes);
    ck_assert(weir_value_equal(copy, weir_message(&tree)));
    weir_drop(copy);
}

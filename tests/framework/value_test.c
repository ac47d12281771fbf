#include "support/process.h"
#include "support/test.h"

#include "core/error.h"
#include "core/queue.h"
#include "core/spare.h"

#include <math.h>
#include <sys/resource.h>

static void assert_text(weir_value value, const char *expected)
{
    weir_buffer text = {0};
    weir_value_format(&text, value);
    ck_assert_str_eq(weir_buffer_text(&text), expected);
    weir_buffer_free(&text);
}

static void assert_raised(weir_code code, const char *part)
{
    weir_error *error = weir_take_raised();
    ck_assert_ptr_nonnull(error);
    ck_assert_int_eq(error->code, code);
    assert_contains(error->message, part);
    weir_error_unref(error);
}

TEST(keeping_copies_once_and_then_counts)
{
    char text[] = "borrowed";
    weir_value first = weir_keep(WEIR_LIST(weir_string(text), WEIR_BYTES(text, 3), weir_int(7)));
    weir_value second = weir_keep(first);
    memset(text, 'x', sizeof text - 1);

    ck_assert_ptr_eq(first.as.object, second.as.object);
    weir_drop(first);
    assert_text(second, "[\"borrowed\", b\"bor\", 7]");
    weir_drop(second);
}

struct point {
    int32_t x, y;
};

TEST(a_plain_struct_is_a_type_with_a_name_and_a_size)
{
    static const weir_type point_type = {.name = "point", .size = sizeof(struct point)};
    struct point point = {1, 2};
    weir_value kept = weir_keep(weir_object(&point_type, &point));

    ck_assert(weir_value_equal(kept, weir_object(&point_type, &point)));
    ck_assert(weir_value_hash(kept) == weir_value_hash(weir_object(&point_type, &point)));
    point.y = 3;
    ck_assert(!weir_value_equal(kept, weir_object(&point_type, &point)));
    ck_assert_int_eq(((const struct point *)weir_as_object(kept, &point_type))->y, 2);

    ck_assert_str_eq(weir_as_string(kept), "");
    assert_raised(WEIR_INTERNAL, "type string, but got point");
    weir_drop(kept);
}

TEST(values_of_one_type_have_an_order)
{
    weir_value ascending[][2] = {
        {weir_int(INT64_MIN), weir_int(INT64_MAX)},
        {weir_bool(false), weir_bool(true)},
        {weir_double(INFINITY), weir_double(NAN)},
        {weir_string("a"), weir_string("ab")},
        {WEIR_BYTES("", 0), WEIR_BYTES("\0", 1)},
        {WEIR_LIST(weir_int(1)), WEIR_LIST(weir_int(1), weir_int(0))},
    };
    for (size_t i = 0; i < WEIR_COUNT(ascending); i++) {
        ck_assert_int_lt(weir_value_compare(ascending[i][0], ascending[i][1]), 0);
        ck_assert_int_gt(weir_value_compare(ascending[i][1], ascending[i][0]), 0);
        ck_assert_int_eq(weir_value_compare(ascending[i][1], ascending[i][1]), 0);
        ck_assert(!weir_value_equal(ascending[i][0], ascending[i][1]));
    }
    weir_value_compare(weir_int(1), weir_bool(true));
    assert_raised(WEIR_INTERNAL, "int and bool have no order");
}

TEST(reading_past_the_end_of_a_list_fails_the_stream)
{
    ck_assert(weir_is_none(weir_list_at(WEIR_LIST(weir_int(1)), 1)));
    assert_raised(WEIR_OUT_OF_RANGE, "no item 1");
}

TEST(a_queue_keeps_its_order_as_it_wraps_and_grows)
{
    weir_queue queue = {0};
    int64_t pushed = 0, popped = 0;
    for (int i = 0; i < 200; i++) {
        for (int n = 0; n < 3; n++)
            weir_queue_push(&queue, weir_int(pushed++));
        for (int n = 0; n < 2; n++)
            ck_assert_int_eq(weir_as_int(weir_queue_pop(&queue)), popped++);
    }
    weir_queue_push(&queue, weir_string("left behind"));
    weir_queue_clear(&queue);
    ck_assert_uint_eq(queue.count, 0);
}

TEST(wrapping_an_error_keeps_its_code_and_origin)
{
    weir_error *error = weir_error_from(
        &(weir_error){.code = WEIR_NOT_FOUND, .message = "no cart", .origin = "shop.Carts.Get"});
    error = weir_error_wrap(error, "order %d", 7);
    ck_assert_int_eq(error->code, WEIR_NOT_FOUND);
    ck_assert_str_eq(error->message, "order 7: no cart");
    ck_assert_str_eq(error->origin, "shop.Carts.Get");
    weir_error_unref(error);
}

#ifndef WEIR_SANITIZED /* which must see every free */
static long page_faults(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

static void keep_and_drop_large_values(void)
{
    static const uint8_t content[4 << 20];
    weir_value kept[8];

    for (size_t i = 0; i < 8; i++)
        kept[i] = weir_keep(WEIR_BYTES(content, sizeof content));
    for (size_t i = 0; i < 8; i++)
        weir_drop(kept[i]);
}

TEST(the_memory_of_large_values_is_used_again_and_given_back_when_idle)
{
    keep_and_drop_large_values();
    long before = page_faults();
    keep_and_drop_large_values();
    ck_assert_int_lt(page_faults() - before, 100);

    weir_loop *idle = weir_loop_start("idle");
    wait_until(weir_spare_expire(0) == WEIR_FOREVER);
    weir_loop_free(idle);
}
#endif

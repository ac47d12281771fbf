/* The built-in types of value. */
#include <weir/value.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

/* ---- Numbers ---- */

static int compare_ints(const void *left, const void *right)
{
    return ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

static int compare_doubles(const void *left, const void *right)
{
    double first = *(const double *)left, second = *(const double *)right;
    return isunordered(first, second) ? !!isnan(first) - !!isnan(second) : ORDER(first, second);
}

static void format_int(weir_buffer *out, const void *object)
{
    weir_buffer_printf(out, "%" PRId64, *(const int64_t *)object);
}

static void format_bool(weir_buffer *out, const void *object)
{
    weir_buffer_printf(out, "%s", *(const int64_t *)object ? "true" : "false");
}

static void format_double(weir_buffer *out, const void *object)
{
    weir_buffer_printf(out, "%.15g", *(const double *)object);
}

const weir_type weir_int_type = {.name = "int", .compare = compare_ints, .format = format_int};
const weir_type weir_bool_type = {.name = "bool", .compare = compare_ints, .format = format_bool};
const weir_type weir_pointer_type = {.name = "pointer"};
const weir_type weir_double_type = {
    .name = "double",
    .compare = compare_doubles,
    .format = format_double,
};

/* ---- Strings ---- */

static size_t measure_string(const void *object)
{
    return strlen(object) + 1;
}

static uint64_t hash_string(const void *object)
{
    return weir_hash_bytes(object, strlen(object));
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(left, right);
}

static void format_string(weir_buffer *out, const void *object)
{
    weir_buffer_printf(out, "\"%s\"", (const char *)object);
}

const weir_type weir_string_type = {
    .name = "string",
    .measure = measure_string,
    .hash = hash_string,
    .compare = compare_strings,
    .format = format_string,
};

/* ---- Bytes ---- */

static size_t measure_bytes(const void *object)
{
    return sizeof(weir_bytes) + ((const weir_bytes *)object)->size;
}

static void copy_bytes(void *block, const void *object)
{
    const weir_bytes *bytes = object;
    weir_bytes *copy = block;

    *copy = (weir_bytes){(const uint8_t *)(copy + 1), bytes->size};
    if (bytes->size > 0)
        memcpy(copy + 1, bytes->data, bytes->size);
}

static uint64_t hash_bytes(const void *object)
{
    const weir_bytes *bytes = object;
    return weir_hash_bytes(bytes->data, bytes->size);
}

static int compare_bytes(const void *left, const void *right)
{
    const weir_bytes *first = left, *second = right;
    size_t common = first->size < second->size ? first->size : second->size;
    int order = common ? memcmp(first->data, second->data, common) : 0;
    return order ? order : ORDER(first->size, second->size);
}

static void format_bytes(weir_buffer *out, const void *object)
{
    const weir_bytes *bytes = object;

    weir_buffer_printf(out, "b\"");
    for (size_t i = 0; i < bytes->size; i++) {
        uint8_t byte = bytes->data[i];
        bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        weir_buffer_printf(out, plain ? "%c" : "\\x%02x", byte);
    }
    weir_buffer_printf(out, "\"");
}

const weir_type weir_bytes_type = {
    .name = "bytes",
    .measure = measure_bytes,
    .copy = copy_bytes,
    .hash = hash_bytes,
    .compare = compare_bytes,
    .format = format_bytes,
};

/* ---- Lists ---- */

static size_t measure_list(const void *object)
{
    return sizeof(weir_list) + ((const weir_list *)object)->count * sizeof(weir_value);
}

static void copy_list(void *block, const void *object)
{
    const weir_list *list = object;
    weir_list *copy = block;
    weir_value *items = (weir_value *)(copy + 1);

    for (size_t i = 0; i < list->count; i++)
        items[i] = weir_keep(list->items[i]);
    *copy = (weir_list){items, list->count};
}

static void destroy_list(void *copy)
{
    const weir_list *list = copy;
    for (size_t i = 0; i < list->count; i++)
        weir_drop(list->items[i]);
}

static bool lists_equal(const void *left, const void *right)
{
    const weir_list *first = left, *second = right;
    if (first->count != second->count)
        return false;
    for (size_t i = 0; i < first->count; i++)
        if (!weir_value_equal(first->items[i], second->items[i]))
            return false;
    return true;
}

static uint64_t hash_list(const void *object)
{
    const weir_list *list = object;
    uint64_t hash = list->count;
    for (size_t i = 0; i < list->count; i++)
        hash = hash * 31 + weir_value_hash(list->items[i]);
    return hash;
}

static int compare_lists(const void *left, const void *right)
{
    const weir_list *first = left, *second = right;
    for (size_t i = 0; i < first->count && i < second->count; i++) {
        int order = weir_value_compare(first->items[i], second->items[i]);
        if (order)
            return order;
    }
    return ORDER(first->count, second->count);
}

static void format_list(weir_buffer *out, const void *object)
{
    const weir_list *list = object;

    weir_buffer_printf(out, "[");
    for (size_t i = 0; i < list->count; i++) {
        if (i > 0)
            weir_buffer_printf(out, ", ");
        weir_value_format(out, list->items[i]);
    }
    weir_buffer_printf(out, "]");
}

const weir_type weir_list_type = {
    .name = "list",
    .measure = measure_list,
    .copy = copy_list,
    .destroy = destroy_list,
    .equal = lists_equal,
    .hash = hash_list,
    .compare = compare_lists,
    .format = format_list,
};

weir_value weir_list_at(weir_value list, size_t index)
{
    weir_list items = weir_as_list(list);
    if (index < items.count)
        return items.items[index];
    weir_fail(WEIR_OUT_OF_RANGE, "a list of %zu has no item %zu", items.count, index);
    return weir_none();
}

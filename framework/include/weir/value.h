/* Values: the items of streams and the messages of actors.
 *
 * A value is 16 bytes, and is passed by value. A callback only *borrows* it, so it may point at
 * the emitter's stack. Whoever stores one calls weir_keep(), and later weir_drop(). A kept value
 * is immutable, and may cross threads. */
#pragma once

#include <weir/error.h>
#include <weir/memory.h>

WEIR_BEGIN

typedef struct weir_value {
    uintptr_t tag; /* private: the type, and how the object is held. Zero is "none". */
    union {
        int64_t integer;
        double real;
        const void *object;
    } as;
} weir_value;

/* A type of object. A plain struct needs only `name` and `size`; it is then compared and hashed
 * by its bytes, padding included. The hooks may run on any thread. */
typedef struct weir_type {
    const char *name;
    size_t size;
    const char *(*name_of)(const void *object);    /* for a family, such as messages */
    size_t (*measure)(const void *object);         /* the bytes that `copy` needs */
    void (*copy)(void *block, const void *object); /* puts the copy at the start of `block` */
    void (*destroy)(void *copy);                   /* releases what `copy` holds elsewhere */
    bool (*equal)(const void *left, const void *right);
    uint64_t (*hash)(const void *object);
    int (*compare)(const void *left, const void *right);
    void (*format)(weir_buffer *out, const void *object);
} weir_type;

typedef struct weir_bytes {
    const uint8_t *data;
    size_t size;
} weir_bytes;

typedef struct weir_list {
    const weir_value *items;
    size_t count;
} weir_list;

extern const weir_type weir_int_type, weir_bool_type, weir_double_type, weir_pointer_type;
extern const weir_type weir_string_type, weir_bytes_type, weir_list_type;

/* ---- Holding ---- */

enum {
    WEIR_TAG_BORROWED = 1,
    WEIR_TAG_KEPT = 2,
    WEIR_TAG_BITS = 3
}; /* private */

weir_value weir_keep_object(weir_value value); /* private */
void weir_drop_object(weir_value value);       /* private */

/* Returns a value that lasts until it is dropped: a copy in one block the first time, and a count
 * after that. Numbers cost nothing. */
WEIR_MUST_USE static inline weir_value weir_keep(weir_value value)
{
    return value.tag & WEIR_TAG_BITS ? weir_keep_object(value) : value;
}

/* Gives up what weir_keep() returned. */
static inline void weir_drop(weir_value value)
{
    if (value.tag & WEIR_TAG_KEPT)
        weir_drop_object(value);
}

/* ---- Making. Nothing is copied: an object must outlive the borrowed value. ---- */

static inline weir_value weir_none(void)
{
    weir_value value = {0, {0}};
    return value;
}

static inline weir_value weir_int(int64_t integer)
{
    weir_value value = {(uintptr_t)&weir_int_type, {integer}};
    return value;
}

static inline weir_value weir_bool(bool truth)
{
    weir_value value = {(uintptr_t)&weir_bool_type, {truth}};
    return value;
}

static inline weir_value weir_double(double real)
{
    weir_value value = {(uintptr_t)&weir_double_type, {0}};
    value.as.real = real;
    return value;
}

/* Just an address: keeping it keeps nothing alive. */
static inline weir_value weir_pointer(void *pointer)
{
    weir_value value = {(uintptr_t)&weir_pointer_type, {0}};
    value.as.object = pointer;
    return value;
}

static inline weir_value weir_object(const weir_type *type, const void *object)
{
    weir_value value = {(uintptr_t)type | WEIR_TAG_BORROWED, {0}};
    value.as.object = object;
    return value;
}

static inline weir_value weir_string(const char *text)
{
    return weir_object(&weir_string_type, text ? text : "");
}

static inline weir_value weir_bytes_value(const weir_bytes *bytes)
{
    return weir_object(&weir_bytes_type, bytes);
}

static inline weir_value weir_list_value(const weir_list *list)
{
    return weir_object(&weir_list_type, list);
}

/* These last until the end of the enclosing block. */
#define WEIR_BYTES(data, size) weir_bytes_value(&(weir_bytes){(const uint8_t *)(data), (size)})
#define WEIR_LIST(...)                                              \
    weir_list_value(&(weir_list){(const weir_value[]){__VA_ARGS__}, \
                                 WEIR_COUNT(((const weir_value[]){__VA_ARGS__}))})

/* ---- Reading ----
 * Given a value of another type, weir_as_* fails the stream whose callback is running, with an
 * error that names both types, and returns a zero or an empty object. */

static inline const weir_type *weir_type_of(weir_value value) /* NULL for none */
{
    return (const weir_type *)(value.tag & ~(uintptr_t)WEIR_TAG_BITS);
}

static inline bool weir_is_none(weir_value value)
{
    return value.tag == 0;
}

const char *weir_type_name(weir_value value);

/* Reports, by weir_fail(), that `value` is not of the type named `expected`. */
__attribute__((cold)) void weir_fail_type(weir_value value, const char *expected);

static inline bool weir_expect(weir_value value, const weir_type *type)
{
    if (WEIR_LIKELY(weir_type_of(value) == type))
        return true;
    weir_fail_type(value, type->name);
    return false;
}

/* Private: the same for a number, whose tag is its type alone. */
static inline bool weir_expect_number(weir_value value, const weir_type *type)
{
    if (WEIR_LIKELY(value.tag == (uintptr_t)type))
        return true;
    weir_fail_type(value, type->name);
    return false;
}

static inline int64_t weir_as_int(weir_value value)
{
    return weir_expect_number(value, &weir_int_type) ? value.as.integer : 0;
}

static inline bool weir_as_bool(weir_value value)
{
    return weir_expect_number(value, &weir_bool_type) && value.as.integer;
}

static inline double weir_as_double(weir_value value)
{
    return weir_expect_number(value, &weir_double_type) ? value.as.real : 0;
}

static inline void *weir_as_pointer(weir_value value) /* NULL on a mismatch */
{
    return weir_expect(value, &weir_pointer_type) ? (void *)(uintptr_t)value.as.object : NULL;
}

static inline const void *weir_as_object(weir_value value, const weir_type *type) /* likewise */
{
    return weir_expect(value, type) ? value.as.object : NULL;
}

static inline const char *weir_as_string(weir_value value)
{
    return weir_expect(value, &weir_string_type) ? (const char *)value.as.object : "";
}

static inline weir_bytes weir_as_bytes(weir_value value)
{
    weir_bytes empty = {(const uint8_t *)"", 0};
    return weir_expect(value, &weir_bytes_type) ? *(const weir_bytes *)value.as.object : empty;
}

static inline weir_list weir_as_list(weir_value value)
{
    weir_list empty = {NULL, 0};
    return weir_expect(value, &weir_list_type) ? *(const weir_list *)value.as.object : empty;
}

/* Item `index` of a list, borrowed from it. Past the end, it fails the stream and gives none. */
weir_value weir_list_at(weir_value list, size_t index);

/* ---- Comparing and showing ---- */

/* Values of different types differ. Doubles are equal when their bits are. */
bool weir_value_equal(weir_value left, weir_value right);

/* Seeded afresh in each process, so a peer cannot choose keys that collide. */
uint64_t weir_value_hash(weir_value value);
uint64_t weir_hash_bytes(const void *data, size_t size);

/* Below, at or above zero. Lists compare item by item, a prefix first; NaN is the greatest
 * double. Values of different types, or of one that has no order, fail the stream. */
int weir_value_compare(weir_value left, weir_value right);

/* Appends text for people: 7, true, "text", [1, 2]. */
void weir_value_format(weir_buffer *out, weir_value value);

WEIR_END

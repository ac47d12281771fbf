/* What all values share. The built-in types are in types.c. */
#include "core/value.h"
#include "core/block.h"

#include <string.h>

/* Stands before the object of a kept value. */
struct kept {
    _Alignas(max_align_t) weir_references references;
    uint32_t block_size; /* it saturates, as only a small one must be exact */
    weir_annex *annex;
};

static struct kept *kept_of(weir_value value)
{
    return (struct kept *)value.as.object - 1;
}

static bool is_object(weir_value value)
{
    return value.tag & WEIR_TAG_BITS;
}

/* The hooks of a number take its address. */
static const void *object_of(const weir_value *value)
{
    return is_object(*value) ? value->as.object : &value->as;
}

weir_value weir_value_create(const weir_type *type, size_t size, void **object)
{
    struct kept *kept = weir_block_take(sizeof *kept + size);
    atomic_init(&kept->references, 1);
    kept->block_size = size < INT32_MAX ? (uint32_t)(sizeof *kept + size) : INT32_MAX;
    kept->annex = NULL;
    *object = kept + 1;
    return (weir_value){(uintptr_t)type | WEIR_TAG_KEPT, {.object = *object}};
}

void weir_annex_free(weir_annex *annex)
{
    for (weir_annex *older; annex; annex = older) {
        older = annex->older;
        weir_spare_give(annex, annex->size);
    }
}

void weir_value_set_annex(weir_value value, weir_annex *annex)
{
    kept_of(value)->annex = annex;
}

weir_value weir_keep_object(weir_value value)
{
    if (value.tag & WEIR_TAG_KEPT) {
        weir_references_add(&kept_of(value)->references);
        return value;
    }
    const weir_type *type = weir_type_of(value);
    size_t size = type->measure ? type->measure(value.as.object) : type->size;
    void *copy;
    weir_value kept = weir_value_create(type, size, &copy);

    if (type->copy)
        type->copy(copy, value.as.object);
    else
        memcpy(copy, value.as.object, size);
    return kept;
}

void weir_drop_object(weir_value value)
{
    struct kept *kept = kept_of(value);
    if (!weir_references_remove(&kept->references))
        return;
    if (weir_type_of(value)->destroy)
        weir_type_of(value)->destroy(kept + 1);
    weir_annex_free(kept->annex);
    weir_block_give(kept, kept->block_size);
}

const char *weir_type_name(weir_value value)
{
    const weir_type *type = weir_type_of(value);
    if (!type)
        return "none";
    return type->name_of ? type->name_of(object_of(&value)) : type->name;
}

void weir_fail_type(weir_value value, const char *expected)
{
    weir_fail(WEIR_INTERNAL, "expected a value of type %s, but got %s", expected,
              weir_type_name(value));
}

bool weir_value_equal(weir_value left, weir_value right)
{
    const weir_type *type = weir_type_of(left);
    if (type != weir_type_of(right))
        return false;
    if (!is_object(left))
        return left.as.integer == right.as.integer;
    if (type->equal)
        return type->equal(left.as.object, right.as.object);
    if (type->compare)
        return type->compare(left.as.object, right.as.object) == 0;
    return memcmp(left.as.object, right.as.object, type->size) == 0;
}

uint64_t weir_value_hash(weir_value value)
{
    const weir_type *type = weir_type_of(value);
    if (!is_object(value))
        return weir_hash_bytes(&value.as, sizeof value.as);
    if (type->hash)
        return type->hash(value.as.object);
    /* A type with an equality of its own may call different bytes equal. */
    return weir_hash_bytes(value.as.object, type->equal || type->compare ? 0 : type->size);
}

int weir_value_compare(weir_value left, weir_value right)
{
    const weir_type *type = weir_type_of(left);
    if (type && type == weir_type_of(right) && type->compare)
        return type->compare(object_of(&left), object_of(&right));

    weir_fail(WEIR_INTERNAL, "values of type %s and %s have no order", weir_type_name(left),
              weir_type_name(right));
    return 0;
}

void weir_value_format(weir_buffer *out, weir_value value)
{
    const weir_type *type = weir_type_of(value);
    if (type && type->format)
        type->format(out, object_of(&value));
    else
        weir_buffer_printf(out, "<%s>", weir_type_name(value));
}

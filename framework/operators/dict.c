#include "operators/dict.h"
#include "core/value.h"

/* The first slot that holds `content`, on the path of `hash`. */
static size_t slot_of(const weir_dict *dict, uint64_t hash, size_t content)
{
    size_t mask = dict->slot_count - 1, slot = hash & mask;
    while (dict->slots[slot] != content)
        slot = (slot + 1) & mask;
    return slot;
}

static void place(weir_dict *dict, size_t index)
{
    dict->slots[slot_of(dict, dict->entries[index].hash, 0)] = (uint32_t)index + 1;
}

static void grow(weir_dict *dict)
{
    if (dict->slot_count == 0)
        dict->seed = weir_random();
    dict->slot_count = dict->slot_count ? 4 * dict->slot_count : 16;
    dict->entries = weir_realloc(dict->entries, dict->slot_count / 2 * sizeof *dict->entries);
    weir_free(dict->slots);
    dict->slots = weir_alloc(dict->slot_count * sizeof *dict->slots);
    for (size_t i = 0; i < dict->count; i++)
        place(dict, i);
}

void weir_dict_add(weir_dict *dict, weir_value key, weir_value value)
{
    if (dict->count == dict->slot_count / 2)
        grow(dict);
    dict->entries[dict->count] =
        (weir_entry){weir_keep(key), weir_keep(value), weir_dict_hash(dict, key)};
    place(dict, dict->count++);
}

void weir_dict_remove(weir_dict *dict, weir_entry *entry)
{
    size_t index = (size_t)(entry - dict->entries), mask = dict->slot_count - 1;
    size_t slot = slot_of(dict, entry->hash, index + 1);

    /* The hole must not cut later entries off from the start of their paths. */
    dict->slots[slot] = 0;
    for (uint32_t later; (later = dict->slots[slot = (slot + 1) & mask]);) {
        dict->slots[slot] = 0;
        place(dict, later - 1);
    }
    weir_drop(entry->key);
    weir_drop(entry->value);
    if (index == --dict->count)
        return;
    *entry = dict->entries[dict->count];
    dict->slots[slot_of(dict, entry->hash, dict->count + 1)] = (uint32_t)index + 1;
}

void weir_dict_clear(weir_dict *dict)
{
    for (size_t i = 0; i < dict->count; i++) {
        weir_drop(dict->entries[i].key);
        weir_drop(dict->entries[i].value);
    }
    weir_free(dict->entries);
    weir_free(dict->slots);
    *dict = (weir_dict){0};
}

/* ---- As a value ---- */

static void copy_dict(void *block, const void *object)
{
    const weir_dict *dict = object;
    *(weir_dict *)block = (weir_dict){0};
    for (size_t i = 0; i < dict->count; i++)
        weir_dict_add(block, dict->entries[i].key, dict->entries[i].value);
}

static void destroy_dict(void *copy)
{
    weir_dict_clear(copy);
}

static bool dicts_equal(const void *left, const void *right)
{
    const weir_dict *first = left, *second = right;
    for (size_t i = 0; i < first->count; i++) {
        const weir_entry *match = weir_dict_find(second, first->entries[i].key);
        if (!match || !weir_value_equal(match->value, first->entries[i].value))
            return false;
    }
    return first->count == second->count;
}

static uint64_t hash_dict(const void *object)
{
    const weir_dict *dict = object;
    uint64_t hash = 0;
    for (size_t i = 0; i < dict->count; i++)
        hash += weir_mix(weir_value_hash(dict->entries[i].key),
                         weir_value_hash(dict->entries[i].value) | 1);
    return hash;
}

static void format_dict(weir_buffer *out, const void *object)
{
    const weir_dict *dict = object;

    weir_buffer_printf(out, "{");
    for (size_t i = 0; i < dict->count; i++) {
        weir_buffer_printf(out, "%s", i > 0 ? ", " : "");
        weir_value_format(out, dict->entries[i].key);
        weir_buffer_printf(out, ": ");
        weir_value_format(out, dict->entries[i].value);
    }
    weir_buffer_printf(out, "}");
}

const weir_type weir_dict_type = {
    .name = "dict",
    .size = sizeof(weir_dict),
    .copy = copy_dict,
    .destroy = destroy_dict,
    .equal = dicts_equal,
    .hash = hash_dict,
    .format = format_dict,
};

weir_value weir_dict_seal(weir_dict *dict)
{
    void *object;
    weir_value value = weir_value_create(&weir_dict_type, sizeof *dict, &object);
    *(weir_dict *)object = *dict;
    *dict = (weir_dict){0};
    return value;
}

const weir_dict *weir_as_dict(weir_value value)
{
    static const weir_dict empty;
    return weir_expect(value, &weir_dict_type) ? value.as.object : &empty;
}

size_t weir_dict_count(const weir_dict *dict)
{
    return dict->count;
}

bool weir_dict_has(const weir_dict *dict, weir_value key)
{
    return weir_dict_find(dict, key) != NULL;
}

weir_value weir_dict_get(const weir_dict *dict, weir_value key)
{
    const weir_entry *entry = weir_dict_find(dict, key);
    return entry ? entry->value : weir_none();
}

weir_value weir_dict_key_at(const weir_dict *dict, size_t index)
{
    return index < dict->count ? dict->entries[index].key : weir_none();
}

weir_value weir_dict_value_at(const weir_dict *dict, size_t index)
{
    return index < dict->count ? dict->entries[index].value : weir_none();
}

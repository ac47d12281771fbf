/* A hash table of kept values, for one thread. It starts zeroed, and its user enforces a bound.
 * Entries lie in a row, in the order they were added until one is removed. */
#pragma once

#include "core/random.h"

#include <weir/dict.h>

typedef struct weir_entry {
    weir_value key;
    weir_value value;
    uint64_t hash;
} weir_entry;

struct weir_dict {
    weir_entry *entries;
    uint32_t *slots; /* open addressing: an entry's index plus 1, or 0. At most half are used. */
    size_t count;
    size_t slot_count; /* 0, or a power of two */
    uint64_t seed;
};

static inline uint64_t weir_dict_hash(const weir_dict *dict, weir_value key)
{
    if (key.tag & WEIR_TAG_BITS)
        return weir_value_hash(key);
    uint64_t mixed = weir_mix((uint64_t)key.as.integer ^ dict->seed, 0x9e3779b97f4a7c15);
    return weir_mix(mixed, 0x9e3779b97f4a7c15);
}

/* The entry for `key`, valid until the table changes; or NULL. */
static inline weir_entry *weir_dict_find(const weir_dict *dict, weir_value key)
{
    if (dict->count == 0)
        return NULL;
    uint64_t hash = weir_dict_hash(dict, key);
    size_t mask = dict->slot_count - 1;

    for (size_t slot = hash & mask; dict->slots[slot]; slot = (slot + 1) & mask) {
        weir_entry *entry = &dict->entries[dict->slots[slot] - 1];
        bool is_same = entry->key.tag == key.tag && entry->key.as.integer == key.as.integer;
        if (is_same || (entry->hash == hash && weir_value_equal(entry->key, key)))
            return entry;
    }
    return NULL;
}

/* Keeps both. The table does not have `key` yet. */
void weir_dict_add(weir_dict *dict, weir_value key, weir_value value);

/* The last entry takes this one's place. */
void weir_dict_remove(weir_dict *dict, weir_entry *entry);

/* Drops everything. The table can be used again. */
void weir_dict_clear(weir_dict *dict);

/* Moves the contents into a kept value, for the caller to drop. */
weir_value weir_dict_seal(weir_dict *dict);

#include "message/map.h"

#include <stdlib.h>

#include <weir/memory.h>

struct ranked {
    const char *text; /* NULL for a key that is a number */
    uint64_t number;
    size_t position;
    void *entry;
};

static struct ranked rank(const weir_field *map, void *const *entries, size_t position)
{
    const weir_field *key = weir_map_key(map);
    const void *element = weir_field_member(weir_element_message(map, &entries[position]), key);
    struct ranked ranked = {.position = position, .entry = entries[position]};
    if (key->type == PROTOBUF_C_TYPE_STRING) {
        ranked.text = weir_element_string(key, element);
        return ranked;
    }
    ranked.number = weir_element_bits(key, element);
    if (key->type <= PROTOBUF_C_TYPE_SFIXED64) /* signed: put negative keys first */
        ranked.number ^= (uint64_t)1 << (8 * weir_element_size(key) - 1);
    return ranked;
}

static int compare_keys(const struct ranked *left, const struct ranked *right)
{
    if (left->text && right->text)
        return strcmp(left->text, right->text);
    return (left->number > right->number) - (left->number < right->number);
}

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *first = left;
    const struct ranked *second = right;
    int order = compare_keys(first, second);
    if (order != 0)
        return order;
    return first->position < second->position ? -1 : 1;
}

size_t weir_map_normalise(const weir_field *map, void **entries, size_t count)
{
    enum {
        ON_STACK = 32
    };
    struct ranked few[ON_STACK];
    struct ranked *ranks = count <= ON_STACK ? few : weir_alloc(count * sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        ranks[i] = rank(map, entries, i);
    qsort(ranks, count, sizeof *ranks, compare_ranked);

    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || compare_keys(&ranks[i], &ranks[i + 1]) != 0)
            entries[left++] = ranks[i].entry;
    }
    if (ranks != few)
        weir_free(ranks);
    return left;
}

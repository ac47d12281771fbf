/* The one source behind just, empty, range and from_array: items that are known in advance. */
#pragma once

#include "flux/operator.h"

typedef struct weir_items {
    weir_flux flux;
    int64_t count;
    int64_t start; /* of a range */
    bool is_range; /* if so, there are no `values` */
    bool has_objects;
    weir_value values[]; /* kept */
} weir_items;

extern const weir_operator weir_items_operator;

static inline weir_value weir_items_at(const weir_items *items, int64_t index)
{
    return items->is_range ? weir_int(items->start + index) : items->values[index];
}

/* The meters of one client's edges. */
#pragma once

#include "metrics/meter.h"

#include <weir/schema.h>

/* It starts zeroed, and is for one loop. */
typedef struct weir_edges {
    struct weir_edge {
        const weir_method *method;
        weir_meter *meter;
    } * items;
    size_t count;
} weir_edges;

weir_meter *weir_edges_add(weir_edges *edges, weir_loop *loop, const char *target,
                           const weir_method *method); /* private */

/* The meter for calls of `method`. It is labelled with `target`, less the settings of its URLs. */
static inline weir_meter *weir_edges_find(weir_edges *edges, weir_loop *loop, const char *target,
                                          const weir_method *method)
{
    for (size_t i = 0; i < edges->count; i++) {
        if (edges->items[i].method == method)
            return edges->items[i].meter;
    }
    return weir_edges_add(edges, loop, target, method);
}

void weir_edges_free(weir_edges *edges);

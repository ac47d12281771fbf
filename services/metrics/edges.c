#include "metrics/edges.h"

#include "core/utf8.h"
#include "metrics/registry.h"

#include <string.h>

/* A label has to be UTF-8, which a path need not be. */
static char *label_of(const char *target)
{
    const char *end = target + strlen(target);
    weir_buffer label = {0};

    while (target < end) {
        size_t length = weir_utf8_length(target, end);

        if (*target == '?')
            length = strcspn(target, ",");
        else
            weir_buffer_append(&label, length ? target : "_", length ? length : 1);
        target += length ? length : 1;
    }
    return weir_buffer_text(&label);
}

weir_meter *weir_edges_add(weir_edges *edges, weir_loop *loop, const char *target,
                           const weir_method *method)
{
    char *label = label_of(target);
    weir_meter *meter = weir_meter_find(loop, *label ? label : "other", method->name);

    weir_free(label);
    edges->items = weir_realloc(edges->items, (edges->count + 1) * sizeof *edges->items);
    edges->items[edges->count++] = (struct weir_edge){method, meter};
    return meter;
}

void weir_edges_free(weir_edges *edges)
{
    weir_free(edges->items);
}

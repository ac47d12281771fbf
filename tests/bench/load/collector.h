#pragma once

#include "traces.weir.h"

/* What a receipt for `batch` should say. */
static inline uint64_t count_attributes(const Traces__Batch *batch)
{
    uint64_t count = 0;

    for (size_t i = 0; i < batch->n_origins; i++) {
        const Traces__Origin *origin = batch->origins[i];
        for (size_t j = 0; j < origin->n_libraries; j++) {
            for (size_t k = 0; k < origin->libraries[j]->n_spans; k++)
                count += origin->libraries[j]->spans[k]->n_attributes;
        }
    }
    return count;
}

/* Items gathered in a weir_queue that is never popped, and so lie in a row. */
#pragma once

#include "core/queue.h"
#include "operators/arguments.h"

/* Keeps `item`; or, at the limit, fails the stage. */
static inline void weir_gather(weir_stage *stage, weir_queue *row, weir_value item)
{
    if (WEIR_LIKELY(row->count < row->capacity) || !weir_stage_overflows(stage, row->count))
        weir_queue_push(row, item);
}

static inline weir_list weir_gathered(const weir_queue *row)
{
    return (weir_list){row->items, row->count};
}

/* Drops the first `count` items, and moves the rest up. */
static inline void weir_gather_drop(weir_queue *row, size_t count)
{
    for (size_t i = 0; i < count; i++)
        weir_drop(row->items[i]);
    row->count -= count;
    if (row->count > 0)
        memmove(row->items, row->items + count, row->count * sizeof *row->items);
}

#include "core/queue.h"
#include "core/block.h"

static void free_ring(weir_queue *queue)
{
    if (queue->items)
        weir_block_give(queue->items, queue->capacity * sizeof(weir_value));
}

void weir_queue_grow(weir_queue *queue)
{
    size_t capacity = queue->capacity ? 2 * queue->capacity : 4;
    weir_value *items = weir_block_take(capacity * sizeof *items);

    for (size_t i = 0; i < queue->count; i++)
        items[i] = *weir_queue_at(queue, i);
    free_ring(queue);
    *queue = (weir_queue){.items = items, .count = queue->count, .capacity = capacity};
}

void weir_queue_clear(weir_queue *queue)
{
    while (queue->count > 0)
        weir_drop(weir_queue_pop(queue));
    free_ring(queue);
    *queue = (weir_queue){0};
}

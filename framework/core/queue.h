/* A first-in, first-out ring of kept values, for one thread. It starts zeroed, and grows as
 * needed: its user enforces a bound. */
#pragma once

#include <weir/value.h>

typedef struct weir_queue {
    weir_value *items;
    size_t head;
    size_t count;
    size_t capacity; /* 0, or a power of two */
} weir_queue;

void weir_queue_grow(weir_queue *queue);

/* Drops what is left and frees the ring. The queue can be used again. */
void weir_queue_clear(weir_queue *queue);

/* Where the item `index` places from the front is. */
static inline weir_value *weir_queue_at(const weir_queue *queue, size_t index)
{
    return &queue->items[(queue->head + index) & (queue->capacity - 1)];
}

/* Keeps `item`. */
static inline void weir_queue_push(weir_queue *queue, weir_value item)
{
    if (WEIR_UNLIKELY(queue->count == queue->capacity))
        weir_queue_grow(queue);
    *weir_queue_at(queue, queue->count++) = weir_keep(item);
}

/* The queue is not empty. The caller drops the result. */
static inline weir_value weir_queue_pop(weir_queue *queue)
{
    weir_value item = *weir_queue_at(queue, 0);
    queue->head++;
    queue->count--;
    return item;
}

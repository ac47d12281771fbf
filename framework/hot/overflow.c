/* What each overflow strategy does to one queue. */
#include "hot/emitter.h"

static int64_t most_surplus(const weir_buffering *buffering)
{
    switch (buffering->on_overflow) {
    case WEIR_ON_OVERFLOW_ERROR:
    case WEIR_ON_OVERFLOW_DROP:
        return 0;
    case WEIR_ON_OVERFLOW_LATEST:
        return 1;
    default:
        return buffering->capacity;
    }
}

bool weir_backlog_is_full(const weir_backlog *backlog, const weir_buffering *buffering)
{
    int64_t most = most_surplus(buffering);
    return weir_backlog_surplus(backlog) >= most ||
           (backlog->wanted > 0 && (int64_t)backlog->items.count >= WEIR_MOST_IN_TRANSIT + most);
}

bool weir_backlog_add(weir_backlog *backlog, const weir_buffering *buffering, weir_value item)
{
    weir_queue *items = &backlog->items;

    if (backlog->ended)
        return false;
    if (WEIR_LIKELY(!weir_backlog_is_full(backlog, buffering))) {
        weir_queue_push(items, item);
        return true;
    }
    switch (buffering->on_overflow) {
    case WEIR_ON_OVERFLOW_DROP:
        break;
    case WEIR_ON_OVERFLOW_LATEST:
        weir_drop(*weir_queue_at(items, --items->count));
        weir_queue_push(items, item);
        break;
    case WEIR_ON_OVERFLOW_DROP_OLDEST:
        weir_drop(weir_queue_pop(items));
        weir_queue_push(items, item);
        break;
    default:
        weir_backlog_end(backlog, weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                                                 "overflow: an item came with %zu still queued for "
                                                 "the subscriber, and no room for more",
                                                 items->count));
    }
    return false;
}

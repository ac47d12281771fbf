#include "threads/channel.h"
#include "core/block.h"

enum {
    SEGMENT_ITEMS = 63,
    SEGMENT_BYTES = (SEGMENT_ITEMS + 1) * sizeof(weir_value),

    LEAST_WINDOW = 8,
    MOST_WINDOW = 4096,
    WINDOW_BYTES = 2 * 1024 * 1024,
};

void weir_channel_init(weir_channel *channel)
{
    channel->writer.at = channel->reader.at = &channel->first[0];
    channel->writer.link = channel->reader.link = &channel->first[1];
    channel->window = LEAST_WINDOW;
    channel->next_measurement = 1; /* not the first item, which may be a Mono's */
}

static void enter_segment(struct weir_channel_cursor *cursor, weir_value *segment)
{
    cursor->at = segment;
    cursor->link = segment + SEGMENT_ITEMS;
}

static void free_segment(weir_channel *channel, weir_value *link)
{
    if (link != &channel->first[1])
        weir_block_give(link - SEGMENT_ITEMS, SEGMENT_BYTES);
}

void weir_channel_extend(weir_channel *channel)
{
    weir_value *segment = weir_block_take(SEGMENT_BYTES);
    *channel->writer.link = weir_pointer(segment);
    enter_segment(&channel->writer, segment);
}

void weir_channel_end(weir_channel *channel, weir_error *error)
{
    channel->error = error;
    atomic_store(&channel->published, channel->writer.count | WEIR_CHANNEL_ENDED);
}

void weir_channel_advance(weir_channel *channel)
{
    weir_value *link = channel->reader.link;
    enter_segment(&channel->reader, (weir_value *)link->as.object);
    free_segment(channel, link);
}

void weir_channel_measure(weir_channel *channel, weir_value item)
{
    size_t size = sizeof item;
    if (item.tag & WEIR_TAG_BITS) {
        const weir_type *type = weir_type_of(item);
        size += type->measure ? type->measure(item.as.object) : type->size;
    }
    /* It grows by steps, since one small item says little about the next, and shrinks at once. */
    int64_t window = (int64_t)(WINDOW_BYTES / size);
    if (window > 2 * channel->window)
        window = 2 * channel->window;
    window = window < LEAST_WINDOW ? LEAST_WINDOW : window > MOST_WINDOW ? MOST_WINDOW : window;

    channel->window = window;
    channel->next_measurement += (uint64_t)window / 8;
}

void weir_channel_clear(weir_channel *channel)
{
    for (weir_value item; weir_channel_read(channel, &item);)
        weir_drop(item);
    free_segment(channel, channel->reader.link);
    weir_error_unref(channel->error);
}

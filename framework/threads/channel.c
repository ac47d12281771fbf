#include "threads/channel.h"
#include "core/block.h"

#include <weir/dict.h>

enum {
    SEGMENT_ITEMS = 41,
    SEGMENT_BYTES = (SEGMENT_ITEMS + 1) * sizeof(weir_channel_slot),

    LEAST_WINDOW = 8,
    MOST_WINDOW = 4096,
    WINDOW_BYTES = 2 * 1024 * 1024,
};

static int64_t clamp(int64_t count, int64_t least, int64_t most)
{
    return count < least ? least : count > most ? most : count;
}

/* ---- The queue ---- */

void weir_channel_init(weir_channel *channel)
{
    channel->writer.at = channel->reader.at = &channel->first[0];
    channel->writer.link = channel->reader.link = &channel->first[1];
    channel->reach = LEAST_WINDOW;
    atomic_init(&channel->granted_bytes, WINDOW_BYTES);
}

static void enter_segment(struct weir_channel_cursor *cursor, weir_channel_slot *segment)
{
    cursor->at = segment;
    cursor->link = segment + SEGMENT_ITEMS;
}

static void free_segment(weir_channel *channel, weir_channel_slot *link)
{
    if (link != &channel->first[1])
        weir_block_give(link - SEGMENT_ITEMS, SEGMENT_BYTES);
}

void weir_channel_extend(weir_channel *channel)
{
    weir_channel_slot *segment = weir_block_take(SEGMENT_BYTES);
    channel->writer.link->item = weir_pointer(segment);
    enter_segment(&channel->writer, segment);
}

void weir_channel_end(weir_channel *channel, weir_error *error)
{
    channel->error = error;
    atomic_store(&channel->published, channel->writer.passed.items | WEIR_CHANNEL_ENDED);
}

void weir_channel_advance(weir_channel *channel)
{
    weir_channel_slot *link = channel->reader.link;
    enter_segment(&channel->reader, (weir_channel_slot *)link->item.as.object);
    free_segment(channel, link);
}

void weir_channel_clear(weir_channel *channel)
{
    for (weir_value item; weir_channel_read(channel, &item);)
        weir_drop(item);
    free_segment(channel, channel->reader.link);
    weir_error_unref(channel->error);
}

/* ---- Its bounds ---- */

size_t weir_channel_weigh(weir_value item)
{
    if (!(item.tag & WEIR_TAG_BITS))
        return sizeof item;
    const weir_type *type = weir_type_of(item);
    const void *object = item.as.object;
    size_t bytes = type->measure ? type->measure(object) : type->size;

    for (size_t i = 0; type == &weir_list_type && i < weir_as_list(item).count; i++)
        bytes += weir_channel_weigh(weir_list_at(item, i));
    for (size_t i = 0; type == &weir_dict_type && i < weir_dict_count(object); i++)
        bytes += weir_channel_weigh(weir_dict_key_at(object, i)) +
                 weir_channel_weigh(weir_dict_value_at(object, i));
    return bytes;
}

/* The window opens as items are read, so a reader that wants a few has few made for it. Both grants
 * are raised by at least a quarter of their window, so that the writer is seldom woken. */
bool weir_channel_grant(weir_channel *channel, int64_t demand)
{
    weir_tally read = channel->reader.passed, granted = weir_channel_granted(channel);
    int64_t window = clamp((int64_t)read.items, LEAST_WINDOW, MOST_WINDOW);
    int64_t credit = clamp(demand, 0, window) - (int64_t)(granted.items - read.items);
    bool wants_items = credit > 0 && (demand <= window || 4 * credit >= window);
    bool has_bytes = read.bytes + WINDOW_BYTES - granted.bytes >= WINDOW_BYTES / 4;

    if (wants_items)
        channel->granted_items = granted.items + (uint64_t)credit;
    if (has_bytes)
        channel->granted_bytes = read.bytes + WINDOW_BYTES;
    return wants_items || has_bytes;
}

int64_t weir_channel_first_draw(weir_channel *channel)
{
    channel->drawn = channel->granted_items; /* no more than the least window, as none is read */
    return (int64_t)channel->drawn;
}

/* A source that answers inside the request is as fast with a short reach. One that answers later,
 * with most of its reach at once, is far away, and needs a longer one. */
static void adapt_reach(weir_channel *channel)
{
    const struct weir_channel_cursor *writer = &channel->writer;
    size_t last_bytes = writer->passed.items > 0 ? writer->at[-1].bytes : 0;
    int64_t reach = 2 * channel->burst >= channel->reach ? 2 * channel->reach : channel->reach;

    if (last_bytes * (size_t)reach > WINDOW_BYTES)
        reach = (int64_t)(WINDOW_BYTES / last_bytes);
    channel->reach = (uint32_t)clamp(reach, LEAST_WINDOW, MOST_WINDOW);
    channel->burst = 0;
}

bool weir_channel_draw(weir_channel *channel, weir_stage *stage)
{
    weir_tally written = channel->writer.passed, granted = weir_channel_granted(channel);
    int64_t owed = (int64_t)(channel->drawn - written.items);
    int64_t undrawn = (int64_t)(granted.items - channel->drawn);

    adapt_reach(channel);
    bool may_draw = written.bytes < granted.bytes && 2 * owed <= channel->reach;
    int64_t count = may_draw ? clamp(undrawn, 0, channel->reach - owed) : 0;

    channel->drawn += (uint64_t)count;
    channel->holds_back = count < undrawn;
    if (count > 0)
        weir_stage_request(stage, count);
    return count > 0;
}

/* Items on their way from one thread to another, with no lock.
 *
 * The reader bounds the queue by the credit that it gives out: the lesser of its own demand and a
 * window, which follows the size of the items. The queue is a chain of segments, each with a link
 * in its last slot. The first is inside the channel, so a Mono's item needs no allocation. */
#pragma once

#include "threads/ending.h"

#define WEIR_CHANNEL_ENDED (UINT64_C(1) << 63)

struct weir_channel_cursor {
    weir_value *at;
    weir_value *link;
    uint64_t count;
};

typedef struct weir_channel {
    struct weir_channel_cursor writer;
    char writer_apart[64];

    _Atomic uint64_t published; /* the writer's count, and WEIR_CHANNEL_ENDED */
    weir_error *error;
    weir_value first[2];
    char reader_apart[64];

    struct weir_channel_cursor reader;
    uint64_t seen; /* the latest reading of `published` */
    uint64_t granted;
    uint64_t next_measurement;
    int64_t window;
} weir_channel;

/* `channel` is zeroed, and stays where it is. Clearing is for when both sides have finished. */
void weir_channel_init(weir_channel *channel);
void weir_channel_clear(weir_channel *channel);

/* ---- The writer ---- */

void weir_channel_extend(weir_channel *channel);

static inline void weir_channel_write(weir_channel *channel, weir_value item)
{
    if (WEIR_UNLIKELY(channel->writer.at == channel->writer.link))
        weir_channel_extend(channel);
    *channel->writer.at++ = weir_keep(item);
    atomic_store(&channel->published, ++channel->writer.count);
}

/* Consumes `error`, which is NULL for completion. */
void weir_channel_end(weir_channel *channel, weir_error *error);

/* ---- The reader ---- */

void weir_channel_advance(weir_channel *channel);
void weir_channel_measure(weir_channel *channel, weir_value item);

/* Returns false if no item is there. The caller drops `item`. */
static inline bool weir_channel_read(weir_channel *channel, weir_value *item)
{
    struct weir_channel_cursor *reader = &channel->reader;

    if (reader->count == (channel->seen & ~WEIR_CHANNEL_ENDED)) {
        channel->seen = atomic_load(&channel->published);
        if (reader->count == (channel->seen & ~WEIR_CHANNEL_ENDED))
            return false;
    }
    if (WEIR_UNLIKELY(reader->at == reader->link))
        weir_channel_advance(channel);
    *item = *reader->at++;
    if (WEIR_UNLIKELY(reader->count++ == channel->next_measurement))
        weir_channel_measure(channel, *item);
    return true;
}

/* After a read that found nothing: whether that is for good. `error` says how it ended. */
static inline bool weir_channel_is_over(const weir_channel *channel)
{
    return channel->seen & WEIR_CHANNEL_ENDED;
}

/* A step for weir_stage_drain(): passes on an item or the end. Only what was requested is there. */
static inline bool weir_channel_relay(weir_channel *channel, weir_stage *stage)
{
    weir_value item;

    if (weir_channel_read(channel, &item)) {
        weir_stage_deliver(stage, item);
        weir_drop(item);
        return true;
    }
    if (!weir_channel_is_over(channel))
        return false;
    weir_stage_end_with(stage, channel->error);
    return true;
}

/* How many more items to ask the writer for, which may be 0, given that the reader wants `demand`
 * beyond those that it has read. A demand above the window is passed on in large pieces. */
static inline int64_t weir_channel_credit(weir_channel *channel, int64_t demand)
{
    int64_t outstanding = (int64_t)(channel->granted - channel->reader.count);
    int64_t credit = (demand < channel->window ? demand : channel->window) - outstanding;

    if (credit <= 0 || (demand > channel->window && 4 * credit < channel->window))
        return 0;
    channel->granted += (uint64_t)credit;
    return credit;
}

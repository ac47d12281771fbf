/* Items on their way from one thread to another, with no lock.
 *
 * The reader bounds the queue by what it *grants*: so many items, the lesser of its own demand and
 * a window, and so many bytes. A request cannot be taken back, and the next item may be far larger
 * than the last, so the writer *draws* on the grant a little at a time.
 *
 * The queue is a chain of segments, each with a link in its last slot. The first is inside the
 * channel, so a Mono's item needs no allocation. */
#pragma once

#include "flux/operator.h"

#define WEIR_CHANNEL_ENDED (UINT64_C(1) << 63)

typedef struct weir_channel_slot {
    weir_value item; /* kept */
    size_t bytes;
} weir_channel_slot;

/* Counted from the start of the stream. */
typedef struct weir_tally {
    uint64_t items, bytes;
} weir_tally;

struct weir_channel_cursor {
    weir_channel_slot *at;
    weir_channel_slot *link;
    weir_tally passed;
};

typedef struct weir_channel {
    struct weir_channel_cursor writer;
    uint64_t drawn;  /* the items that the source has been asked for */
    uint32_t reach;  /* how many it may owe */
    uint32_t burst;  /* the items that came unprompted, since the last draw */
    bool holds_back; /* some of the grant has not been drawn */
    char writer_apart[64];

    _Atomic uint64_t published; /* the writer's count, and WEIR_CHANNEL_ENDED */
    weir_error *error;
    weir_channel_slot first[2];
    char reader_apart[64];

    struct weir_channel_cursor reader;
    uint64_t seen; /* the latest reading of `published` */
    char grant_apart[48];

    _Atomic uint64_t granted_items, granted_bytes;
} weir_channel;

/* `channel` is zeroed, and stays where it is. Clearing is for when both sides have finished. */
void weir_channel_init(weir_channel *channel);
void weir_channel_clear(weir_channel *channel);

/* ---- The writer ---- */

void weir_channel_extend(weir_channel *channel);
size_t weir_channel_weigh(weir_value item);

static inline void weir_channel_write(weir_channel *channel, weir_value item)
{
    struct weir_channel_cursor *writer = &channel->writer;
    size_t bytes = item.tag & WEIR_TAG_BITS ? weir_channel_weigh(item) : 0;

    if (WEIR_UNLIKELY(writer->at == writer->link))
        weir_channel_extend(channel);
    *writer->at++ = (weir_channel_slot){weir_keep(item), bytes};
    writer->passed.bytes += bytes;
    atomic_store(&channel->published, ++writer->passed.items);
}

/* Consumes `error`, which is NULL for completion. */
void weir_channel_end(weir_channel *channel, weir_error *error);

/* For a writer that makes each item itself: it may go on while it has room within a grant. */
static inline weir_tally weir_channel_granted(const weir_channel *channel)
{
    return (weir_tally){channel->granted_items, channel->granted_bytes};
}

static inline bool weir_channel_has_room(const weir_channel *channel, weir_tally grant)
{
    return channel->writer.passed.items < grant.items && channel->writer.passed.bytes < grant.bytes;
}

/* For a writer that is a stage. It subscribes with the first draw, passes on each item with
 * weir_channel_send(), and has a pump that drains weir_channel_draw(). */
int64_t weir_channel_first_draw(weir_channel *channel);
bool weir_channel_draw(weir_channel *channel, weir_stage *stage);

static inline void weir_channel_send(weir_channel *channel, weir_stage *stage, weir_value item)
{
    weir_channel_write(channel, item);
    if (channel->holds_back && !stage->draining) {
        channel->burst++;
        weir_stage_schedule(stage);
    }
}

/* ---- The reader ---- */

void weir_channel_advance(weir_channel *channel);

/* Returns false if no item is there. The caller drops `item`. */
static inline bool weir_channel_read(weir_channel *channel, weir_value *item)
{
    struct weir_channel_cursor *reader = &channel->reader;

    if (reader->passed.items == (channel->seen & ~WEIR_CHANNEL_ENDED)) {
        channel->seen = atomic_load(&channel->published);
        if (reader->passed.items == (channel->seen & ~WEIR_CHANNEL_ENDED))
            return false;
    }
    if (WEIR_UNLIKELY(reader->at == reader->link))
        weir_channel_advance(channel);
    *item = reader->at->item;
    reader->passed.items++;
    reader->passed.bytes += reader->at++->bytes;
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

/* The reader wants `demand` items beyond those that it has read. Returns true if that, or what it
 * has read, has raised the grant, and so the writer is to be woken. */
bool weir_channel_grant(weir_channel *channel, int64_t demand);

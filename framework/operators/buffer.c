/* Lists by count. One row holds the oldest open list; any others are its tails. */
#include "operators/gather.h"

struct buffer {
    weir_stage stage;
    weir_queue row;
    size_t easy_count; /* up to here, the row needs neither growing nor sending */
    int64_t gap;       /* items to drop before the next list opens */
    bool has_objects;
    bool has_asked;
    bool source_done;
};

static void deliver_oldest(struct buffer *self)
{
    size_t skip = (size_t)weir_arguments_of(&self->stage)->skip;
    weir_list list = weir_gathered(&self->row);

    weir_stage_deliver(&self->stage, weir_list_value(&list));
    if (skip >= list.count && !self->has_objects)
        self->row.count = 0;
    else
        weir_gather_drop(&self->row, skip < list.count ? skip : list.count);
    self->gap = skip > list.count ? (int64_t)(skip - list.count) : 0;
}

WEIR_OUT_OF_LINE static void take_item(struct buffer *self, weir_value item)
{
    size_t size = (size_t)weir_arguments_of(&self->stage)->count;

    if (self->gap > 0) {
        self->gap--;
    } else {
        self->has_objects |= !weir_is_plain(item);
        weir_gather(&self->stage, &self->row, item);
        if (self->row.count == size)
            deliver_oldest(self);
    }
    self->easy_count = self->gap > 0               ? 0
                       : self->row.capacity < size ? self->row.capacity
                                                   : size - 1;
}

static void buffer_next(weir_stage *stage, weir_value item)
{
    struct buffer *self = (struct buffer *)stage;

    if (WEIR_LIKELY(self->row.count < self->easy_count && weir_is_plain(item)))
        self->row.items[self->row.count++] = item;
    else
        take_item(self, item);
}

static bool buffer_step(weir_stage *stage)
{
    struct buffer *self = (struct buffer *)stage;

    if (self->row.count == 0)
        weir_stage_complete(stage);
    else if (stage->demand > 0)
        deliver_oldest(self);
    else
        return false;
    return true;
}

static void buffer_pump(weir_stage *stage)
{
    ((struct buffer *)stage)->source_done = true;
    weir_stage_drain(stage, buffer_step);
}

/* The items that it takes to finish `count` more lists. */
static int64_t items_for(struct buffer *self, int64_t count)
{
    const weir_arguments *arguments = weir_arguments_of(&self->stage);

    if (count == WEIR_UNBOUNDED)
        return count;
    if (self->has_asked || count == 0)
        return weir_demand_times(count, arguments->skip);
    self->has_asked = true;
    return weir_demand_add(arguments->count, weir_demand_times(count - 1, arguments->skip));
}

static void buffer_start(weir_stage *stage)
{
    struct buffer *self = (struct buffer *)stage;
    weir_stage_subscribe(stage, weir_source_of(stage), items_for(self, stage->demand));
}

static void buffer_request(weir_stage *stage, int64_t count)
{
    struct buffer *self = (struct buffer *)stage;
    if (self->source_done)
        buffer_pump(stage);
    else
        weir_stage_request(stage, items_for(self, count));
}

static void buffer_destroy(weir_stage *stage)
{
    weir_queue_clear(&((struct buffer *)stage)->row);
}

static const weir_operator buffer_operator = {
    .name = "buffer",
    .size = sizeof(struct buffer),
    .start = buffer_start,
    .next = buffer_next,
    .complete = buffer_pump,
    .request = buffer_request,
    .pump = buffer_pump,
    .destroy = buffer_destroy,
};

weir_flux *weir_flux_buffer_skip(weir_flux *source, int64_t size, int64_t skip)
{
    if (size < 1 || skip < 1)
        return weir_flux_refuse(source, "buffer: the size and the skip must be 1 or more");
    return weir_flux_make(source, &buffer_operator, (weir_arguments){.count = size, .skip = skip});
}

weir_flux *weir_flux_buffer(weir_flux *source, int64_t size)
{
    return weir_flux_buffer_skip(source, size, size);
}

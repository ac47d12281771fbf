/* Windows. Any call that reaches a subscriber may end the feed, which empties the list of open
 * windows, so that list is read afresh each time. */
#include "operators/lanes.h"

static weir_lane *window_at(const weir_splitter *self, size_t index)
{
    return weir_as_pointer(*weir_queue_at(&self->windows, index));
}

static void open_window(weir_splitter *self, int64_t size)
{
    if (self->stage.ended || !self->feed)
        return;
    weir_lane *window = weir_lane_open(self, weir_none());
    window->left = size;
    weir_queue_push(&self->windows, weir_pointer(window));
}

static void close_oldest(weir_splitter *self)
{
    weir_lane_close(weir_as_pointer(weir_queue_pop(&self->windows)));
}

static void window_next(weir_stage *feed, weir_value item)
{
    weir_splitter *self = weir_splitter_of(feed);
    const weir_arguments *arguments = weir_arguments_of(&self->stage);

    self->asked--;
    if (arguments->count && self->position++ % arguments->skip == 0)
        open_window(self, arguments->count);
    for (size_t i = 0; i < self->windows.count; i++) {
        window_at(self, i)->left--;
        weir_lane_send(window_at(self, i), item);
    }
    if (self->windows.count > 0 && window_at(self, 0)->left == 0)
        close_oldest(self);
    weir_splitter_pump(&self->stage);
}

static const weir_operator feed_operator = {
    .name = "window",
    .size = sizeof(weir_scope),
    .next = window_next,
    .complete = weir_feed_complete,
    .error = weir_feed_error,
    .pump = weir_feed_pump,
    .stop = weir_feed_leave,
};

/* ---- By count ---- */

/* The oldest window must be able to fill while the others that overlap it hold their items. */
static int64_t overlap(int64_t size, int64_t skip)
{
    return skip < size ? weir_demand_times(size, (size - 1) / skip) / 2 + size : 0;
}

static void counted_start(weir_stage *stage)
{
    const weir_arguments *arguments = weir_arguments_of(stage);
    weir_splitter *self = (weir_splitter *)stage;

    weir_splitter_open(self, &feed_operator,
                       WEIR_READ_AHEAD + overlap(arguments->count, arguments->skip));
    weir_stage_subscribe(self->feed, weir_source_of(stage), self->asked);
}

static const weir_operator counted_operator = {
    .name = "window",
    .size = sizeof(weir_splitter),
    .start = counted_start,
    .pump = weir_splitter_pump,
    .stop = weir_splitter_stop,
};

weir_flux *weir_flux_window_skip(weir_flux *source, int64_t size, int64_t skip)
{
    if (size < 1 || skip < 1)
        return weir_flux_refuse(source, "window: the size and the skip must be 1 or more");
    if (skip < size && (size > WEIR_MOST_GATHERED || overlap(size, skip) > WEIR_MOST_GATHERED))
        return weir_flux_refuse(source, "window: the windows overlap by too many items");
    return weir_flux_make(source, &counted_operator, (weir_arguments){.count = size, .skip = skip});
}

weir_flux *weir_flux_window(weir_flux *source, int64_t size)
{
    return weir_flux_window_skip(source, size, size);
}

/* ---- By time ---- */

static void period_over(weir_timer *timer)
{
    weir_splitter *self = WEIR_CONTAINER(timer, weir_splitter, timer);
    weir_time next = weir_time_after(timer->due, weir_arguments_of(&self->stage)->time);

    weir_timer_start_at(weir_stage_loop(&self->stage), timer, next, period_over);
    if (self->waiting.count >= WEIR_READ_AHEAD)
        return;
    open_window(self, WEIR_UNBOUNDED); /* first, as closing may bring the next item */
    close_oldest(self);
    weir_splitter_pump(&self->stage);
}

static void timed_start(weir_stage *stage)
{
    weir_splitter *self = (weir_splitter *)stage;

    weir_splitter_open(self, &feed_operator, WEIR_READ_AHEAD);
    weir_timer_start(weir_stage_loop(stage), &self->timer, weir_arguments_of(stage)->time,
                     period_over);
    open_window(self, WEIR_UNBOUNDED);
    weir_splitter_pump(stage);
    if (self->feed)
        weir_stage_subscribe(self->feed, weir_source_of(stage), self->asked);
}

static const weir_operator timed_operator = {
    .name = "window_time",
    .size = sizeof(weir_splitter),
    .start = timed_start,
    .pump = weir_splitter_pump,
    .stop = weir_splitter_stop,
};

weir_flux *weir_flux_window_time(weir_flux *source, weir_time period)
{
    if (period <= 0)
        return weir_flux_refuse(source, "window_time: the period must be above 0");
    return weir_flux_make(source, &timed_operator, (weir_arguments){.time = period});
}

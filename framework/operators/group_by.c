#include "operators/lanes.h"

/* The open lane for `key`, or NULL if nobody is left to take a new one. */
static inline weir_lane *lane_for(weir_splitter *self, weir_value key)
{
    const weir_entry *group = weir_dict_find(&self->groups, key);
    if (WEIR_LIKELY(group))
        return (weir_lane *)group->value.as.object;
    if (self->stage.ended || weir_stage_overflows(&self->stage, self->groups.count))
        return NULL;

    weir_lane *lane = weir_lane_open(self, key);
    weir_dict_add(&self->groups, key, weir_pointer(lane));
    return lane;
}

static void group_next(weir_stage *feed, weir_value item)
{
    weir_splitter *self = weir_splitter_of(feed);
    const weir_arguments *arguments = weir_arguments_of(&self->stage);
    weir_value key = weir_value_apply(arguments->map, arguments->context, item);

    self->asked--;
    if (WEIR_UNLIKELY(weir_raised)) {
        weir_error *error = weir_take_raised();
        weir_feed_error(feed, error);
        weir_error_unref(error);
    }
    weir_lane *lane = lane_for(self, key);
    weir_drop(key);
    if (lane)
        weir_lane_send(lane, item);
    if (weir_splitter_has_work(self))
        weir_splitter_pump(&self->stage);
}

static const weir_operator feed_operator = {
    .name = "group_by",
    .size = sizeof(weir_scope),
    .next = group_next,
    .complete = weir_feed_complete,
    .error = weir_feed_error,
    .pump = weir_feed_pump,
    .stop = weir_feed_leave,
};

static void group_start(weir_stage *stage)
{
    weir_splitter *self = (weir_splitter *)stage;
    weir_splitter_open(self, &feed_operator, WEIR_READ_AHEAD);
    weir_stage_subscribe(self->feed, weir_source_of(stage), self->asked);
}

static const weir_operator group_operator = {
    .name = "group_by",
    .size = sizeof(weir_splitter),
    .start = group_start,
    .pump = weir_splitter_pump,
    .stop = weir_splitter_stop,
};

weir_flux *weir_flux_group_by(weir_flux *source, weir_map_fn key, void *context)
{
    return weir_flux_make(source, &group_operator,
                          (weir_arguments){.map = key, .context = context});
}

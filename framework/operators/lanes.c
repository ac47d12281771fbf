#include "operators/lanes.h"

#include <inttypes.h>

static const weir_operator lane_operator;

static weir_lane *lane_of(const weir_stage *subscriber)
{
    return (weir_lane *)subscriber->recipe;
}

static weir_lane *lane_in(weir_value value)
{
    return *(weir_lane *const *)value.as.object;
}

/* ---- A lane, as its splitter sees it ---- */

weir_lane *weir_lane_open(weir_splitter *splitter, weir_value key)
{
    weir_lane *lane = weir_recipe_new(&lane_operator, sizeof *lane, NULL);

    lane->loop = weir_stage_loop(&splitter->stage);
    lane->key = weir_keep(key);
    lane->splitter = splitter;
    lane->next = splitter->lanes;
    if (lane->next)
        lane->next->link = &lane->next;
    lane->link = &splitter->lanes;
    splitter->lanes = lane;
    weir_queue_push(&splitter->waiting, weir_object(&weir_flux_type, &lane));
    return lane;
}

/* Has no more than `most` of the lane's items count. If it is closed and none does, the splitter
 * lets it go, which may free it. */
static void count_at_most(weir_lane *lane, int64_t most)
{
    if (!lane->splitter)
        return;
    if (lane->counted > most) {
        lane->splitter->room += lane->counted - most;
        lane->counted = most;
    }
    if (!lane->closed || lane->counted > 0)
        return;
    *lane->link = lane->next;
    if (lane->next)
        lane->next->link = lane->link;
    lane->splitter = NULL;
    weir_flux_unref(&lane->flux);
}

static void tell_end(weir_lane *lane)
{
    if (lane->error)
        weir_outbox_close_with(&lane->subscriber->stage, lane->error);
    else
        weir_outbox_close(&lane->subscriber->stage);
}

static void close_lane(weir_lane *lane, int64_t still_counted)
{
    bool must_tell = lane->subscriber && !lane->closed; /* if so, that keeps it alive */

    lane->splitter->watched -= must_tell;
    lane->closed = true;
    count_at_most(lane, still_counted);
    if (must_tell)
        tell_end(lane);
}

void weir_lane_close(weir_lane *lane)
{
    close_lane(lane, lane->counted);
}

void weir_lane_queue(weir_lane *lane, weir_value item)
{
    if (!lane->delivered) {
        lane->counted++;
        lane->splitter->room--;
    } else if (lane->claimed || lane->error || atomic_load(&lane->flux.references) == 1) {
        return; /* nobody will ever ask for it */
    } else if (lane->items.count == WEIR_MOST_QUEUED) {
        lane->error = weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                                     "a window or group had no subscriber for %" PRId64 " items",
                                     WEIR_MOST_QUEUED);
        weir_queue_clear(&lane->items);
        return;
    }
    weir_queue_push(&lane->items, item);
}

/* ---- The splitter ---- */

static void deliver_lane(weir_splitter *self)
{
    weir_value value = weir_queue_pop(&self->waiting);
    weir_lane *lane = lane_in(value);

    lane->delivered = true;
    self->expects_request = false;
    weir_stage_deliver(&self->stage, value);
    if (!lane->subscriber)
        count_at_most(lane, 0);
    weir_drop(value);
}

static bool splitter_step(weir_stage *stage)
{
    weir_splitter *self = (weir_splitter *)stage;

    if (self->waiting.count > 0 && stage->demand > 0)
        deliver_lane(self);
    else if (self->waiting.count == 0 && !self->feed)
        weir_stage_complete(stage);
    else
        return false;
    return true;
}

/* Whether the groups that wait for demand hold the whole read-ahead, while the subscriber waits
 * for the end of those that it has. */
static bool is_deadlocked(const weir_splitter *self)
{
    if (self->groups.count == 0 || self->room > 0 || self->watched == 0 || self->stage.demand > 0 ||
        self->expects_request)
        return false;
    int64_t held = 0;
    for (size_t i = 0; i < self->waiting.count; i++)
        held += lane_in(*weir_queue_at(&self->waiting, i))->counted;
    return held == WEIR_READ_AHEAD;
}

static void fail_deadlocked(weir_splitter *self)
{
    weir_error *error = weir_error_new(
        WEIR_RESOURCE_EXHAUSTED,
        "group_by: there are %zu groups, but the subscriber takes only %" PRId64 " at once, so "
        "none can finish; give flat_map a higher concurrency",
        self->groups.count, self->watched);
    weir_feed_error(self->feed, error);
    weir_error_unref(error);
}

void weir_splitter_pump(weir_stage *stage)
{
    weir_splitter *self = (weir_splitter *)stage;

    weir_stage_drain(stage, splitter_step);
    if (!self->feed)
        return;
    if (stage->ended && self->watched == 0)
        weir_stage_cancel(self->feed);
    else if (!stage->draining && is_deadlocked(self))
        fail_deadlocked(self);
    else
        weir_read_ahead(self->feed, &self->asked,
                        self->room < WEIR_READ_AHEAD ? self->room : WEIR_READ_AHEAD);
}

void weir_splitter_stop(weir_stage *stage)
{
    weir_splitter *self = (weir_splitter *)stage;

    for (size_t i = 0; i < self->waiting.count; i++) {
        weir_lane *lane = lane_in(*weir_queue_at(&self->waiting, i));
        lane->delivered = true;
        count_at_most(lane, 0);
    }
    weir_queue_clear(&self->waiting);
    weir_splitter_pump(stage);
}

/* ---- The feed ---- */

void weir_splitter_open(weir_splitter *splitter, const weir_operator *kind, int64_t read_ahead)
{
    weir_scope *feed = weir_member_new(&splitter->stage, kind);

    weir_member_shield(feed);
    splitter->feed = &feed->stage;
    splitter->room = read_ahead;
    splitter->asked = WEIR_READ_AHEAD;
}

static void end_lanes(weir_splitter *self, const weir_error *error)
{
    while (self->lanes) {
        if (error && !self->lanes->closed && !self->lanes->error)
            self->lanes->error = weir_error_ref(error);
        close_lane(self->lanes, 0);
    }
}

void weir_feed_complete(weir_stage *feed)
{
    weir_stage_complete(feed);
    end_lanes(weir_splitter_of(feed), NULL);
    weir_feed_pump(feed);
}

void weir_feed_error(weir_stage *feed, const weir_error *error)
{
    weir_stage *stage = weir_stage_down(feed);

    stage->draining = true; /* so that it does not complete while the lanes are told */
    weir_stage_complete(feed);
    end_lanes(weir_splitter_of(feed), error);
    weir_stage_fail(stage, weir_error_ref(error));
}

void weir_feed_pump(weir_stage *feed)
{
    weir_splitter_pump(weir_stage_down(feed));
}

void weir_feed_leave(weir_stage *feed)
{
    weir_splitter *self = weir_splitter_of(feed);

    self->feed = NULL;
    weir_timer_stop(weir_stage_loop(feed), &self->timer);
    weir_dict_clear(&self->groups);
    weir_queue_clear(&self->windows);
    if (feed->ended == WEIR_STAGE_CANCELLED && self->lanes) {
        weir_error *error = weir_error_new(
            WEIR_CANCELLED, "a window or group had no subscriber when its source was cancelled");
        end_lanes(self, error);
        weir_error_unref(error);
    }
}

/* ---- A lane, as its subscriber sees it ---- */

static void lane_pump(weir_stage *stage)
{
    weir_lane *lane = lane_of(stage);

    weir_outbox_pump(stage);
    weir_splitter *splitter = lane->splitter;
    count_at_most(lane, (int64_t)((weir_outbox *)stage)->queue.count);
    if (splitter)
        weir_splitter_pump(&splitter->stage);
}

static void lane_start(weir_stage *stage)
{
    weir_lane *lane = lane_of(stage);

    if (lane->loop != weir_stage_loop(stage) || lane->claimed) {
        weir_stage_fail(stage, weir_error_new(WEIR_FAILED_PRECONDITION,
                                              "a window or group takes one subscriber, on its own "
                                              "loop; publish_on moves its items to another"));
        return;
    }
    lane->claimed = true;
    lane->subscriber = (weir_outbox *)stage;
    lane->subscriber->queue = lane->items;
    lane->items = (weir_queue){0};
    if (!lane->closed)
        lane->splitter->watched++;
    if (lane->closed || lane->error)
        tell_end(lane);
    lane_pump(stage);
}

static void lane_stop(weir_stage *stage)
{
    weir_lane *lane = lane_of(stage);
    if (lane->loop != weir_stage_loop(stage) || lane->subscriber != (weir_outbox *)stage)
        return;

    weir_splitter *splitter = lane->splitter;
    lane->subscriber = NULL;
    if (!splitter)
        return;
    weir_entry *group = lane->closed ? NULL : weir_dict_find(&splitter->groups, lane->key);
    splitter->watched -= !lane->closed;
    if (group) {
        weir_dict_remove(&splitter->groups, group);
        lane->closed = true;
        splitter->expects_request = true;
    }
    count_at_most(lane, 0);
    if (splitter->stage.ended)
        weir_splitter_pump(&splitter->stage);
    else if (splitter->feed) /* there may be room now, but this is no place to bring items */
        weir_stage_schedule(splitter->feed);
}

static void lane_release(weir_flux *recipe)
{
    weir_lane *lane = (weir_lane *)recipe;
    weir_queue_clear(&lane->items);
    weir_drop(lane->key);
    weir_error_unref(lane->error);
}

static const weir_operator lane_operator = {
    .name = "lane",
    .size = sizeof(weir_outbox),
    .start = lane_start,
    .pump = lane_pump,
    .stop = lane_stop,
    .destroy = weir_outbox_destroy,
    .release = lane_release,
};

weir_value weir_group_key(weir_value group)
{
    if (weir_type_of(group) == &weir_flux_type && lane_in(group)->flux.kind == &lane_operator)
        return lane_in(group)->key;
    weir_fail_type(group, "group");
    return weir_none();
}

#include "supervisor/feed.h"

#include "flux/operator.h"

#include <utlist.h>

struct feed_recipe {
    weir_flux flux;
    weir_feeds *feeds;
    weir_feed_fn *read;
    void *cursor;
};

struct weir_feed {
    weir_stage stage;
    struct weir_feed *prev, *next;
};

static bool feed_step(weir_stage *stage)
{
    const struct feed_recipe *recipe = stage->recipe;
    if (stage->demand == 0)
        return false;

    recipe->read(recipe->cursor, weir_stage_open_sink(stage));
    if (weir_stage_close_sink(stage))
        return false;
    if (stage->demand != WEIR_UNBOUNDED)
        stage->demand--;
    return true;
}

static void feed_pump(weir_stage *stage)
{
    weir_stage_drain(stage, feed_step);
}

static void feed_start(weir_stage *stage)
{
    const struct feed_recipe *recipe = stage->recipe;
    DL_APPEND(recipe->feeds->first, (struct weir_feed *)stage);
    feed_pump(stage);
}

static void feed_stop(weir_stage *stage)
{
    const struct feed_recipe *recipe = stage->recipe;
    struct weir_feed *self = (struct weir_feed *)stage;
    if (self->prev)
        DL_DELETE(recipe->feeds->first, self);
}

static const weir_operator feed_operator = {
    .name = "feed",
    .size = sizeof(struct weir_feed),
    .start = feed_start,
    .pump = feed_pump,
    .stop = feed_stop,
};

weir_flux *weir_feeds_open(weir_feeds *feeds, weir_feed_fn *read, void *cursor)
{
    struct feed_recipe *recipe = weir_recipe_new(&feed_operator, sizeof *recipe, NULL);
    recipe->feeds = feeds;
    recipe->read = read;
    recipe->cursor = cursor;
    return &recipe->flux;
}

void weir_feeds_wake(const weir_feeds *feeds)
{
    for (struct weir_feed *feed = feeds->first; feed; feed = feed->next)
        weir_stage_schedule(&feed->stage);
}

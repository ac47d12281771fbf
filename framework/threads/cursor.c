/* A blocking source. Each job makes the items that were granted before it, which cross as they
 * come, and then leaves its thread to the next in the queue. */
#include "threads/bell.h"
#include "threads/channel.h"
#include "threads/pool.h"

#define TURN WEIR_MS(5)

struct cursor_recipe {
    weir_flux flux;
    weir_pool *pool;
    weir_cursor cursor;
    void *context;
    weir_value argument; /* kept */
};

struct reading {
    weir_stage stage;
    weir_bell bell;
    weir_job job;
    bool in_pool;

    /* The job's, while it is in the pool. */
    weir_tally grant;
    void *state; /* NULL until opened, and once closed */
    bool closed;
    weir_channel channel;
};

/* ---- On the pool ---- */

static void send_item(weir_stage *stage, weir_value item)
{
    struct reading *self = (struct reading *)stage;

    weir_channel_write(&self->channel, item);
    weir_bell_ring(&self->bell);
}

static void close_cursor(struct reading *self, const weir_cursor *cursor)
{
    if (cursor->close)
        cursor->close(self->state);
    weir_free(self->state);
    self->state = NULL;
    self->closed = true;
    weir_channel_end(&self->channel, weir_take_raised());
}

static void read_some(weir_job *job)
{
    struct reading *self = (struct reading *)job->stage;
    const struct cursor_recipe *recipe = self->stage.recipe;
    weir_sink out = {send_item, &self->stage, WEIR_SINK_OPEN};
    weir_time end_of_turn = weir_real_now() + TURN;

    if (!self->state) {
        self->state = weir_alloc(recipe->cursor.size + 1);
        recipe->cursor.open(self->state, recipe->context, recipe->argument);
    }
    while (out.state != WEIR_SINK_COMPLETE && !weir_raised && !job->cancelled) {
        if (!weir_channel_has_room(&self->channel, self->grant))
            return;
        out.state = WEIR_SINK_OPEN;
        recipe->cursor.next(self->state, &out);
        if (out.state == WEIR_SINK_OPEN && !weir_raised && weir_real_now() > end_of_turn)
            return; /* or a few quiet cursors would have the pool to themselves */
    }
    close_cursor(self, &recipe->cursor);
}

/* ---- On the loop ---- */

static weir_pool *pool_of(const struct reading *self)
{
    return ((const struct cursor_recipe *)self->stage.recipe)->pool;
}

static void submit(struct reading *self)
{
    self->in_pool = true;
    weir_pool_submit(pool_of(self), &self->job);
}

/* Returns true if the next job has room for an item. */
static bool renew_grant(struct reading *self)
{
    weir_channel_grant(&self->channel, self->stage.demand);
    self->grant = weir_channel_granted(&self->channel);
    return weir_channel_has_room(&self->channel, self->grant);
}

static inline bool reading_step(weir_stage *stage)
{
    return weir_channel_relay(&((struct reading *)stage)->channel, stage);
}

static void reading_pump(weir_stage *stage)
{
    struct reading *self = (struct reading *)stage;

    if (stage->draining)
        return;
    weir_stage_drain(stage, reading_step);
    if (!stage->ended && !self->in_pool && !self->closed && renew_grant(self))
        submit(self);
}

/* The stage has ended. */
static void close_if_open(struct reading *self)
{
    if (self->state)
        submit(self);
}

static void job_done(weir_job *job)
{
    struct reading *self = (struct reading *)job->stage;

    self->in_pool = false;
    if (self->stage.ended)
        close_if_open(self);
    else
        reading_pump(&self->stage);
}

static void reading_start(weir_stage *stage)
{
    struct reading *self = (struct reading *)stage;

    weir_channel_init(&self->channel);
    weir_bell_open(&self->bell, stage);
    self->job = (weir_job){stage, read_some, job_done};
    renew_grant(self);
    self->in_pool = weir_pool_offer(pool_of(self), &self->job);
    if (!self->in_pool)
        weir_stage_fail(stage, weir_pool_refuse(pool_of(self)));
}

static void reading_stop(weir_stage *stage)
{
    struct reading *self = (struct reading *)stage;

    weir_bell_close(&self->bell);
    weir_pool_withdraw(pool_of(self), &self->job);
    if (!self->in_pool)
        close_if_open(self);
}

static void reading_destroy(weir_stage *stage)
{
    weir_channel_clear(&((struct reading *)stage)->channel);
}

static void cursor_release(weir_flux *flux)
{
    struct cursor_recipe *recipe = (struct cursor_recipe *)flux;
    weir_drop(recipe->argument);
    weir_pool_unref(recipe->pool);
}

static const weir_operator cursor_operator = {
    .name = "cursor",
    .size = sizeof(struct reading),
    .start = reading_start,
    .pump = reading_pump,
    .stop = reading_stop,
    .destroy = reading_destroy,
    .release = cursor_release,
};

weir_flux *weir_pool_generate(weir_pool *pool, const weir_cursor *cursor, void *context,
                              weir_value argument)
{
    struct cursor_recipe *recipe = weir_recipe_new(&cursor_operator, sizeof *recipe, NULL);

    recipe->pool = weir_pool_ref(pool);
    recipe->cursor = *cursor;
    recipe->context = context;
    recipe->argument = weir_keep(argument);
    return &recipe->flux;
}

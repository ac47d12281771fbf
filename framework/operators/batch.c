/* Items that are gathered until a timer, another stream or a test says that they are due: as a
 * list for a buffer, or only the latest for a sample. What is due waits in the outbox, and while
 * anything does, the source is asked for no more. */
#include "operators/gather.h"
#include "operators/outbox.h"

enum clock {
    NO_CLOCK,
    PERIODIC,
    FROM_FIRST_ITEM,
    FROM_LAST_ITEM,
};

struct batch_recipe {
    struct weir_plain_recipe plain;
    enum clock clock;
    bool only_latest;
};

struct batch {
    weir_outbox outbox;
    weir_queue row;
    weir_timer timer;
    int64_t asked;
};

/* A sample never holds its source back: it would go stale. */
static bool is_sample(const struct batch_recipe *recipe)
{
    return recipe->only_latest && recipe->clock != FROM_LAST_ITEM;
}

static void batch_pump(weir_stage *stage)
{
    struct batch *self = (struct batch *)stage;

    weir_outbox_pump(stage);
    if (weir_outbox_is_clear(&self->outbox) && !is_sample(stage->recipe))
        weir_read_ahead(stage, &self->asked, WEIR_READ_AHEAD);
}

static void stop_clock(weir_stage *stage)
{
    weir_timer_stop(weir_stage_loop(stage), &((struct batch *)stage)->timer);
}

/* Moves the row to the outbox, without calling anybody. */
static void seal(struct batch *self)
{
    const struct batch_recipe *recipe = self->outbox.stage.recipe;
    weir_list list = weir_gathered(&self->row);

    if (recipe->clock != PERIODIC)
        stop_clock(&self->outbox.stage);
    if (list.count > 0)
        weir_queue_push(&self->outbox.queue,
                        recipe->only_latest ? list.items[0] : weir_list_value(&list));
    weir_gather_drop(&self->row, list.count);
}

static void tick(weir_stage *stage)
{
    struct batch *self = (struct batch *)stage;
    if (self->outbox.queue.count == 0 || !is_sample(stage->recipe))
        seal(self);
    batch_pump(stage);
}

static void time_is_up(weir_timer *timer)
{
    weir_stage *stage = &WEIR_CONTAINER(timer, struct batch, timer)->outbox.stage;
    const struct batch_recipe *recipe = stage->recipe;

    if (recipe->clock == PERIODIC)
        weir_timer_start_at(weir_stage_loop(stage), timer,
                            weir_time_after(timer->due, recipe->plain.arguments.time), time_is_up);
    tick(stage);
}

static void start_clock(weir_stage *stage)
{
    weir_timer_start(weir_stage_loop(stage), &((struct batch *)stage)->timer,
                     weir_arguments_of(stage)->time, time_is_up);
}

static void batch_next(weir_stage *stage, weir_value item)
{
    const struct batch_recipe *recipe = stage->recipe;
    const weir_arguments *arguments = &recipe->plain.arguments;
    struct batch *self = (struct batch *)stage;

    self->asked--;
    if (recipe->clock == FROM_LAST_ITEM || (recipe->clock == FROM_FIRST_ITEM && !self->row.count))
        start_clock(stage);
    if (recipe->only_latest)
        weir_gather_drop(&self->row, self->row.count);
    weir_gather(stage, &self->row, item);

    bool is_due = arguments->test ? !stage->ended && arguments->test(arguments->context, item)
                                  : (int64_t)self->row.count == arguments->count;
    if (weir_stage_raised(stage))
        return;
    if (is_due)
        seal(self);
    batch_pump(stage);
}

static void batch_complete(weir_stage *stage)
{
    weir_stage_unsubscribe(stage);
    if (stage->members)
        weir_stage_cancel(&stage->members->stage);
    stop_clock(stage);
    seal((struct batch *)stage);
    weir_outbox_close(stage);
}

static void ticks_next(weir_stage *member, weir_value item)
{
    tick(weir_stage_down(member));
}

static void ticks_complete(weir_stage *member)
{
    batch_complete(weir_stage_down(member));
}

static const weir_operator ticks_operator = {
    .name = "ticks",
    .size = sizeof(weir_scope),
    .next = ticks_next,
    .complete = ticks_complete,
    .error = weir_member_fail_owner,
};

static void batch_start(weir_stage *stage)
{
    const struct batch_recipe *recipe = stage->recipe;
    struct batch *self = (struct batch *)stage;

    self->asked = is_sample(recipe) ? WEIR_UNBOUNDED : WEIR_READ_AHEAD;
    if (recipe->clock == PERIODIC)
        start_clock(stage);
    if (recipe->plain.arguments.other)
        weir_stage_subscribe(weir_member_new(stage, &ticks_operator), recipe->plain.arguments.other,
                             WEIR_UNBOUNDED);
    if (!self->outbox.closed)
        weir_stage_subscribe(stage, weir_source_of(stage), self->asked);
}

static void batch_destroy(weir_stage *stage)
{
    weir_queue_clear(&((struct batch *)stage)->row);
    weir_outbox_destroy(stage);
}

static const weir_operator batch_operator = {
    .name = "buffer",
    .size = sizeof(struct batch),
    .start = batch_start,
    .next = batch_next,
    .complete = batch_complete,
    .pump = batch_pump,
    .stop = stop_clock,
    .destroy = batch_destroy,
    .release = weir_arguments_release,
};

static weir_flux *buffer(weir_flux *source, enum clock clock, weir_arguments arguments)
{
    struct batch_recipe *recipe = weir_recipe_new(&batch_operator, sizeof *recipe, source);
    recipe->plain.arguments = arguments;
    recipe->clock = clock;
    return &recipe->plain.flux;
}

static weir_flux *sample(weir_flux *source, enum clock clock, weir_arguments arguments)
{
    weir_flux *recipe = buffer(source, clock, arguments);
    ((struct batch_recipe *)recipe)->only_latest = true;
    return recipe;
}

weir_flux *weir_flux_buffer_time(weir_flux *source, weir_time period)
{
    if (period <= 0)
        return weir_flux_refuse(source, "buffer_time: the period must be above 0");
    return buffer(source, PERIODIC, (weir_arguments){.time = period});
}

weir_flux *weir_flux_buffer_timeout(weir_flux *source, int64_t size, weir_time limit)
{
    if (size < 1)
        return weir_flux_refuse(source, "buffer_timeout: the size must be 1 or more");
    return buffer(source, FROM_FIRST_ITEM, (weir_arguments){.count = size, .time = limit});
}

weir_flux *weir_flux_buffer_by(weir_flux *source, weir_flux *ticks)
{
    return buffer(source, NO_CLOCK, (weir_arguments){.other = ticks});
}

weir_flux *weir_flux_buffer_until(weir_flux *source, weir_predicate_fn ends, void *context)
{
    return buffer(source, NO_CLOCK, (weir_arguments){.test = ends, .context = context});
}

weir_flux *weir_flux_sample(weir_flux *source, weir_time period)
{
    if (period <= 0)
        return weir_flux_refuse(source, "sample: the period must be above 0");
    return sample(source, PERIODIC, (weir_arguments){.time = period});
}

weir_flux *weir_flux_sample_by(weir_flux *source, weir_flux *ticks)
{
    return sample(source, NO_CLOCK, (weir_arguments){.other = ticks});
}

weir_flux *weir_flux_sample_timeout(weir_flux *source, weir_time quiet)
{
    return sample(source, FROM_LAST_ITEM, (weir_arguments){.time = quiet});
}

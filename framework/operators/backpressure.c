#include "operators/outbox.h"

#include <inttypes.h>

static void handle_overflow(weir_outbox *self, weir_value item)
{
    const weir_arguments *arguments = weir_arguments_of(&self->stage);

    if (arguments->option == WEIR_OVERFLOW_ERROR) {
        self->error = weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                                     "on_backpressure: an item came with no demand, and %" PRId64
                                     " were waiting already",
                                     arguments->count);
        weir_stage_unsubscribe(&self->stage);
        weir_outbox_close(&self->stage);
    } else if (arguments->option == WEIR_OVERFLOW_DROP_OLDEST) {
        weir_queue_push(&self->queue, item);
        weir_drop(weir_queue_pop(&self->queue));
    }
}

static void queue_next(weir_stage *stage, weir_value item)
{
    weir_outbox *self = (weir_outbox *)stage;
    int64_t unwanted = (int64_t)self->queue.count - stage->demand;

    if (unwanted < weir_arguments_of(stage)->count)
        weir_outbox_offer(self, item);
    else
        handle_overflow(self, item);
}

static void queue_error(weir_stage *stage, const weir_error *error)
{
    if (weir_arguments_of(stage)->option == WEIR_OVERFLOW_ERROR)
        weir_outbox_close_with(stage, error);
    else
        weir_stage_fail(stage, weir_error_ref(error));
}

static const weir_operator queue_operator = {
    .name = "on_backpressure",
    .size = sizeof(weir_outbox),
    .start = weir_start_eagerly,
    .next = queue_next,
    .complete = weir_outbox_close,
    .error = queue_error,
    .pump = weir_outbox_pump,
    .destroy = weir_outbox_destroy,
};

weir_flux *weir_flux_on_backpressure_buffer_max(weir_flux *source, int64_t size,
                                                weir_overflow overflow)
{
    if (size < 0)
        return weir_flux_refuse(source, "on_backpressure_buffer: the size is negative");
    return weir_flux_make(source, &queue_operator,
                          (weir_arguments){.count = size, .option = (int)overflow});
}

weir_flux *weir_flux_on_backpressure_buffer(weir_flux *source)
{
    return weir_flux_on_backpressure_buffer_max(source, WEIR_MOST_QUEUED, WEIR_OVERFLOW_ERROR);
}

weir_flux *weir_flux_on_backpressure_latest(weir_flux *source)
{
    return weir_flux_on_backpressure_buffer_max(source, 1, WEIR_OVERFLOW_DROP_OLDEST);
}

weir_flux *weir_flux_on_backpressure_drop(weir_flux *source)
{
    return weir_flux_on_backpressure_buffer_max(source, 0, WEIR_OVERFLOW_DROP_LATEST);
}

weir_flux *weir_flux_on_backpressure_error(weir_flux *source)
{
    return weir_flux_on_backpressure_buffer_max(source, 0, WEIR_OVERFLOW_ERROR);
}

/* ---- limit_rate ---- */

struct limit {
    weir_outbox outbox;
    int64_t asked;
};

static void top_up(struct limit *self)
{
    int64_t most = weir_arguments_of(&self->outbox.stage)->count;
    int64_t batch = most - most / 4;

    if (most - self->asked - (int64_t)self->outbox.queue.count < batch)
        return;
    self->asked += batch;
    weir_stage_request(&self->outbox.stage, batch);
}

static void limit_pump(weir_stage *stage)
{
    weir_outbox_pump(stage);
    top_up((struct limit *)stage);
}

static void limit_start(weir_stage *stage)
{
    struct limit *self = (struct limit *)stage;
    self->asked = weir_arguments_of(stage)->count;
    weir_stage_subscribe(stage, weir_source_of(stage), self->asked);
}

static void limit_next(weir_stage *stage, weir_value item)
{
    struct limit *self = (struct limit *)stage;
    self->asked--;
    weir_outbox_offer(&self->outbox, item);
    top_up(self);
}

static const weir_operator limit_operator = {
    .name = "limit_rate",
    .size = sizeof(struct limit),
    .start = limit_start,
    .next = limit_next,
    .complete = weir_outbox_close,
    .error = weir_outbox_close_with,
    .pump = limit_pump,
    .destroy = weir_outbox_destroy,
};

weir_flux *weir_flux_limit_rate(weir_flux *source, int64_t count)
{
    if (count < 1 || count > WEIR_MOST_GATHERED)
        return weir_flux_refuse(source, "limit_rate: the count is below 1, or too large");
    return weir_flux_make(source, &limit_operator, (weir_arguments){.count = count});
}

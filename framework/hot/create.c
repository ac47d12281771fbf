/* A unicast emitter for each subscription, and a stage below it that calls the producer's hooks. */
#include "hot/emitter.h"

struct create_recipe {
    weir_flux flux;
    weir_producer producer;
    bool is_mono;
};

struct creation {
    weir_stage stage;
    weir_emitter *emitter;
    void *state;
    bool has_started;
    int64_t untold; /* requested, and not yet passed to the hook */
};

static const weir_producer *producer_of(const weir_stage *stage)
{
    return &((const struct create_recipe *)stage->recipe)->producer;
}

static void set_in_hook(weir_emitter *emitter, bool in_hook)
{
    pthread_mutex_lock(&emitter->audience.lock);
    emitter->in_hook = in_hook;
    pthread_mutex_unlock(&emitter->audience.lock);
}

static void tell_of_cancellation(struct creation *self)
{
    const weir_producer *producer = producer_of(&self->stage);
    if (self->stage.ended == WEIR_STAGE_CANCELLED && producer->cancel)
        producer->cancel(self->state);
}

static void start_producer(struct creation *self, const weir_producer *producer)
{
    self->state =
        producer->start ? producer->start(producer->context, self->emitter) : producer->context;
    self->has_started = true;
    tell_of_cancellation(self); /* if it came while there was no state to tell */
}

static bool creation_step(weir_stage *stage)
{
    struct creation *self = (struct creation *)stage;
    const weir_producer *producer = producer_of(stage);
    int64_t count = self->untold;

    if (self->has_started &&
        (count == 0 || !producer->request || weir_emitter_is_closed(self->emitter)))
        return false;
    set_in_hook(self->emitter, true);
    if (!self->has_started) {
        start_producer(self, producer);
    } else {
        self->untold = 0;
        producer->request(self->state, self->emitter, count);
    }
    set_in_hook(self->emitter, false);
    weir_error *error = weir_take_raised();
    if (error)
        weir_emitter_fail(self->emitter, error);
    return true;
}

static void creation_pump(weir_stage *stage)
{
    weir_stage_drain(stage, creation_step);
}

static void creation_request(weir_stage *stage, int64_t count)
{
    struct creation *self = (struct creation *)stage;

    self->untold = weir_demand_add(self->untold, count);
    bool is_delivering = stage->up && stage->up->draining;
    weir_stage_request(stage, count);
    if (is_delivering && !stage->draining)
        weir_stage_schedule(stage); /* so that what the hook emits need not queue */
    else
        creation_pump(stage);
}

static void creation_start(weir_stage *stage)
{
    struct creation *self = (struct creation *)stage;

    self->emitter = weir_emitter_unicast(&producer_of(stage)->buffering);
    self->emitter->ends_at_first = ((const struct create_recipe *)stage->recipe)->is_mono;
    self->untold = stage->demand;
    weir_stage_adopt(stage, weir_emitter_flux(self->emitter), stage->demand);
    creation_pump(stage);
}

static void creation_stop(weir_stage *stage)
{
    struct creation *self = (struct creation *)stage;
    if (self->has_started)
        tell_of_cancellation(self);
}

static void creation_destroy(weir_stage *stage)
{
    struct creation *self = (struct creation *)stage;
    const weir_producer *producer = producer_of(stage);

    if (self->has_started && producer->release)
        producer->release(self->state);
    weir_emitter_unref(self->emitter);
}

static const weir_operator create_operator = {
    .name = "create",
    .size = sizeof(struct creation),
    .start = creation_start,
    .request = creation_request,
    .pump = creation_pump,
    .stop = creation_stop,
    .destroy = creation_destroy,
};

weir_flux *weir_flux_create(const weir_producer *producer)
{
    struct create_recipe *recipe = weir_recipe_new(&create_operator, sizeof *recipe, NULL);
    recipe->producer = *producer;
    return &recipe->flux;
}

weir_mono *weir_mono_create(const weir_producer *producer)
{
    struct create_recipe *recipe = (struct create_recipe *)weir_flux_create(producer);

    recipe->producer.buffering = (weir_buffering){0};
    recipe->is_mono = true;
    return weir_flux_as_mono(&recipe->flux);
}

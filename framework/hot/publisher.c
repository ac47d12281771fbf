/* Users' publishers and processors, behind a stage that holds them to the rules. */
#include "flux/operator.h"

#include <weir/reactive.h>

/* ---- The subscriber that a publisher is given ---- */

struct publisher_recipe {
    weir_flux flux;
    weir_publisher publisher;
    weir_processor_fn make_processor;
    void *context;
};

struct guard {
    weir_stage stage;
    weir_scope *scope; /* the publisher's */
    weir_subscriber subscriber;
    weir_subscription *subscription;
    int64_t unsent; /* requested, and not yet passed on */
    weir_processor processor;
};

static void break_rule(struct guard *self, weir_code code, const char *what)
{
    weir_stage_fail(&self->stage, weir_error_new(code, "a publisher %s", what));
}

static void guard_pump(weir_stage *stage)
{
    struct guard *self = (struct guard *)stage;
    int64_t count = self->unsent;

    if (count > 0 && self->subscription) {
        self->unsent = 0;
        weir_request(self->subscription, count);
    }
}

static void on_subscribe(void *context, weir_subscription *subscription)
{
    struct guard *self = context;

    if (self->subscription || self->stage.ended) {
        weir_cancel(subscription);
        return;
    }
    self->subscription = subscription;
    guard_pump(&self->stage);
}

/* A publisher may signal from outside the loop's callbacks. */
static weir_loop *enter(const struct guard *self)
{
    weir_loop *loop = weir_stage_loop(&self->stage);
    weir_loop_enter(loop);
    return loop;
}

static void on_next(void *context, weir_value item)
{
    struct guard *self = context;
    weir_stage *stage = &self->stage;
    weir_loop *loop = enter(self);

    if (!self->subscription || stage->demand == 0) {
        break_rule(self, WEIR_RESOURCE_EXHAUSTED, "sent an item that was not requested");
    } else if (stage->draining) {
        break_rule(self, WEIR_INTERNAL, "sent an item from inside another");
    } else {
        stage->draining = true;
        weir_stage_deliver(stage, item);
        stage->draining = false;
    }
    weir_loop_leave(loop);
}

static void on_error(void *context, const weir_error *error)
{
    struct guard *self = context;
    weir_loop *loop = enter(self);

    weir_stage_end_with(&self->stage, error);
    weir_loop_leave(loop);
}

static void on_complete(void *context)
{
    on_error(context, NULL);
}

static void on_release(void *context)
{
    ((struct guard *)context)->subscription = NULL;
}

/* A request from inside an item waits until that has been delivered. */
static void guard_request(weir_stage *stage, int64_t count)
{
    struct guard *self = (struct guard *)stage;

    self->unsent = weir_demand_add(self->unsent, count);
    if (stage->draining)
        weir_stage_schedule(stage);
    else
        guard_pump(stage);
}

static struct guard *open_guard(weir_stage *stage)
{
    static const weir_operator scope_operator = {.name = "publisher", .size = sizeof(weir_scope)};
    struct guard *self = (struct guard *)stage;

    self->scope = weir_member_new(stage, &scope_operator);
    self->unsent = stage->demand;
    self->subscriber =
        (weir_subscriber){self, on_subscribe, on_next, on_complete, on_error, on_release};
    return self;
}

static void listen_to(struct guard *self, const weir_publisher *publisher)
{
    publisher->subscribe(publisher->context, self->scope, &self->subscriber);
    weir_stage_raised(&self->stage);
}

static void release_publisher(const weir_publisher *publisher)
{
    if (publisher->release)
        publisher->release(publisher->context);
}

/* ---- From and to a publisher ---- */

static void publisher_start(weir_stage *stage)
{
    listen_to(open_guard(stage), &((const struct publisher_recipe *)stage->recipe)->publisher);
}

static void publisher_release(weir_flux *recipe)
{
    release_publisher(&((struct publisher_recipe *)recipe)->publisher);
}

weir_flux *weir_flux_from_publisher(weir_publisher publisher)
{
    static const weir_operator publisher_operator = {
        .name = "from_publisher",
        .size = sizeof(struct guard),
        .start = publisher_start,
        .request = guard_request,
        .pump = guard_pump,
        .release = publisher_release,
    };
    struct publisher_recipe *recipe = weir_recipe_new(&publisher_operator, sizeof *recipe, NULL);

    recipe->publisher = publisher;
    return &recipe->flux;
}

static void subscribe_to_flux(void *flux, weir_scope *scope, const weir_subscriber *subscriber)
{
    weir_flux_subscribe(weir_flux_ref(flux), scope, subscriber);
}

static void release_flux(void *flux)
{
    weir_flux_unref(flux);
}

weir_publisher weir_flux_to_publisher(weir_flux *flux)
{
    return (weir_publisher){flux, subscribe_to_flux, release_flux};
}

/* ---- Through a processor ---- */

struct gate_recipe {
    weir_flux flux;
    struct guard *guard;
};

/* Stands before the processor's subscriber, which by now has its subscription. */
static void gate_start(weir_stage *stage)
{
    const struct gate_recipe *recipe = stage->recipe;

    listen_to(recipe->guard, &recipe->guard->processor.publisher);
    weir_stage_subscribe(stage, recipe->flux.source, stage->demand);
}

static void release_processor(void *guard)
{
    release_publisher(&((struct guard *)guard)->processor.publisher);
}

static void through_start(weir_stage *stage)
{
    static const weir_operator gate_operator = {.name = "gate", .start = gate_start};
    const struct publisher_recipe *recipe = stage->recipe;
    struct guard *self = open_guard(stage);

    self->processor = recipe->make_processor(recipe->context, self->scope);
    weir_scope_defer(self->scope, release_processor, self);
    if (weir_stage_raised(stage))
        return;
    struct gate_recipe *gate =
        weir_recipe_new(&gate_operator, sizeof *gate, weir_flux_ref(recipe->flux.source));
    gate->guard = self;
    weir_flux_subscribe(&gate->flux, self->scope, &self->processor.subscriber);
}

weir_flux *weir_flux_through(weir_flux *source, weir_processor_fn make, void *context)
{
    static const weir_operator through_operator = {
        .name = "through",
        .size = sizeof(struct guard),
        .start = through_start,
        .request = guard_request,
        .pump = guard_pump,
    };
    struct publisher_recipe *recipe = weir_recipe_new(&through_operator, sizeof *recipe, source);

    recipe->make_processor = make;
    recipe->context = context;
    return &recipe->flux;
}

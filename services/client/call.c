/* One call, as a stage in its caller's stream.
 *
 * It begins at the first demand, and then makes attempts: each picks a replica, or waits for one,
 * and takes the remote stream as its input. An attempt is repeated only if the call is known not to
 * have run, or its method is idempotent, and never once a reply has been passed on. */
#include "client/balancer.h"
#include "core/backoff.h"
#include "core/random.h"

#include <weir/operators.h>
#include <weir/threads.h>

static const weir_backoff resend_backoff = {WEIR_MS(1), WEIR_SECONDS(1), 2, 0.5};
enum {
    MOST_IDEMPOTENT_RETRIES = 3,
    SWAMPED_ATTEMPTS = 7 /* so about 100 ms: quick resends would multiply an overload */
};

struct call_recipe {
    weir_flux flux; /* its source is the stream of requests, if the method takes one */
    weir_client *client;
    const weir_method *method;
    weir_value request; /* kept, or none if it is packed */
    weir_buffer packed;
};

struct call {
    weir_stage stage;
    weir_balancer *balancer; /* held, once the call has begun; NULL if it is made elsewhere */
    weir_replica *replica;   /* held: that of the latest attempt */
    weir_remote_call remote;
    weir_waiter waiter;
    weir_timer deadline; /* the default one; a deadline in the context has a timer of its own */
    weir_timer pause;    /* between attempts, or to limit a wait */
    weir_time give_up;   /* when to stop waiting and resending; 0 until there is need */
    weir_meter *meter;
    weir_flow replies;
    weir_time began;
    weir_code outcome; /* of a failure */
    uint16_t attempts;
    uint8_t retries;
    bool begun;
    bool answered;
};

static void attempt(struct call *self);

static const weir_client *client_of(const struct call *self)
{
    return ((const struct call_recipe *)self->stage.recipe)->client;
}

/* Consumes `cause`. */
static void fail(struct call *self, weir_error *cause, bool not_processed)
{
    cause = weir_error_wrap(cause, "calling %s", client_of(self)->target);
    weir_error fields = *cause;
    fields.origin = self->remote.method->name;
    fields.not_processed = not_processed;
    self->outcome = fields.code;
    weir_stage_fail(&self->stage, weir_error_from(&fields));
    weir_error_unref(cause);
}

static void fail_unsent(struct call *self, weir_error *cause)
{
    fail(self, cause, self->retries == 0);
}

/* ---- Metrics ---- */

static void note_demand(struct call *self)
{
    if (!self->replies.meter)
        return;
    weir_flow_set_credit(&self->replies, weir_requester_credit(self->stage.up));
    weir_flow_want(&self->replies, self->stage.demand > 0, weir_stage_loop(&self->stage));
}

static void begin_metering(struct call *self)
{
    weir_loop *loop = weir_stage_loop(&self->stage);
    const weir_method *method = self->remote.method;

    self->began = weir_now(loop);
    self->meter = weir_edges_find(&self->balancer->edges, loop, client_of(self)->target, method);
    weir_meter_begin(self->meter);
    if (weir_shape_streams_replies(method->shape))
        weir_flow_open(&self->replies, &self->meter->replies, loop);
    note_demand(self);
}

static void end_metering(struct call *self)
{
    weir_loop *loop = weir_stage_loop(&self->stage);
    bool got_its_reply = self->answered && !self->replies.meter;

    if (self->stage.ended == WEIR_STAGE_CANCELLED && !got_its_reply)
        self->outcome =
            weir_now(loop) < self->remote.deadline ? WEIR_CANCELLED : WEIR_DEADLINE_EXCEEDED;
    weir_meter_end(self->meter, self->outcome, self->began);
    weir_flow_close(&self->replies, loop);
}

/* ---- Waiting for a replica ---- */

/* Just short of the deadline, so that the error that names the cause comes first. */
static weir_time last_moment(const struct call *self)
{
    return self->remote.deadline - 1;
}

static weir_time give_up_time(struct call *self)
{
    if (self->give_up)
        return self->give_up;
    weir_time limit = weir_time_after(weir_now(weir_stage_loop(&self->stage)),
                                      client_of(self)->options.connect_wait);
    self->give_up = limit < last_moment(self) ? limit : last_moment(self);
    return self->give_up;
}

static void on_waited_too_long(weir_timer *timer)
{
    struct call *self = WEIR_CONTAINER(timer, struct call, pause);
    bool hopeless;
    const weir_error *trouble = weir_balancer_trouble(self->balancer, &hopeless);
    bool expired = self->give_up == last_moment(self);

    fail_unsent(self, weir_error_new(expired ? WEIR_DEADLINE_EXCEEDED : WEIR_UNAVAILABLE,
                                     "no connection%s: %s", expired ? " by the deadline" : "",
                                     trouble ? trouble->message : "the server has not answered"));
}

static void on_woken(weir_waiter *waiter)
{
    attempt(WEIR_CONTAINER(waiter, struct call, waiter));
}

static void wait_for_replica(struct call *self)
{
    bool hopeless;
    const weir_error *trouble = weir_balancer_trouble(self->balancer, &hopeless);
    if (hopeless) {
        fail_unsent(self, weir_error_ref(trouble));
        return;
    }
    self->waiter.wake = on_woken;
    weir_balancer_wait(self->balancer, &self->waiter);
    weir_timer_start_at(weir_stage_loop(&self->stage), &self->pause, give_up_time(self),
                        on_waited_too_long);
}

/* ---- Attempts ---- */

static void use_replica(struct call *self, weir_replica *replica)
{
    if (replica)
        weir_stage_hold(&replica->scope.stage);
    if (self->replica)
        weir_stage_release(&self->replica->scope.stage);
    self->replica = replica;
}

static weir_error *closed(void)
{
    return weir_error_new(WEIR_UNAVAILABLE, "the client is closed");
}

static void attempt(struct call *self)
{
    weir_stage *stage = &self->stage;
    if (self->balancer->scope.stage.ended) {
        fail_unsent(self, closed());
        return;
    }
    weir_replica *replica =
        weir_balancer_pick(self->balancer, stage->scope->context->replica_key, self->replica);
    if (!replica) {
        wait_for_replica(self);
        return;
    }
    if (weir_timer_running(&self->pause))
        weir_timer_stop(weir_stage_loop(stage), &self->pause);
    use_replica(self, replica);
    weir_replica_attribute(replica, self->meter);
    weir_requester_call(replica->ready, stage, &self->remote, stage->demand);
    note_demand(self);
}

static void on_pause_over(weir_timer *timer)
{
    attempt(WEIR_CONTAINER(timer, struct call, pause));
}

static bool spend_on_retry(struct call *self, const weir_error *error)
{
    if (error->code != WEIR_UNAVAILABLE || self->remote.requests ||
        self->remote.method->idempotency == WEIR_IDEMPOTENCY_UNKNOWN ||
        self->retries == MOST_IDEMPOTENT_RETRIES || self->balancer->retry_budget < WEIR_RETRY_COST)
        return false;
    self->balancer->retry_budget -= WEIR_RETRY_COST;
    self->retries++;
    return true;
}

static bool resend_later(struct call *self, const weir_error *error)
{
    weir_loop *loop = weir_stage_loop(&self->stage);
    if (self->answered || !(error->not_processed || spend_on_retry(self, error)))
        return false;

    if (self->attempts < SWAMPED_ATTEMPTS && weir_balancer_is_swamped(self->balancer))
        self->attempts = SWAMPED_ATTEMPTS;
    weir_time due = weir_now(loop) +
                    weir_backoff_delay(&resend_backoff, self->attempts++, weir_random_fraction());
    if (due >= give_up_time(self))
        return false;
    weir_timer_start_at(loop, &self->pause, due, on_pause_over);
    return true;
}

static void note_success(struct call *self)
{
    weir_replica_served(self->replica);
    if (self->balancer->retry_budget < WEIR_RETRY_BUDGET)
        self->balancer->retry_budget++;
}

/* ---- Signals ---- */

static void call_next(weir_stage *stage, weir_value item)
{
    struct call *self = (struct call *)stage;

    self->answered = true;
    weir_flow_count(&self->replies);
    weir_stage_deliver(stage, item);
    note_demand(self);
}

static void call_error(weir_stage *stage, const weir_error *error)
{
    struct call *self = (struct call *)stage;

    if (self->replica && (error->code == WEIR_UNAVAILABLE || error->not_processed))
        weir_replica_failed(self->replica);
    if (self->replica && resend_later(self, error))
        return;

    weir_error fields = *error;
    self->outcome = fields.code;
    fields.not_processed = error->not_processed && self->retries == 0;
    fields.origin = error->origin ? error->origin : self->remote.method->name;
    weir_stage_fail(stage, weir_error_from(&fields));
}

static void on_deadline(weir_timer *timer)
{
    struct call *self = WEIR_CONTAINER(timer, struct call, deadline);

    fail(self,
         weir_error_new(WEIR_DEADLINE_EXCEEDED, "no reply within %g s",
                        (double)client_of(self)->options.deadline / WEIR_SECONDS(1)),
         false);
}

static void set_deadline(struct call *self)
{
    weir_shape shape = self->remote.method->shape;
    bool is_stream = weir_shape_streams_requests(shape) || weir_shape_streams_replies(shape);

    self->remote.deadline = self->stage.scope->context->deadline;
    if (self->remote.deadline != WEIR_FOREVER || is_stream)
        return;
    weir_timer_start_at(weir_stage_loop(&self->stage), &self->deadline,
                        weir_time_after(self->began, client_of(self)->options.deadline),
                        on_deadline);
    if (weir_timer_running(&self->deadline))
        self->remote.deadline = self->deadline.due;
}

static void begin(struct call *self)
{
    weir_stage *stage = &self->stage;
    const struct call_recipe *recipe = stage->recipe;
    const weir_client *client = recipe->client;
    weir_flux *requests = recipe->flux.source;

    self->remote = (weir_remote_call){recipe->method, recipe->request, requests,
                                      .packed = {recipe->packed.data, recipe->packed.size}};
    if (weir_stage_loop(stage) != client->loop) {
        weir_flux *again = weir_flux_ref((weir_flux *)&recipe->flux);
        weir_stage_adopt(stage, weir_flux_subscribe_on(again, client->loop), stage->demand);
    } else if (client->dispatch) {
        weir_stage_adopt(stage,
                         client->dispatch(client->dispatch_context, recipe->method, recipe->request,
                                          requests ? weir_flux_ref(requests) : NULL),
                         stage->demand);
    } else if (!client->balancer) {
        fail_unsent(self, closed());
    } else if (client->balancer->calls >= client->options.most_calls) {
        fail_unsent(self, weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                                         "the client has %zu calls outstanding, which is its limit",
                                         client->options.most_calls));
    } else {
        self->balancer = client->balancer;
        self->balancer->calls++;
        weir_stage_hold(&self->balancer->scope.stage);
        begin_metering(self);
        set_deadline(self);
        attempt(self);
    }
}

static void call_request(weir_stage *stage, int64_t count)
{
    struct call *self = (struct call *)stage;
    if (self->begun) {
        weir_stage_request(stage, count);
        note_demand(self);
        return;
    }
    self->begun = true;
    begin(self);
}

static void call_start(weir_stage *stage)
{
    if (stage->demand > 0)
        call_request(stage, stage->demand);
}

static void call_stop(weir_stage *stage)
{
    struct call *self = (struct call *)stage;
    if (!self->balancer)
        return;

    end_metering(self);
    if (self->answered || stage->ended == WEIR_STAGE_COMPLETED)
        note_success(self);
    else if (self->replica && self->outcome == WEIR_DEADLINE_EXCEEDED)
        weir_replica_failed(self->replica);
    weir_timer_stop(weir_stage_loop(stage), &self->deadline);
    weir_timer_stop(weir_stage_loop(stage), &self->pause);
    weir_balancer_leave(self->balancer, &self->waiter);
    use_replica(self, NULL);
    self->balancer->calls--;
    weir_stage_release(&self->balancer->scope.stage);
}

static void call_release(weir_flux *flux)
{
    struct call_recipe *recipe = (struct call_recipe *)flux;
    weir_drop(recipe->request);
    weir_buffer_free(&recipe->packed);
    weir_client_unref(recipe->client);
}

static const weir_operator call_operator = {
    .name = "call",
    .size = sizeof(struct call),
    .start = call_start,
    .next = call_next,
    .error = call_error,
    .request = call_request,
    .stop = call_stop,
    .release = call_release,
};

static weir_flux *assemble(weir_client *client, const weir_method *method, weir_value request,
                           weir_buffer packed, weir_flux *requests)
{
    struct call_recipe *recipe = weir_recipe_new(&call_operator, sizeof *recipe, requests);
    const weir_client_options *options = &client->options;

    weir_references_add(&client->references);
    recipe->client = client;
    recipe->method = method;
    recipe->request = weir_keep(request);
    recipe->packed = packed;
    return options->interceptor ? options->interceptor(options->context, method, &recipe->flux)
                                : &recipe->flux;
}

weir_flux *weir_client_call(weir_client *client, const weir_method *method, weir_value request)
{
    weir_error *error = weir_message_expect(request, method->request);
    weir_buffer packed = {0};

    /* A request must be copied. Packing it is a quicker way, and is needed later in any case. */
    if (!error && !(request.tag & WEIR_TAG_KEPT) && !client->is_local) {
        error = weir_message_encode(WEIR_PROTOBUF, weir_message_of(request), &packed);
        request = weir_none();
    }
    if (!error)
        return assemble(client, method, request, packed, NULL);
    weir_buffer_free(&packed);
    return weir_flux_error_with(error);
}

weir_flux *weir_client_channel(weir_client *client, const weir_method *method, weir_flux *requests)
{
    if (!requests)
        return weir_flux_error(WEIR_INVALID_ARGUMENT, "%s needs a Flux, not NULL", method->name);
    return assemble(client, method, weir_none(), (weir_buffer){0}, requests);
}

/* A Flux as a response's body. The stage writes into its exchange, and passes only the end on. */
#include "http/exchange.h"

#include <weir/sources.h>

/* A page hears that its events have begun this soon, and then often enough for a proxy's liking. */
#define FIRST_HEARTBEAT WEIR_SECONDS(1)
#define BETWEEN_HEARTBEATS WEIR_SECONDS(15)

enum {
    /* An intake runs a megabyte ahead. A server has many clients, so each gets a quarter. */
    THRIFT = 4,
    MOST_AHEAD = (1 << 20) / THRIFT,

    /* Credit cannot be taken back, and items may suddenly grow. */
    LAST_RESORT = 256 << 20
};

struct send_recipe {
    weir_flux flux;
    weir_http_exchange *exchange;
    const weir_http_framing *framing;
};

struct sender {
    weir_stage stage;
    weir_http_exchange *exchange; /* NULL if it was refused */
    const weir_http_framing *framing;
    weir_timer heartbeat;
    bool beaten;   /* the timer has fired before, */
    uint64_t sent; /* when this much had been sent */
};

/* From here on, an error is a late one. */
static void commit(struct sender *self)
{
    weir_http_exchange *exchange = self->exchange;

    if (exchange->state == WEIR_HTTP_PENDING) {
        exchange->state = WEIR_HTTP_STREAMING;
        if (!exchange->type)
            exchange->type = self->framing->type;
    }
    exchange->framing = self->framing;
    weir_http_exchange_advance(exchange);
}

static weir_error *check_output(const weir_http_exchange *exchange, size_t waiting)
{
    uint64_t total = exchange->sent + exchange->output.bytes.size - exchange->taken;

    if (exchange->mistake)
        return weir_error_ref(exchange->mistake);
    if (waiting > LAST_RESORT)
        return weir_error_new(WEIR_RESOURCE_EXHAUSTED, "the client has left %zu bytes unread",
                              waiting);
    if (exchange->length != WEIR_HTTP_UNKNOWN_LENGTH && total > (uint64_t)exchange->length)
        return weir_error_new(WEIR_INTERNAL, "the body is longer than its Content-Length");
    return NULL;
}

static void sender_next(weir_stage *stage, weir_value item)
{
    struct sender *self = (struct sender *)stage;
    weir_http_exchange *exchange = self->exchange;
    weir_intake *output = &exchange->output;
    size_t before = output->bytes.size;

    self->framing->write(exchange, item);
    weir_error *error = weir_take_raised();
    if (error || (error = check_output(exchange, before - exchange->taken))) {
        output->bytes.size = before;
        weir_stage_fail(stage, error);
        return;
    }
    weir_intake_count(output, THRIFT * (output->bytes.size - before));
    if (before == exchange->taken)
        commit(self);
    if (output->expected <= output->window / 2)
        weir_stage_schedule(stage);
}

static void sender_pump(weir_stage *stage)
{
    weir_http_exchange *exchange = ((struct sender *)stage)->exchange;

    if (exchange->output.bytes.size < MOST_AHEAD)
        weir_intake_request(&exchange->output, stage);
    weir_http_connection_report(exchange->connection);
}

static void sender_complete(weir_stage *stage)
{
    struct sender *self = (struct sender *)stage;

    if (!self->exchange->mistake)
        commit(self);
    weir_stage_complete(stage);
}

static void beat(weir_timer *timer)
{
    struct sender *self = WEIR_CONTAINER(timer, struct sender, heartbeat);
    weir_http_exchange *exchange = self->exchange;
    bool is_pending = exchange->state == WEIR_HTTP_PENDING;

    if (exchange->mistake) {
        weir_stage_fail(&self->stage, weir_error_ref(exchange->mistake));
        return;
    }
    if (is_pending ||
        (self->beaten && exchange->sent == self->sent && !exchange->output.bytes.size)) {
        weir_buffer_printf(&exchange->output.bytes, "%s", self->framing->heartbeat);
        commit(self);
    }
    self->beaten = true;
    self->sent = exchange->sent;
    weir_timer_start(exchange->scope.loop, timer, BETWEEN_HEARTBEATS, beat);
}

static weir_error *check_exchange(weir_http_exchange *exchange, weir_loop *loop,
                                  const weir_http_framing *framing)
{
    if (exchange->scope.loop != loop || exchange->sender || exchange->scope.stage.ended ||
        exchange->state >= WEIR_HTTP_COMPLETE)
        return weir_error_new(WEIR_FAILED_PRECONDITION,
                              "a response takes one stream at a time, on the server's loop, until "
                              "it has ended");
    return framing->begin ? framing->begin(exchange) : NULL;
}

static void sender_start(weir_stage *stage)
{
    const struct send_recipe *recipe = stage->recipe;
    struct sender *self = (struct sender *)stage;
    weir_http_exchange *exchange = recipe->exchange;
    weir_error *error = check_exchange(exchange, weir_stage_loop(stage), recipe->framing);

    if (error) {
        weir_stage_fail(stage, error);
        return;
    }
    self->exchange = exchange;
    self->framing = recipe->framing;
    exchange->sender = stage;
    exchange->output.expected = 0;
    if (exchange->direct.upgraded)
        commit(self);
    if (self->framing->heartbeat)
        weir_timer_start(exchange->scope.loop, &self->heartbeat, FIRST_HEARTBEAT, beat);
    weir_http_connection_review(exchange->connection);
    weir_stage_subscribe(stage, recipe->flux.source, weir_intake_credit(&exchange->output));
}

static void sender_stop(weir_stage *stage)
{
    struct sender *self = (struct sender *)stage;

    weir_timer_stop(weir_stage_loop(stage), &self->heartbeat);
    if (self->exchange)
        self->exchange->sender = NULL;
}

weir_mono *weir_http_send_framed(weir_http_exchange *exchange, weir_flux *items,
                                 const weir_http_framing *framing)
{
    static const weir_operator sender_operator = {
        .name = "http_send",
        .size = sizeof(struct sender),
        .start = sender_start,
        .next = sender_next,
        .complete = sender_complete,
        .pump = sender_pump,
        .stop = sender_stop,
    };
    if (!items)
        items = weir_flux_error_with(weir_error_of_null_stream());
    struct send_recipe *recipe = weir_recipe_new(&sender_operator, sizeof *recipe, items);

    recipe->exchange = exchange;
    recipe->framing = framing;
    return weir_flux_as_mono(&recipe->flux);
}

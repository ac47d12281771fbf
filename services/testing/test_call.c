/* The binding that joins a caller's stream straight to a call on the same loop. Each call has a
 * connection to itself, and begins in a task of its own, as it would after crossing a socket. */
#include "testing/test_service.h"

#include "core/trace.h"

#include <weir/operators.h>

#include <unistd.h>
#include <utlist.h>

struct call_recipe {
    weir_flux flux; /* its source is the stream of requests, if the method takes one */
    const weir_method *method;
    weir_value request; /* kept */
    char name[];
};

typedef struct weir_test_call {
    weir_stage stage;
    weir_call call;
    weir_connection *connection; /* from the call's opening until its release */
    weir_buffer body;
    int64_t unpassed; /* demand that the call has not been told of */
    bool begun;

    weir_test_service *awaited;
    struct weir_test_call *prev, *next;
} test_call;

static const struct call_recipe *recipe_of(const test_call *self)
{
    return self->stage.recipe;
}

/* ---- From the server ---- */

static void on_reply(weir_call *call, weir_value reply)
{
    weir_stage *stage = &WEIR_CONTAINER(call, test_call, call)->stage;

    weir_stage_deliver(stage, reply);
}

static void on_end(weir_call *call, const weir_error *error)
{
    test_call *self = WEIR_CONTAINER(call, test_call, call);

    if (error)
        weir_stage_fail(&self->stage, weir_error_ref(error));
    else
        weir_stage_complete(&self->stage);
}

static void on_release(weir_call *call)
{
    test_call *self = WEIR_CONTAINER(call, test_call, call);

    weir_connection_close(self->connection);
    self->connection = NULL;
    weir_stage_release(&self->stage);
}

/* The connection closes with its call, which the server ends by itself. */
static void on_drain(void *context)
{
}

static void on_abort(void *context, const weir_error *reason)
{
}

/* ---- To the server ---- */

static weir_error *encode(test_call *self, weir_value request)
{
    weir_error *error = weir_message_expect(request, recipe_of(self)->method->request);

    self->body.size = 0;
    weir_buffer_reserve(&self->body, 0);
    return error ? error
                 : weir_message_encode(WEIR_PROTOBUF, weir_message_of(request), &self->body);
}

static void to_body(void *context, weir_value request, weir_sink *out)
{
    test_call *self = context;
    weir_error *error = encode(self, request);

    if (error)
        weir_fail_with(error);
    else
        weir_emit(out, WEIR_BYTES(self->body.data, self->body.size));
}

static weir_span span_of(const char *text)
{
    return (weir_span){text, text ? strlen(text) : 0};
}

static bool open_call(test_call *self)
{
    static const weir_call_ops ops = {.next = on_reply, .end = on_end, .release = on_release};
    const weir_context *context = self->stage.scope->context;
    weir_call_entry entries[WEIR_CALL_METADATA_MAX];
    char traceparent[WEIR_TRACEPARENT_SIZE];
    weir_call_header header = {
        .method = span_of(recipe_of(self)->method->name),
        .traceparent = {traceparent, weir_traceparent_write(&context->trace, traceparent)},
        .token = span_of(context->bearer),
        .metadata = entries,
    };

    if (context->deadline != WEIR_FOREVER) {
        weir_time left = context->deadline - weir_now(weir_stage_loop(&self->stage));
        header.timeout = left > 0 ? left : 1;
    }
    for (const weir_metadata *entry = context->metadata;
         entry && header.metadata_count < WEIR_CALL_METADATA_MAX; entry = entry->next)
        entries[header.metadata_count++] =
            (weir_call_entry){span_of(entry->key), span_of(entry->value)};
    weir_stage_hold(&self->stage); /* the requests may point at the caller's memory */
    return weir_call_open(&self->call, self->connection, &header, &ops);
}

static void run(test_call *self)
{
    const struct call_recipe *recipe = recipe_of(self);

    if (recipe->method->shape == WEIR_FIRE_AND_FORGET)
        weir_stage_complete(&self->stage);
    if (!open_call(self))
        return;
    if (recipe->flux.source)
        weir_call_start_stream(&self->call,
                               weir_flux_map(weir_flux_ref(recipe->flux.source), to_body, self));
    else
        weir_call_start(&self->call, self->body.data, self->body.size);
}

static weir_error *connect_to(test_call *self, weir_test_service *service)
{
    static const weir_connection_ops ops = {.drain = on_drain, .abort = on_abort};
    const weir_peer peer = {.address = "this process", .user = geteuid(), .process = getpid()};
    const struct call_recipe *recipe = recipe_of(self);

    if (!service)
        return weir_error_new(WEIR_UNAVAILABLE, "the test has no service '%s'", recipe->name);
    if (service->instance.failure) {
        return weir_error_new(WEIR_UNAVAILABLE, "%s has failed: %s", recipe->name,
                              service->instance.failure->message);
    }
    weir_error *error = recipe->flux.source ? NULL : encode(self, recipe->request);
    return error ? error
                 : weir_connection_open(&service->instance.server, &peer, &ops, self,
                                        &self->connection);
}

static void begin(test_call *self)
{
    weir_test_service *service =
        weir_test_service_find(weir_stage_loop(&self->stage), recipe_of(self)->name);

    if (service && service->instance.server.phase == WEIR_PHASE_STARTING) {
        self->awaited = service;
        DL_APPEND(service->waiting, self);
        return;
    }
    self->begun = true;
    weir_error *error = connect_to(self, service);
    if (error)
        weir_stage_fail(&self->stage, error);
    else
        run(self);
}

static void stop_waiting(test_call *self)
{
    DL_DELETE(self->awaited->waiting, self);
    self->awaited = NULL;
}

void weir_test_wake_calls(weir_test_service *service)
{
    for (test_call *call; (call = service->waiting);) {
        stop_waiting(call);
        weir_stage_schedule(&call->stage);
    }
}

/* ---- The caller's stage ---- */

static void call_pump(weir_stage *stage)
{
    test_call *self = (test_call *)stage;

    if (!self->begun && !self->awaited)
        begin(self);
    if (self->begun && !stage->ended && self->unpassed > 0) {
        int64_t count = self->unpassed;

        self->unpassed = 0;
        weir_call_set_credit(&self->call, (uint64_t)stage->demand);
        weir_call_request(&self->call, count);
    }
}

static void call_request(weir_stage *stage, int64_t count)
{
    test_call *self = (test_call *)stage;

    self->unpassed = weir_demand_add(self->unpassed, count);
    weir_stage_schedule(stage);
}

static void call_start(weir_stage *stage)
{
    if (stage->demand > 0)
        call_request(stage, stage->demand);
}

static void call_stop(weir_stage *stage)
{
    test_call *self = (test_call *)stage;

    if (self->awaited)
        stop_waiting(self);
    if (self->connection && stage->ended == WEIR_STAGE_CANCELLED)
        weir_call_cancel(&self->call);
}

static void call_destroy(weir_stage *stage)
{
    weir_buffer_free(&((test_call *)stage)->body);
}

static void call_release(weir_flux *recipe)
{
    weir_drop(((struct call_recipe *)recipe)->request);
}

static const weir_operator call_operator = {
    .name = "test call",
    .size = sizeof(test_call),
    .start = call_start,
    .request = call_request,
    .pump = call_pump,
    .stop = call_stop,
    .destroy = call_destroy,
    .release = call_release,
};

weir_flux *weir_test_dispatch(void *name, const weir_method *method, weir_value request,
                              weir_flux *requests)
{
    struct call_recipe *recipe =
        weir_recipe_new(&call_operator, sizeof *recipe + strlen(name) + 1, requests);

    recipe->method = method;
    recipe->request = weir_keep(request);
    stpcpy(recipe->name, name);
    return &recipe->flux;
}

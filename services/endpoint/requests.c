#include "endpoint/requests.h"

#include "codec/codec.h"
#include "endpoint/server.h"

/* Only `loop` may be read from another thread. */
struct requests_recipe {
    weir_flux flux;
    weir_loop *loop;
    weir_call *call; /* NULL once it has ended */
    weir_stage *subscriber;
    bool subscribed;
};

struct requests {
    weir_stage stage;
    weir_call *call; /* NULL if the subscription was refused */
    weir_arena arena;
    weir_flow flow;
};

static weir_error *check_size(const weir_call *call, size_t size)
{
    if (WEIR_LIKELY(size <= call->server->limits.message_bytes))
        return NULL;
    return weir_error_new(WEIR_RESOURCE_EXHAUSTED, "it has %zu bytes, and the limit is %zu", size,
                          call->server->limits.message_bytes);
}

static weir_error *explain(weir_error *error)
{
    return error ? weir_error_wrap(error, "cannot read the request") : NULL;
}

weir_error *weir_request_decode(const weir_call *call, weir_bytes body, weir_value *request)
{
    weir_error *error = check_size(call, body.size);
    if (!error) {
        error = weir_message_decode(call->encoding, call->route->method->request, body.data,
                                    body.size, request);
    }
    return explain(error);
}

static void decode_as_work(void *call, weir_value body, weir_sink *out)
{
    weir_value request = weir_none();
    weir_error *error = weir_request_decode(call, weir_as_bytes(body), &request);

    if (error) {
        weir_fail_with(error);
        return;
    }
    weir_emit(out, request);
    weir_drop(request);
}

weir_mono *weir_request_decode_on_pool(weir_call *call, weir_bytes body)
{
    return weir_pool_call(call->server->decoders, decode_as_work, call, weir_bytes_value(&body));
}

/* ---- A stream of them ---- */

static weir_error *decode_in_place(struct requests *self, weir_value *item)
{
    const weir_call *call = self->call;
    weir_bytes body = weir_as_bytes(*item);

    weir_error *error = check_size(call, body.size);
    if (!error) {
        error = weir_arena_decode(&self->arena, call->encoding, call->route->method->request,
                                  body.data, body.size, item);
    }
    return explain(error);
}

/* The pool's failure to decode fails the call, as the loop's does, whatever the handler makes of
 * it. */
static void requests_error(weir_stage *stage, const weir_error *error)
{
    weir_call *call = ((struct requests *)stage)->call;

    if (call->server->decoders &&
        (error->code == WEIR_INVALID_ARGUMENT || error->code == WEIR_RESOURCE_EXHAUSTED))
        weir_call_fail(call, weir_error_ref(error));
    weir_stage_fail(stage, weir_error_ref(error));
}

static void requests_next(weir_stage *stage, weir_value message)
{
    struct requests *self = (struct requests *)stage;
    weir_call *call = self->call;

    weir_error *error = call->server->decoders ? NULL : decode_in_place(self, &message);
    if (error) {
        weir_call_fail(call, error);
        return;
    }
    weir_flow_count(&self->flow);
    weir_stage_deliver(stage, message);
    weir_flow_want(&self->flow, stage->demand > 0, call->scope->loop);
}

static void requests_request(weir_stage *stage, int64_t count)
{
    weir_flow_want(&((struct requests *)stage)->flow, true, weir_stage_loop(stage));
    weir_stage_request(stage, count);
}

static void requests_stop(weir_stage *stage)
{
    weir_flow_close(&((struct requests *)stage)->flow, weir_stage_loop(stage));
}

/* A subscription that the handler made in the call's scope may still be working on the last
 * request when the stream ends, so the call waits for all of it. */
static void await_subscription(weir_call *call, weir_stage *stage)
{
    weir_scope *outermost = NULL;

    for (; stage && stage != &call->scope->stage; stage = weir_stage_down(stage)) {
        if (stage == &stage->scope->stage && stage->up)
            outermost = stage->scope;
    }
    if (stage && outermost) {
        weir_call_linger(call);
        weir_scope_defer(outermost, weir_call_linger_over, call);
    }
}

static const char *find_obstacle(const struct requests_recipe *recipe, const weir_stage *stage)
{
    if (weir_stage_loop(stage) != recipe->loop)
        return "only on the loop of its call; use publish_on to move its items";
    if (recipe->subscribed)
        return "only once";
    return recipe->call ? NULL : "only while its call lasts";
}

static void requests_start(weir_stage *stage)
{
    struct requests_recipe *recipe = (struct requests_recipe *)stage->recipe;
    const char *obstacle = find_obstacle(recipe, stage);
    if (obstacle) {
        weir_stage_fail(stage,
                        weir_error_new(WEIR_INTERNAL, "a request stream can be read %s", obstacle));
        return;
    }
    struct requests *self = (struct requests *)stage;

    self->call = recipe->call;
    weir_flow_open(&self->flow, &self->call->meter->requests, recipe->loop);
    weir_flow_want(&self->flow, stage->demand > 0, recipe->loop);
    recipe->subscribed = true;
    recipe->subscriber = stage;
    weir_call_linger(recipe->call);
    await_subscription(recipe->call, stage);
    weir_stage_subscribe(stage, recipe->flux.source, stage->demand);
}

static void requests_destroy(weir_stage *stage)
{
    struct requests *self = (struct requests *)stage;
    if (!self->call)
        return;
    ((struct requests_recipe *)stage->recipe)->subscriber = NULL;
    weir_arena_free(&self->arena);
    weir_call_linger_over(self->call);
}

static const weir_operator requests_operator = {
    .name = "requests",
    .size = sizeof(struct requests),
    .start = requests_start,
    .next = requests_next,
    .error = requests_error,
    .request = requests_request,
    .stop = requests_stop,
    .destroy = requests_destroy,
};

weir_flux *weir_requests_new(weir_call *call, weir_flux *bodies)
{
    if (call->server->decoders)
        bodies = weir_flux_parallel_map(bodies, call->server->decoders, decode_as_work, call, NULL);

    struct requests_recipe *recipe = weir_recipe_new(&requests_operator, sizeof *recipe, bodies);
    recipe->loop = call->scope->loop;
    recipe->call = call;
    return &recipe->flux;
}

void weir_requests_detach(weir_flux *requests)
{
    struct requests_recipe *recipe = (struct requests_recipe *)requests;

    recipe->call = NULL;
    if (recipe->subscriber && !recipe->subscriber->ended)
        weir_stage_fail(recipe->subscriber, weir_error_new(WEIR_CANCELLED, "the call has ended"));
}

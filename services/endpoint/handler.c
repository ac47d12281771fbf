/* Running an admitted call: its request, its interceptors' wrappers, its handler and its deadline.
 */
#include "codec/codec.h"
#include "endpoint/requests.h"
#include "endpoint/server.h"

enum {
    WORTH_A_THREAD = 64 * 1024 /* the bytes of a request */
};

static void deadline_passed(weir_timer *timer)
{
    weir_call *call = WEIR_CONTAINER(timer, weir_call, deadline);
    weir_error *error = weir_error_new(WEIR_DEADLINE_EXCEEDED, "the deadline of %g ms passed",
                                       (double)(timer->due - call->opened) / WEIR_MS(1));

    weir_call_fail(call, error);
}

static void start_deadline(weir_call *call)
{
    weir_timer_start_at(call->scope->loop, &call->deadline, call->context.deadline,
                        deadline_passed);
}

static weir_flux *invoke_handler(weir_call *call)
{
    const weir_route *route = call->route;
    weir_handler_input request = {0};

    if (call->requests)
        request.stream = weir_flux_ref(call->requests);
    else
        request.message = weir_message_of(call->request);

    weir_message_in_hand = call->request;
    weir_flux *replies = weir_endpoints_invoke(&route->mount.endpoints, route->method,
                                               route->mount.state, call, request);
    weir_message_in_hand = weir_none();
    return replies;
}

struct handler_recipe {
    weir_flux flux;
    weir_call *call;
};

static void handler_start(weir_stage *stage)
{
    weir_call *call = ((const struct handler_recipe *)stage->recipe)->call;
    weir_stage_adopt(stage, invoke_handler(call), stage->demand);
}

static weir_flux *wrap_handler(weir_call *call)
{
    static const weir_operator handler = {.name = "handler", .start = handler_start};
    const weir_server *server = call->server;
    struct handler_recipe *recipe = weir_recipe_new(&handler, sizeof *recipe, NULL);
    weir_flux *replies = &recipe->flux;

    recipe->call = call;
    for (size_t i = server->interceptor_count; replies && i-- > 0;) {
        if (server->interceptors[i].wrap)
            replies = server->interceptors[i].wrap(server->state, call, replies);
    }
    return replies;
}

/* For the watchdog. Returns the name that it replaces. */
static const char *name_activity(weir_loop *loop, const char *name)
{
    const char *outer = atomic_load_explicit(&loop->activity, memory_order_relaxed);

    atomic_store_explicit(&loop->activity, name, memory_order_release);
    return outer;
}

static void run(weir_call *call)
{
    weir_stage *stage = &call->scope->stage;
    weir_loop *loop = call->server->loop;
    const weir_method *method = call->route->method;
    bool wrapped = call->server->wraps && call->guarded;

    const char *outer = name_activity(loop, method->name);
    weir_flux *replies = wrapped ? wrap_handler(call) : invoke_handler(call);
    weir_stage_adopt(stage, replies,
                     weir_shape_streams_replies(method->shape) ? stage->demand : WEIR_UNBOUNDED);
    name_activity(loop, outer);

    if (!stage->ended) /* many a call is over by now, and needs no timer */
        start_deadline(call);
}

/* ---- A request that is decoded on the pool ---- */

static weir_call *call_awaiting(weir_stage *decoding)
{
    return WEIR_CONTAINER(decoding->scope->context, weir_call, context);
}

static void decoded(weir_stage *stage, weir_value request)
{
    weir_call *call = call_awaiting(stage);

    call->request = weir_keep(request);
    weir_stage_cancel(stage);
    run(call);
}

static void not_decoded(weir_stage *stage, const weir_error *error)
{
    weir_call_fail(call_awaiting(stage), weir_error_ref(error));
}

static void decode_on_pool(weir_call *call, weir_bytes body)
{
    static const weir_operator decoding = {
        .name = "decoding", .size = sizeof(weir_scope), .next = decoded, .error = not_decoded};
    weir_scope *member = weir_member_new(&call->scope->stage, &decoding);

    start_deadline(call);
    weir_stage_adopt(&member->stage, weir_mono_as_flux(weir_request_decode_on_pool(call, body)), 1);
}

/* ---- From the binding ---- */

void weir_call_start(weir_call *call, const uint8_t *body, size_t size)
{
    if (call->finished)
        return;

    weir_error *error = weir_server_admit_bytes(call->server, call, size);
    if (error)
        weir_call_refuse(call, error);
    else if (call->server->decoders && size >= WORTH_A_THREAD)
        decode_on_pool(call, (weir_bytes){body, size});
    else if ((error = weir_request_decode(call, (weir_bytes){body, size}, &call->request)))
        weir_call_fail(call, error);
    else
        run(call);
}

void weir_call_start_stream(weir_call *call, weir_flux *bodies)
{
    if (call->finished) {
        weir_flux_unref(bodies);
        return;
    }
    call->requests = weir_requests_new(call, bodies);
    run(call);
}

void weir_call_request(weir_call *call, int64_t count)
{
    weir_stage *stage = &call->scope->stage;
    weir_loop *loop = call->scope->loop;

    stage->demand = weir_demand_add(stage->demand, count); /* in case it has not started */
    if (call->finished)
        return;
    weir_flow_want(&call->replies, true, loop);

    const char *outer = name_activity(loop, call->route->method->name);
    weir_stage_request(stage, count);
    name_activity(loop, outer);
}

/* A call as a source: its input is the request's body, and its items are the replies. */
#include "http/exchange.h"
#include "http/router.h"
#include "http/site.h"

#include <weir/codecs.h>
#include <weir/operators.h>

#include <ctype.h>

#define PROTOBUF "application/proto"

struct call_recipe {
    weir_flux flux;
    weir_http_exchange *exchange;
    weir_connection *connection;
    weir_call_header header;
};

struct http_call {
    weir_stage stage;
    weir_call call;
    bool streams;
    bool detached; /* it goes on without its caller */
};

static weir_stage *stage_of(weir_call *call)
{
    return &WEIR_CONTAINER(call, struct http_call, call)->stage;
}

static weir_http_exchange *exchange_of(const weir_stage *stage)
{
    return ((const struct call_recipe *)stage->recipe)->exchange;
}

/* ---- Replies ---- */

static void reply_in_protobuf(weir_stage *stage, weir_value reply)
{
    weir_buffer bytes = {0};
    weir_error *error = weir_message_encode(WEIR_PROTOBUF, weir_message_of(reply), &bytes);

    exchange_of(stage)->type = PROTOBUF;
    if (error)
        weir_stage_fail(stage, error);
    else
        weir_stage_emit(stage, WEIR_BYTES(weir_buffer_reserve(&bytes, 0) - bytes.size, bytes.size));
    weir_buffer_free(&bytes);
}

static void on_reply(weir_call *call, weir_value reply)
{
    if (call->encoding == WEIR_PROTOBUF)
        reply_in_protobuf(stage_of(call), reply);
    else
        weir_stage_emit(stage_of(call), reply);
}

static void on_end(weir_call *call, const weir_error *error)
{
    if (error)
        weir_stage_fail(stage_of(call), weir_error_ref(error));
    else if (call->route->method->shape != WEIR_FIRE_AND_FORGET)
        weir_stage_complete(stage_of(call));
}

static void on_release(weir_call *call)
{
    weir_stage_release(stage_of(call));
}

static void call_request(weir_stage *stage, int64_t count)
{
    struct http_call *self = (struct http_call *)stage;

    if (self->streams && count > 0) {
        weir_call_set_credit(&self->call, UINT32_MAX);
        weir_call_request(&self->call, count);
    }
}

static void call_stop(weir_stage *stage)
{
    struct http_call *self = (struct http_call *)stage;

    if (!self->call.finished && !self->detached)
        weir_call_cancel(&self->call);
}

/* ---- Requests ---- */

static void on_body(weir_stage *stage, weir_value body)
{
    struct http_call *self = (struct http_call *)stage;
    const weir_method *method = weir_call_method(&self->call);
    weir_bytes bytes = weir_as_content(body);

    self->detached = method->shape == WEIR_FIRE_AND_FORGET;
    weir_call_start(&self->call, bytes.data, bytes.size);
    if (self->detached && !stage->ended) {
        on_reply(&self->call, weir_message_value(weir_message_default(method->reply)));
        weir_stage_complete(stage);
    }
}

static void on_body_complete(weir_stage *stage)
{
}

static void on_body_error(weir_stage *stage, const weir_error *error)
{
    weir_call_fail(&((struct http_call *)stage)->call, weir_error_ref(error));
}

static bool is_not_blank(void *context, weir_value line)
{
    weir_bytes bytes = weir_as_bytes(line);

    for (size_t i = 0; i < bytes.size; i++) {
        if (!isspace(bytes.data[i]))
            return true;
    }
    return false;
}

static weir_flux *read_lines(weir_http_exchange *exchange, size_t limit)
{
    return weir_flux_filter(weir_flux_split_lines(weir_http_read(exchange), limit), is_not_blank,
                            NULL);
}

static weir_flux *read_one(weir_http_exchange *exchange)
{
    if (strcmp(exchange->method, "POST") == 0)
        return weir_mono_as_flux(weir_http_read_all(exchange));
    return weir_flux_just(weir_string(weir_http_query(exchange, "message")));
}

static void call_start(weir_stage *stage)
{
    static const weir_call_ops ops = {on_reply, on_end, on_release};
    const struct call_recipe *recipe = stage->recipe;
    struct http_call *self = (struct http_call *)stage;
    weir_call *call = &self->call;

    weir_stage_hold(stage);
    if (!weir_call_open(call, recipe->connection, &recipe->header, &ops))
        return;
    const weir_method *method = weir_call_method(call);

    self->streams = weir_shape_streams_replies(method->shape);
    call_request(stage, stage->demand);
    if (method->shape == WEIR_BIDI_STREAM)
        weir_call_fail(call, weir_error_new(WEIR_UNIMPLEMENTED,
                                            "%s streams both ways, which needs RSocket: call it "
                                            "on a ws:// listener",
                                            method->name));
    else if (method->shape == WEIR_CLIENT_STREAM)
        weir_call_start_stream(call,
                               read_lines(recipe->exchange, call->server->limits.message_bytes));
    else
        weir_stage_adopt(stage, read_one(recipe->exchange), 1);
}

static const weir_operator call_operator = {
    .name = "http_call",
    .size = sizeof(struct http_call),
    .start = call_start,
    .next = on_body,
    .complete = on_body_complete,
    .error = on_body_error,
    .request = call_request,
    .stop = call_stop,
};

weir_mono *weir_http_site_call(weir_connection *connection, const weir_route *route,
                               weir_http_exchange *exchange)
{
    const weir_method *method = route ? route->method : NULL;
    bool is_safe = method && method->idempotency == WEIR_NO_SIDE_EFFECTS &&
                   !weir_shape_streams_requests(method->shape);

    if (strcmp(exchange->method, "POST") != 0 && !(is_safe && strcmp(exchange->method, "GET") == 0))
        return weir_http_refuse_method(exchange, is_safe ? "GET, POST" : "POST");
    if (!method) {
        exchange->special.code = WEIR_UNIMPLEMENTED;
        exchange->special.status = 404;
    }
    struct call_recipe *recipe = weir_recipe_new(&call_operator, sizeof *recipe, NULL);
    weir_error *error = weir_http_read_call_header(exchange, method, &recipe->header);

    recipe->exchange = exchange;
    recipe->connection = connection;
    exchange->is_patient = true;
    if (error) {
        weir_flux_unref(&recipe->flux);
        return weir_mono_error_with(error);
    }
    if (!method || !weir_shape_streams_replies(method->shape))
        return weir_flux_as_mono(&recipe->flux);
    return weir_http_list_has(weir_http_get_header(exchange, "Accept"), "text/event-stream")
               ? weir_http_send_events(exchange, &recipe->flux)
               : weir_http_send_lines(exchange, &recipe->flux);
}

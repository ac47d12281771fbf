/* A call's life.
 *
 *     open     routed, admitted and authorised, before its body is looked at
 *     start    the handler's replies become the input of the call's scope
 *     finish   the outcome is settled, once, and reported
 *     stop     the scope ends, which cancels whatever is left
 *     release  uncancellable work is over too; only now does the call stop counting */
#include "endpoint/context.h"
#include "endpoint/metering.h"
#include "endpoint/requests.h"
#include "endpoint/server.h"

enum {
    MOST_NAME_SHOWN = 200
};

struct call_scope {
    weir_scope scope;
    weir_call *call; /* NULL for a moment, if the server has closed */
};

static weir_call *call_of(weir_stage *stage)
{
    return ((struct call_scope *)stage)->call;
}

/* ---- Finishing ---- */

/* Every call passes here exactly once, refused or not. `error` is NULL for success. */
static void settle(weir_call *call, const weir_error *error)
{
    const weir_server *server = call->server;

    call->finished = true;
    weir_call_end_metering(call, error);
    while (call->intercepted > 0) {
        const weir_server_interceptor *interceptor = &server->interceptors[--call->intercepted];
        if (interceptor->ended)
            interceptor->ended(server->state, call, error);
        weir_disown_raised();
    }
}

/* Consumes `cause`. Whether it keeps a not-processed mark is for the caller to say: an error that
 * came through a handler tells nothing about this call. */
static void finish_with(weir_call *call, weir_error *cause, bool not_processed)
{
    if (!call->finished) {
        weir_error fields = *cause;
        fields.not_processed = not_processed;
        if (!fields.origin && call->route)
            fields.origin = call->route->method->name;

        weir_error *error = weir_error_from(&fields);
        settle(call, error);
        call->ops->end(call, error);
        weir_error_unref(error);
    }
    weir_error_unref(cause);
    weir_stage_cancel(&call->scope->stage);
}

void weir_call_fail(weir_call *call, weir_error *error)
{
    finish_with(call, error, false);
}

void weir_call_cancel(weir_call *call)
{
    if (!call->finished) {
        weir_error *error = weir_error_new(WEIR_CANCELLED, "the caller cancelled");
        settle(call, error);
        weir_error_unref(error);
    }
    weir_stage_cancel(&call->scope->stage);
}

/* ---- Lingering ---- */

void weir_call_linger(weir_call *call)
{
    call->lingering++;
    weir_stage_hold(&call->scope->stage);
}

void weir_call_linger_over(void *context)
{
    weir_call *call = context;

    if (--call->lingering == 0 && call->finished)
        weir_stage_schedule(&call->scope->stage);
    weir_stage_release(&call->scope->stage);
}

/* A fire-and-forget handler has no stream to return, so its work is what it has subscribed to. */
static void await_subscriptions(weir_call *call)
{
    for (weir_scope *member = call->scope->stage.members; member; member = member->next_member) {
        if (member->stage.up) {
            weir_call_linger(call);
            weir_scope_defer(member, weir_call_linger_over, call);
        }
    }
}

static void end_unless_lingering(weir_stage *stage)
{
    weir_call *call = call_of(stage);

    if (call->route->method->shape == WEIR_FIRE_AND_FORGET)
        await_subscriptions(call);
    if (call->lingering == 0)
        weir_stage_cancel(stage);
}

/* ---- Signals from the handler ---- */

static void call_next(weir_stage *stage, weir_value reply)
{
    weir_call *call = call_of(stage);
    const weir_method *method = call->route->method;

    if (WEIR_UNLIKELY(call->finished ||
                      (call->replied && !weir_shape_streams_replies(method->shape))))
        return;
    weir_error *mismatch = weir_message_expect(reply, method->reply);
    if (WEIR_UNLIKELY(mismatch)) {
        weir_call_fail(call, weir_error_wrap(mismatch, "the handler's reply"));
        return;
    }
    call->replied = true;
    if (call->replies.meter)
        weir_call_stream_reply(call, reply);
    else
        call->ops->next(call, reply);
}

/* A caller is owed a message. Where its type can say nothing, an empty Mono says as much. */
static void supply_missing_reply(weir_call *call)
{
    const ProtobufCMessageDescriptor *type = call->route->method->reply;

    if (type->n_fields == 0)
        call_next(&call->scope->stage, weir_message_value(weir_message_default(type)));
    else
        weir_call_fail(call, weir_error_new(WEIR_INTERNAL, "the handler gave no %s", type->name));
}

static void call_complete(weir_stage *stage)
{
    weir_call *call = call_of(stage);
    weir_shape shape = call->route->method->shape;

    if (WEIR_UNLIKELY(!call->replied) && (shape == WEIR_UNARY || shape == WEIR_CLIENT_STREAM))
        supply_missing_reply(call);
    if (!call->finished) {
        settle(call, NULL);
        call->ops->end(call, NULL);
    }
    end_unless_lingering(stage);
}

static void call_error(weir_stage *stage, const weir_error *error)
{
    weir_call_fail(call_of(stage), weir_error_ref(error));
}

static void call_stop(weir_stage *stage)
{
    weir_call *call = call_of(stage);
    if (WEIR_UNLIKELY(!call))
        return;

    weir_timer_stop(call->server->loop, &call->deadline);
    if (WEIR_UNLIKELY(!call->finished))
        weir_call_fail(call, weir_error_new(WEIR_UNAVAILABLE, "the service stopped"));
    if (call->requests)
        weir_requests_detach(call->requests);
}

static void call_destroy(weir_stage *stage)
{
    weir_call *call = call_of(stage);

    call->server->request_bytes -= call->request_bytes;
    if (call->count)
        --*call->count;
    if (WEIR_UNLIKELY(call->server->phase == WEIR_PHASE_DRAINING || call->server->held))
        weir_server_review(call->server);
    weir_drop(call->request);
    if (call->requests)
        weir_flux_unref(call->requests);
    weir_connection_unref(call->connection);
    call->ops->release(call);
}

static const weir_operator call_operator = {
    .name = "call",
    .size = sizeof(struct call_scope),
    .next = call_next,
    .complete = call_complete,
    .error = call_error,
    .pump = end_unless_lingering,
    .stop = call_stop,
    .destroy = call_destroy,
};

/* ---- Opening ---- */

static weir_error *check_method(const weir_route *route, weir_span name)
{
    if (WEIR_LIKELY(route))
        return NULL;
    if (name.size == 0)
        return weir_error_new(WEIR_UNIMPLEMENTED, "the request names no method");
    return weir_error_new(WEIR_UNIMPLEMENTED, "this service has no method %.*s",
                          (int)(name.size < MOST_NAME_SHOWN ? name.size : MOST_NAME_SHOWN),
                          name.data);
}

static weir_error *authorise(weir_call *call)
{
    const weir_server *server = call->server;
    weir_error *error = NULL;

    while (!error && !call->finished && call->intercepted < server->interceptor_count) {
        const weir_server_interceptor *interceptor = &server->interceptors[call->intercepted++];
        if (interceptor->admit)
            error = interceptor->admit(server->state, call);
        if (!error) /* a check that says no by weir_fail() must not let the call in */
            error = weir_take_raised();
        weir_disown_raised();
    }
    return error;
}

void weir_call_refuse(weir_call *call, weir_error *error)
{
    finish_with(call, error, true);
}

static bool is_guarded(const weir_call *call)
{
    weir_access access = call->route ? call->route->mount.access : WEIR_ACCESS_GUARDED;

    return access == WEIR_ACCESS_OWNER ? !call->connection->is_owner
                                       : access == WEIR_ACCESS_GUARDED;
}

static bool refuse(weir_call *call, weir_error *error, bool not_processed)
{
    finish_with(call, error, not_processed);
    return false;
}

bool weir_call_open(weir_call *call, weir_connection *connection, const weir_call_header *header,
                    const weir_call_ops *ops)
{
    weir_server *server = connection->server;
    struct call_scope *scope = weir_member_new(&server->scope->stage, &call_operator);

    *call = (weir_call){
        .scope = &scope->scope,
        .ops = ops,
        .server = server,
        .connection = connection,
        .route = weir_routes_find(&server->routes, header->method),
        .opened = weir_now(server->loop),
        .encoding = header->encoding,
    };
    scope->call = call;
    scope->scope.context = &call->context;
    connection->references++;
    call->guarded = is_guarded(call);
    weir_call_begin_metering(call);

    if (WEIR_UNLIKELY(scope->scope.stage.ended))
        return refuse(call, weir_server_refusal(server), true);
    weir_error *error;
    if ((error = check_method(call->route, header->method)) ||
        (error = weir_call_read_header(call, header)))
        return refuse(call, error, false);
    if (!call->guarded)
        return true;
    if ((error = weir_server_admit(server, call)))
        return refuse(call, error, true);
    if (server->interceptor_count > 0 && (error = authorise(call)))
        return refuse(call, error, false);
    return !call->finished;
}

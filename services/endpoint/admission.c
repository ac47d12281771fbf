/* Whether to take a call on. This is the only source of the not-processed mark.
 *
 * Counts bound the calls that wait for something. Handlers that only compute never overlap, so
 * their backlog is in the sockets, where callers give up while the server works on for nobody. A
 * call is therefore also refused if the loop has been at it for a quarter of the call's time
 * without a break. That empties the sockets quickly, and what is admitted is still wanted. */
#include "endpoint/server.h"

#define LEAST_BACKLOG WEIR_MS(5)

/* A turn sees only the head of a long queue, and the rest ages unseen. So while calls are being
 * refused and input is still piled up, the backlog counts this many times, and turns get short. */
enum {
    UNSEEN_BACKLOG = 8
};

weir_error *weir_mark_not_processed(weir_error *error)
{
    weir_error fields = *error;
    fields.not_processed = true;
    weir_error *marked = weir_error_from(&fields);
    weir_error_unref(error);
    return marked;
}

static weir_error *refusal(const char *why)
{
    return weir_error_from(
        &(weir_error){.code = WEIR_UNAVAILABLE, .not_processed = true, .message = why});
}

/* Where the sender of a fire-and-forget call cannot hear of a refusal, it is made to wait. */
static bool hold_sender(weir_call *call)
{
    if (call->route->method->shape != WEIR_FIRE_AND_FORGET || !call->connection->ops->hold)
        return false;
    weir_connection_hold(call->connection);
    return true;
}

weir_error *weir_server_refusal(const weir_server *server)
{
    return refusal(server->phase == WEIR_PHASE_STARTING ? "the service is still starting"
                                                        : "the service is shutting down");
}

static void turn_over(weir_task *task)
{
    weir_server *server = WEIR_CONTAINER(task, weir_server, turn_over);

    server->busy = false;
    weir_stage_release(&server->scope->stage);
}

/* How long calls have kept the loop from finishing its turn. */
static weir_time measure_backlog(weir_server *server, weir_time now)
{
    if (!server->busy) {
        server->busy = true;
        server->busy_since = now;
        server->is_shedding = now < server->shedding_until;
        server->turn_over.run = turn_over;
        weir_stage_hold(&server->scope->stage);
        weir_loop_at_turn_end(server->loop, &server->turn_over);
    }
    bool has_more = server->is_shedding && server->loop->input_is_piled_up;
    return (now - server->busy_since) * (has_more ? UNSEEN_BACKLOG : 1);
}

weir_error *weir_server_admit(weir_server *server, weir_call *call)
{
    weir_shape shape = call->route->method->shape;
    bool is_in_flight = shape == WEIR_FIRE_AND_FORGET && server->phase == WEIR_PHASE_DRAINING;

    /* The sender of a fire-and-forget call cannot be told to take it elsewhere. */
    if (WEIR_UNLIKELY(server->phase != WEIR_PHASE_SERVING) && !is_in_flight)
        return weir_server_refusal(server);

    weir_time backlog = measure_backlog(server, call->opened);
    if (WEIR_UNLIKELY(backlog > LEAST_BACKLOG) && shape != WEIR_FIRE_AND_FORGET &&
        backlog > (call->context.deadline - call->opened) / 4) {
        server->shedding_until = call->opened + LEAST_BACKLOG;
        return refusal("the service is overloaded: it is too far behind to answer in time");
    }

    bool streams = weir_shape_streams_requests(shape) || weir_shape_streams_replies(shape);
    size_t *count = streams ? &server->streams : &server->calls;
    if (WEIR_UNLIKELY(*count >= (streams ? server->limits.streams : server->limits.calls)) &&
        !hold_sender(call)) {
        return weir_mark_not_processed(
            weir_error_new(WEIR_UNAVAILABLE, "the service is overloaded: %zu %s are in progress",
                           *count, streams ? "streams" : "calls"));
    }
    ++*count;
    call->count = count;
    return NULL;
}

weir_error *weir_server_admit_bytes(weir_server *server, weir_call *call, size_t size)
{
    if (WEIR_UNLIKELY(server->request_bytes + size > server->limits.request_bytes) &&
        server->request_bytes > 0 && call->guarded &&
        (server->request_bytes / 2 >= server->limits.request_bytes || !hold_sender(call))) {
        return weir_error_new(WEIR_UNAVAILABLE,
                              "the service is overloaded: the requests in progress hold %zu bytes",
                              server->request_bytes);
    }
    server->request_bytes += size;
    call->request_bytes = size;
    return NULL;
}

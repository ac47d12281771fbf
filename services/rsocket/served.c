/* A call as the server sees it: a request frame opens it, and its replies go out as they come. */
#include "rsocket/served.h"

#include "rsocket/status.h"

static weir_served *served_of(weir_call *call)
{
    return WEIR_CONTAINER(call, weir_served, call);
}

/* ---- From the handler ---- */

/* The requests go on after the last reply, but only if the handler is reading them. */
static void drop_unread_requests(weir_served *served)
{
    if (served->bodies && !weir_bodies_are_read(served->bodies)) {
        weir_inbound_cancel(&served->exchange);
        weir_bodies_close(served, NULL);
    }
}

static void on_reply(weir_call *call, weir_value reply)
{
    weir_served *served = served_of(call);

    if (!served->streams_replies)
        drop_unread_requests(served);

    weir_error *error =
        weir_outbound_send(&served->exchange, weir_message_of(reply), !served->streams_replies);
    if (error)
        weir_call_fail(call, weir_error_wrap(error, "cannot send the reply"));
}

static void on_end(weir_call *call, const weir_error *error)
{
    weir_served *served = served_of(call);

    if (!error)
        drop_unread_requests(served);
    weir_outbound_end(&served->exchange, error);
    if (error)
        weir_bodies_close(served, error);
}

static void on_release(weir_call *call)
{
    weir_served *served = served_of(call);

    weir_inbound_cancel(&served->exchange);
    weir_bodies_close(served, NULL);
    assert(!weir_rsocket_is_open(&served->exchange.stream));
    weir_block_give(served, sizeof *served);
}

static const weir_call_ops call_ops = {.next = on_reply, .end = on_end, .release = on_release};

/* ---- From the caller ---- */

void weir_served_pull(weir_exchange *exchange, uint32_t count)
{
    weir_call_request(&weir_served_of(&exchange->stream)->call, count);
}

void weir_served_on_credit(weir_rsocket_stream *stream)
{
    weir_call_set_credit(&weir_served_of(stream)->call, stream->send_credit);
    weir_outbound_wake(stream);
}

void weir_served_on_cancel(weir_rsocket_stream *stream)
{
    weir_served *served = weir_served_of(stream);

    weir_outbound_leave(&served->exchange);
    weir_call_cancel(&served->call);
    weir_bodies_close(served, NULL);
}

void weir_served_on_error(weir_rsocket_stream *stream, uint32_t code, weir_bytes reason)
{
    weir_served *served = weir_served_of(stream);
    weir_error *error = weir_status_parse(code, reason, NULL, false);

    weir_outbound_leave(&served->exchange);
    weir_bodies_close(served, error);
    weir_call_cancel(&served->call);
    weir_error_unref(error);
}

static weir_span span_of(weir_bytes bytes)
{
    return (weir_span){(const char *)bytes.data, bytes.size};
}

/* False if there are too many. */
static bool list_headers(weir_bytes rest, weir_call_entry *entries, size_t *count)
{
    weir_bytes key;
    weir_bytes value;

    while (rest.size > 0 && weir_composite_next_header(&rest, &key, &value)) {
        if (*count == WEIR_CALL_METADATA_MAX)
            return false;
        entries[(*count)++] = (weir_call_entry){span_of(key), span_of(value)};
    }
    return true;
}

static weir_error *wrong_frame(const weir_method *method, weir_frame_type type)
{
    static const char *const names[] = {
        [WEIR_FRAME_REQUEST_RESPONSE] = "request-response",
        [WEIR_FRAME_REQUEST_FNF] = "fire-and-forget",
        [WEIR_FRAME_REQUEST_STREAM] = "request-stream",
        [WEIR_FRAME_REQUEST_CHANNEL] = "request-channel",
    };
    return weir_error_new(WEIR_UNIMPLEMENTED, "%s is called by %s, not by %s", method->name,
                          names[weir_frame_type_of(method->shape)], names[type]);
}

static void run(weir_served *served, const weir_rsocket_request *request)
{
    weir_call *call = &served->call;
    const weir_method *method = weir_call_method(call);

    if (weir_frame_type_of(method->shape) != request->type) {
        weir_call_fail(call, wrong_frame(method, request->type));
        return;
    }
    served->streams_replies = weir_shape_streams_replies(method->shape);
    if (request->type == WEIR_FRAME_REQUEST_CHANNEL)
        weir_call_start_stream(call, weir_bodies_new(served, request));
    else
        weir_call_start(call, request->data.data, request->data.size);
    if (served->streams_replies)
        weir_served_on_credit(&served->exchange.stream);
}

void weir_served_start(weir_session *session, weir_connection *connection,
                       const weir_rsocket_request *request, weir_bytes token)
{
    const weir_composite *metadata = &request->metadata;
    weir_call_entry entries[WEIR_CALL_METADATA_MAX];
    weir_call_header header = {
        .method = span_of(metadata->route),
        .encoding = session->encoding,
        .timeout = metadata->timeout,
        .traceparent = span_of(metadata->traceparent),
        .token = span_of(metadata->token.size > 0 ? metadata->token : token),
        .metadata = entries,
    };

    if (!list_headers(metadata->headers, entries, &header.metadata_count)) {
        weir_rsocket_refuse(&session->connection, request,
                            WEIR_WIRE_STATUS + WEIR_RESOURCE_EXHAUSTED,
                            weir_bytes_of("the call has too many metadata entries"));
        return;
    }

    weir_served *served = weir_block_take(sizeof *served);
    served->exchange = (weir_exchange){.session = session};
    served->bodies = NULL;
    served->streams_replies = false;
    weir_rsocket_accept(&session->connection, &served->exchange.stream, request);
    if (weir_call_open(&served->call, connection, &header, &call_ops))
        run(served, request);
}

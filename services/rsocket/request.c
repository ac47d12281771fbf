/* The frame that opens a call, with what its context has to say to the server. */
#include "rsocket/remote.h"

#include "core/trace.h"

/* A deadline that has just passed is still a deadline. */
static weir_time time_left(const weir_outgoing *remote)
{
    if (remote->call.deadline == WEIR_FOREVER)
        return 0;

    weir_time left = remote->call.deadline - weir_now(remote->scope.loop);
    return left > 0 ? left : 1;
}

static weir_error *name_too_long(const char *what, const char *name)
{
    return weir_error_new(WEIR_INVALID_ARGUMENT, "the %s '%.40s...' is over %d bytes", what, name,
                          WEIR_METADATA_MAX_NAME);
}

static weir_error *write_metadata(weir_buffer *out, const weir_outgoing *remote, bool no_item)
{
    const weir_context *context = remote->scope.context;
    char traceparent[WEIR_TRACEPARENT_SIZE];
    const weir_composite metadata = {
        .route = weir_bytes_of(remote->call.method->name),
        .token = weir_bytes_of(context->bearer),
        .traceparent = {(uint8_t *)traceparent,
                        weir_traceparent_write(&context->trace, traceparent)},
        .timeout = time_left(remote),
        .no_item = no_item,
    };

    if (metadata.route.size > WEIR_METADATA_MAX_NAME)
        return name_too_long("method name", remote->call.method->name);
    weir_composite_write(out, &metadata);
    for (const weir_metadata *entry = context->metadata; entry; entry = entry->next) {
        if (strlen(entry->key) > WEIR_METADATA_MAX_NAME)
            return name_too_long("metadata key", entry->key);
        if (weir_context_get(context, entry->key) == entry->value)
            weir_composite_write_header(out, weir_bytes_of(entry->key),
                                        weir_bytes_of(entry->value));
    }
    return NULL;
}

static weir_error *write_item(weir_buffer *out, const weir_outgoing *remote, weir_value item)
{
    if (remote->call.packed.data) {
        weir_buffer_append(out, remote->call.packed.data, remote->call.packed.size);
        return NULL;
    }
    weir_error *error = weir_message_expect(item, remote->call.method->request);

    return error ? error
                 : weir_message_encode(remote->exchange.session->encoding, weir_message_of(item),
                                       out);
}

weir_error *weir_request_frame_write(weir_outgoing *remote, weir_value item)
{
    weir_exchange *exchange = &remote->exchange;
    weir_rsocket *connection = &exchange->session->connection;
    weir_shape shape = remote->call.method->shape;
    weir_frame_type type = weir_frame_type_of(shape);
    bool no_item = weir_is_none(item) && weir_shape_streams_requests(shape);
    uint32_t credit =
        weir_shape_streams_replies(shape) ? weir_inbound_open(exchange, &remote->scope.stage) : 1;

    weir_error *error =
        write_metadata(weir_rsocket_begin_request(connection, type), remote, no_item);
    weir_buffer *out = weir_rsocket_begin_data(connection);
    if (!error && !no_item)
        error = write_item(out, remote, item);
    if (error) {
        weir_rsocket_abandon(connection);
        return error;
    }
    if (!weir_rsocket_end_request(connection, &exchange->stream, type, credit, false))
        return weir_outbound_oversize(exchange->session);
    weir_session_wrote(exchange->session, WEIR_WEIGHT_CALL);
    return NULL;
}

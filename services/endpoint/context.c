/* What a call knows of its caller. */
#include "endpoint/context.h"

#include "core/trace.h"
#include "endpoint/server.h"

struct weir_attachment {
    struct weir_attachment *next;
    const void *key;
    void *value;
};

/* ---- Reading the header ---- */

/* NULL if the text holds a NUL, which would cut it short. */
static const char *copy_text(weir_scope *scope, weir_span text)
{
    if (text.size == 0)
        return "";
    if (memchr(text.data, '\0', text.size))
        return NULL;
    return memcpy(weir_scope_alloc(scope, text.size + 1), text.data, text.size);
}

static weir_error *read_metadata(weir_call *call, const weir_call_header *header)
{
    for (size_t i = header->metadata_count; i-- > 0;) {
        weir_metadata *entry = weir_scope_alloc(call->scope, sizeof *entry);

        entry->key = copy_text(call->scope, header->metadata[i].key);
        entry->value = copy_text(call->scope, header->metadata[i].value);
        if (!entry->key || !entry->value)
            return weir_error_new(WEIR_INVALID_ARGUMENT, "the call's metadata holds a NUL");
        entry->next = call->context.metadata;
        call->context.metadata = entry;
    }
    return NULL;
}

static weir_time choose_timeout(const weir_call *call, const weir_call_header *header)
{
    weir_shape shape = call->route->method->shape;
    if (header->timeout > 0)
        return header->timeout;
    return shape == WEIR_UNARY || shape == WEIR_FIRE_AND_FORGET ? call->server->limits.deadline
                                                                : WEIR_FOREVER;
}

weir_error *weir_call_read_header(weir_call *call, const weir_call_header *header)
{
    call->context.deadline = weir_time_after(call->opened, choose_timeout(call, header));
    if (!weir_traceparent_read(header->traceparent.data, header->traceparent.size,
                               &call->context.trace))
        weir_trace_begin(&call->context.trace);
    if (header->token.size > 0) {
        call->token = copy_text(call->scope, header->token);
        if (!call->token)
            return weir_error_new(WEIR_INVALID_ARGUMENT, "the bearer token holds a NUL");
    }
    return read_metadata(call, header);
}

/* ---- Asking ---- */

weir_scope *weir_call_scope(weir_call *call)
{
    return call->scope;
}

const weir_method *weir_call_method(const weir_call *call)
{
    return call->route->method;
}

const weir_peer *weir_call_peer(const weir_call *call)
{
    return &call->connection->peer;
}

weir_value weir_call_message(const weir_call *call)
{
    return call->request;
}

weir_time weir_call_deadline(const weir_call *call)
{
    return call->context.deadline;
}

const char *weir_call_metadata(const weir_call *call, const char *key)
{
    return weir_context_get(&call->context, key);
}

const char *weir_call_token(const weir_call *call)
{
    return call->token;
}

void weir_call_attach(weir_call *call, const void *key, void *value)
{
    struct weir_attachment *attachment = weir_scope_alloc(call->scope, sizeof *attachment);

    *attachment = (struct weir_attachment){call->attachments, key, value};
    call->attachments = attachment;
}

void *weir_call_attached(const weir_call *call, const void *key)
{
    for (struct weir_attachment *each = call->attachments; each; each = each->next) {
        if (each->key == key)
            return each->value;
    }
    return NULL;
}

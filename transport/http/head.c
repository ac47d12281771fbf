/* libmicrohttpd lets through requests whose end a proxy might see elsewhere: two lengths, a length
 * beside chunks, a space before the colon, an unknown coding, a folded line. They stop here. */
#include "http/exchange.h"

struct copying {
    weir_http_exchange *exchange;
    char *text, *end;
    const char *fault;
};

static const char *copy_text(struct copying *copying, const char *text, size_t size)
{
    char *copy = copying->text;

    assert(size < (size_t)(copying->end - copy));
    copying->text = (char *)mempcpy(copy, text, size) + 1;
    return copy;
}

static enum MHD_Result copy_field(void *context, enum MHD_ValueKind kind, const char *name,
                                  size_t name_size, const char *value, size_t value_size)
{
    struct copying *copying = context;
    weir_http_fields *fields = &copying->exchange->fields;

    /* The library joins a folded line to the *name*, in a copy that lies beyond the value. */
    if ((uintptr_t)name > (uintptr_t)value) {
        copying->fault = "a header is folded over several lines";
        return MHD_NO;
    }
    while (value_size > 0 && (value[value_size - 1] == ' ' || value[value_size - 1] == '\t'))
        value_size--;
    weir_http_field *field = &fields->each[fields->count++];

    field->name = copy_text(copying, name, name_size);
    field->value = copy_text(copying, value, value_size);
    if (!weir_http_is_token(field->name))
        copying->fault = "a header's name is empty, or holds a space or another separator";
    else if (!weir_http_is_value(field->value))
        copying->fault = "a header holds a control character";
    return copying->fault ? MHD_NO : MHD_YES;
}

/* What a proxy is sent, "http://host/path", stands for the path if it agrees with the Host. */
static const char *skip_authority(const weir_http_exchange *exchange, const char *target)
{
    const char *mark = target[0] == '/' ? NULL : strstr(target, "://");
    const char *host = mark ? weir_http_get_header(exchange, "Host") : NULL;

    return host && strncasecmp(mark + 3, host, strlen(host)) == 0 ? mark + 3 + strlen(host)
                                                                  : target;
}

static const char *read_target(weir_http_exchange *exchange, const char *target)
{
    target = skip_authority(exchange, target);
    const char *fault = weir_http_check_target(target);
    char *mark = strchr(target, '?');

    exchange->path = target;
    if (mark) {
        *mark = '\0';
        exchange->query = mark + 1;
    }
    return fault;
}

static const char *check_fields(const weir_http_exchange *exchange)
{
    size_t hosts = weir_http_fields_count(exchange->fields, "Host");
    size_t codings = weir_http_fields_count(exchange->fields, "Transfer-Encoding");

    if (!weir_http_is_token(exchange->method))
        return "the method is not a word";
    if (hosts > 1 || (hosts == 0 && !exchange->is_old))
        return "a request needs exactly one Host header";
    if (weir_http_fields_count(exchange->fields, "Origin") > 1)
        return "the request has more than one Origin";
    if (codings + weir_http_fields_count(exchange->fields, "Content-Length") > 1)
        return "the request has more than one Content-Length or Transfer-Encoding";
    return codings > 0 && exchange->is_old ? "HTTP/1.0 has no Transfer-Encoding" : NULL;
}

static weir_error *read_framing(weir_http_exchange *exchange)
{
    const char *coding = weir_http_get_header(exchange, "Transfer-Encoding");
    const char *length = weir_http_get_header(exchange, "Content-Length");
    weir_http_input *input = &exchange->input;

    if (coding && strcasecmp(coding, "chunked") != 0)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "the only Transfer-Encoding is chunked");
    if (coding)
        input->length = WEIR_HTTP_UNKNOWN_LENGTH;
    if (length && (input->length = weir_http_read_number(length)) < 0)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "the Content-Length is not a number");
    input->held_back = input->length != 0 && !exchange->is_old &&
                       weir_http_list_has(weir_http_get_header(exchange, "Expect"), "100-continue");
    return NULL;
}

weir_error *weir_http_head_read(weir_http_exchange *exchange, const char *method,
                                const char *version)
{
    weir_http_connection *connection = exchange->connection;
    struct MHD_Connection *handle = connection->handle;
    size_t limit = connection->engine->limits.header_bytes;
    size_t count = (size_t)weir_mhd.get_connection_values_n(handle, MHD_HEADER_KIND, NULL, NULL);
    size_t size =
        weir_mhd.get_connection_info(handle, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;

    exchange->method = exchange->path = "";
    exchange->is_old = strcmp(version, MHD_HTTP_VERSION_1_0) == 0;
    if (size > limit || count > WEIR_HTTP_FIELDS_MAX)
        return weir_http_error(
            exchange, connection->target.size > limit ? 414 : 431, WEIR_RESOURCE_EXHAUSTED,
            "a request's head may have %zu bytes and %d headers", limit, WEIR_HTTP_FIELDS_MAX);

    exchange->fields.each =
        weir_scope_alloc(&exchange->scope, count * sizeof(weir_http_field) + size);
    char *text = (char *)(exchange->fields.each + count);
    struct copying copying = {exchange, text, text + size, NULL};
    const char *target =
        copy_text(&copying, weir_buffer_text(&connection->target), connection->target.size);

    exchange->method = copy_text(&copying, method, strlen(method));
    weir_mhd.get_connection_values_n(handle, MHD_HEADER_KIND, copy_field, &copying);
    const char *fault = copying.fault;
    if (fault || (fault = check_fields(exchange)) || (fault = read_target(exchange, target)))
        return weir_error_new(WEIR_INVALID_ARGUMENT, "%s", fault);
    return read_framing(exchange);
}

/* ---- Asking ---- */

weir_scope *weir_http_scope(weir_http_exchange *exchange)
{
    return &exchange->scope;
}

const char *weir_http_method(const weir_http_exchange *exchange)
{
    return exchange->method;
}

const char *weir_http_path(const weir_http_exchange *exchange)
{
    return exchange->path;
}

const char *weir_http_peer(const weir_http_exchange *exchange)
{
    return exchange->connection->arrival->peer.text;
}

const char *weir_http_identity(const weir_http_exchange *exchange)
{
    return exchange->connection->arrival->identity;
}

const char *weir_http_get_header(const weir_http_exchange *exchange, const char *name)
{
    return weir_http_fields_find(exchange->fields, name);
}

const char *weir_http_parameter(const weir_http_exchange *exchange, const char *name)
{
    return weir_http_fields_find(exchange->parameters, name);
}

const char *weir_http_query(weir_http_exchange *exchange, const char *name)
{
    return weir_http_query_find(&exchange->scope, exchange->query, name);
}

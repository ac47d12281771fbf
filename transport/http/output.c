/* A response's status, headers and bytes, and how the library is given them. */
#include "http/exchange.h"
#include "http/status.h"

#include <weir/message.h>

#include <stdlib.h>

#define JSON "application/json"

/* ---- What the handler sets ---- */

static void note_mistake(weir_http_exchange *exchange, weir_error *mistake)
{
    if (exchange->mistake || exchange->state != WEIR_HTTP_PENDING) {
        weir_error_report(&exchange->scope, exchange->path, mistake);
        weir_error_unref(mistake);
    } else {
        exchange->mistake = mistake;
    }
}

#define MISTAKE(exchange, ...) note_mistake(exchange, weir_error_new(WEIR_INTERNAL, __VA_ARGS__))

void weir_http_set_status(weir_http_exchange *exchange, int status)
{
    if (status < 200 || status > 599)
        MISTAKE(exchange, "%d is not the status of a response", status);
    else if (exchange->state != WEIR_HTTP_PENDING)
        MISTAKE(exchange, "the status was set after the body had begun");
    else
        exchange->status = status;
}

void weir_http_output_add_line(weir_http_exchange *exchange, const char *name, const char *value)
{
    weir_http_line *line = weir_scope_alloc(&exchange->scope, sizeof *line);

    line->field =
        (weir_http_field){name, *value ? value : " "}; /* the library drops an empty one */
    *exchange->last_line = line;
    exchange->last_line = &line->next;
}

static const char *copy_of(weir_http_exchange *exchange, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(weir_scope_alloc(&exchange->scope, size), text, size);
}

static void set_sound_header(weir_http_exchange *exchange, const char *name, const char *value)
{
    if (strcasecmp(name, "Content-Type") == 0)
        exchange->type = copy_of(exchange, value);
    else if (strcasecmp(name, "Content-Length") == 0)
        exchange->length = weir_http_read_number(value);
    else if (strcasecmp(name, "Connection") == 0)
        exchange->connection->closing |= weir_http_list_has(value, "close");
    else if (strcasecmp(name, "Transfer-Encoding") != 0)
        weir_http_output_add_line(exchange, copy_of(exchange, name), copy_of(exchange, value));
}

void weir_http_set_header(weir_http_exchange *exchange, const char *name, const char *value)
{
    size_t limit = exchange->connection->engine->limits.header_bytes / 2;

    if (!name || !weir_http_is_token(name))
        MISTAKE(exchange, "the name of a response's header is not a word");
    else if (!value || !weir_http_is_value(value))
        MISTAKE(exchange, "the response's header %s is NULL, or holds a control character", name);
    else if (exchange->state != WEIR_HTTP_PENDING)
        MISTAKE(exchange, "the header %s was set after the body had begun", name);
    else if ((exchange->line_bytes += strlen(name) + strlen(value) + 4) > limit)
        MISTAKE(exchange, "the response's headers are over the limit of %zu bytes", limit);
    else
        set_sound_header(exchange, name, value);
}

const char *weir_http_output_write(weir_buffer *out, weir_value item)
{
    const ProtobufCMessage *message = weir_message_of(item);

    if (message) {
        weir_error *error = weir_message_encode(WEIR_JSON, message, out);
        if (error)
            weir_fail_with(error);
        return JSON;
    }
    bool is_text = weir_type_of(item) == &weir_string_type;
    if (!is_text && weir_type_of(item) != &weir_bytes_type) {
        weir_fail_type(item, "string, bytes or message");
        return NULL;
    }
    weir_bytes bytes = weir_as_content(item);
    weir_buffer_append(out, bytes.data, bytes.size);
    return is_text ? "text/plain; charset=utf-8" : "application/octet-stream";
}

void weir_http_output_set_error(weir_http_exchange *exchange, const weir_error *error)
{
    bool is_special = exchange->special.status && exchange->special.code == error->code;
    const weir_http_field *field = &exchange->special.field;

    exchange->status = is_special ? exchange->special.status : weir_http_status_of(error->code);
    exchange->type = JSON;
    exchange->length = WEIR_HTTP_UNKNOWN_LENGTH;
    exchange->lines = NULL;
    exchange->last_line = &exchange->lines;
    if (is_special && field->name)
        weir_http_output_add_line(exchange, field->name, field->value);
    if (exchange->status == 401)
        weir_http_output_add_line(exchange, "WWW-Authenticate", "Bearer");
    exchange->output.bytes.size = 0;
    weir_http_write_error(&exchange->output.bytes, error);
}

/* ---- Sending ---- */

bool weir_http_output_has_body(const weir_http_exchange *exchange)
{
    return exchange->status != 204 && exchange->status != 304 &&
           strcmp(exchange->method, "HEAD") != 0;
}

void weir_http_output_seal(weir_http_exchange *exchange)
{
    exchange->begun = true;
    if (!exchange->status)
        exchange->status = 200;
    if (exchange->state == WEIR_HTTP_COMPLETE && !exchange->late_code &&
        exchange->length == WEIR_HTTP_UNKNOWN_LENGTH)
        exchange->length = (int64_t)exchange->output.bytes.size;
    if (exchange->type)
        weir_http_output_add_line(exchange, "Content-Type", exchange->type);
    if (exchange->origin) {
        weir_http_output_add_line(exchange, "Access-Control-Allow-Origin", exchange->origin);
        weir_http_output_add_line(exchange, "Vary", "Origin");
    }
    if (exchange->connection->closing)
        weir_http_output_add_line(exchange, "Connection", "close");
}

weir_bytes weir_http_output_take(weir_http_exchange *exchange, size_t room)
{
    weir_buffer *bytes = &exchange->output.bytes;

    if (exchange->taken == bytes->size) {
        exchange->taken = bytes->size = 0;
        if (exchange->sender)
            exchange->sender->kind->pump(exchange->sender);
    }
    if (bytes->size == 0) {
        weir_buffer_free(bytes); /* a quiet stream holds no memory */
        return (weir_bytes){0};
    }
    size_t left = bytes->size - exchange->taken;
    weir_bytes piece = {bytes->data + exchange->taken, left < room ? left : room};

    exchange->taken += piece.size;
    exchange->sent += piece.size;
    return piece;
}

static ssize_t end_of_body(weir_http_exchange *exchange)
{
    if (exchange->state == WEIR_HTTP_BROKEN || exchange->length != WEIR_HTTP_UNKNOWN_LENGTH)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (exchange->late_code)
        weir_mhd.add_response_footer(exchange->response, "Weir-Error",
                                     weir_http_code_name(exchange->late_code));
    return MHD_CONTENT_READER_END_OF_STREAM;
}

static ssize_t give_body(void *context, uint64_t position, char *room, size_t size)
{
    weir_http_exchange *exchange = context;
    weir_http_connection *connection = exchange->connection;
    weir_bytes piece = weir_http_output_take(exchange, size);

    connection->engine->worked = true;
    if (exchange->scope.stage.ended)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (piece.size > 0)
        memcpy(room, piece.data, piece.size);
    else if (exchange->state == WEIR_HTTP_STREAMING)
        weir_http_connection_suspend(connection);
    else
        return end_of_body(exchange);
    weir_http_connection_review(connection);
    return (ssize_t)piece.size;
}

static struct MHD_Response *create_response(weir_http_exchange *exchange)
{
    weir_buffer *bytes = &exchange->output.bytes;

    if (exchange->length == (int64_t)bytes->size && bytes->size <= WEIR_HTTP_SMALL_BODY &&
        exchange->state == WEIR_HTTP_COMPLETE)
        return weir_mhd.create_response_from_buffer(bytes->size, bytes->data,
                                                    MHD_RESPMEM_PERSISTENT);
    bool is_chunked = exchange->length == WEIR_HTTP_UNKNOWN_LENGTH;
    return weir_mhd.create_response_from_callback(
        is_chunked ? MHD_SIZE_UNKNOWN : (uint64_t)exchange->length,
        is_chunked && !exchange->is_old ? 1 : WEIR_HTTP_SMALL_BODY, /* chunks skip this buffer */
        give_body, exchange, NULL);
}

void weir_http_output_queue(weir_http_exchange *exchange)
{
    weir_http_output_seal(exchange);
    struct MHD_Response *response = exchange->response = create_response(exchange);
    if (!response)
        abort();

    for (const weir_http_line *line = exchange->lines; line; line = line->next)
        weir_mhd.add_response_header(response, line->field.name, line->field.value);
    if (weir_mhd.queue_response(exchange->connection->handle, (unsigned)exchange->status,
                                response) != MHD_YES)
        weir_stage_cancel(&exchange->connection->scope.stage);
    weir_mhd.destroy_response(response);
}

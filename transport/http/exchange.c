#include "http/exchange.h"

#include "core/trace.h"
#include "http/origin.h"

#include <weir/mono.h>

static weir_http_exchange *exchange_of(weir_stage *stage)
{
    return (weir_http_exchange *)stage;
}

/* ---- Choosing who writes the response ---- */

/* The library would end a chunked body even where there must be none, as after HEAD. */
static bool suits_library(const weir_http_exchange *self)
{
    bool is_chunked = self->framing && self->length == WEIR_HTTP_UNKNOWN_LENGTH;
    return !self->direct.upgraded && !(is_chunked && !weir_http_output_has_body(self));
}

/* The library cannot respond during an upload. A small one is worth waiting for. */
static bool must_overtake(const weir_http_exchange *self)
{
    const weir_http_input *input = &self->input;

    if (self->state == WEIR_HTTP_PENDING || self->begun)
        return false;
    if (!suits_library(self))
        return true;
    return !input->received && !input->held_back &&
           (input->length == WEIR_HTTP_UNKNOWN_LENGTH || input->length > WEIR_HTTP_SMALL_BODY);
}

static void exchange_pump(weir_stage *stage)
{
    weir_http_exchange *self = exchange_of(stage);

    if (self->direct.active)
        weir_http_direct_write(self);
    else if (must_overtake(self))
        weir_http_direct_begin(self);
}

void weir_http_exchange_advance(weir_http_exchange *exchange)
{
    if (exchange->direct.active || must_overtake(exchange))
        weir_stage_schedule(&exchange->scope.stage);
    else
        weir_http_connection_wake(exchange->connection);
}

void weir_http_exchange_conclude(weir_http_exchange *exchange)
{
    if (!exchange->input.received) {
        exchange->input.received = true;
        weir_http_input_serve(&exchange->input.outlet);
    }
    if (exchange->state == WEIR_HTTP_PENDING || exchange->direct.active || !suits_library(exchange))
        weir_http_connection_suspend(exchange->connection);
    else
        weir_http_output_queue(exchange);
}

/* ---- The handler's Mono ---- */

static void settle(weir_http_exchange *self, const weir_error *error)
{
    if (self->state >= WEIR_HTTP_COMPLETE)
        return;
    bool is_late = self->state == WEIR_HTTP_STREAMING;

    self->state = WEIR_HTTP_COMPLETE;
    if (!is_late && (error || self->mistake))
        weir_http_output_set_error(self, self->mistake ? self->mistake : error);
    else if (is_late && self->framing->end)
        self->framing->end(self, error);
    else if (error)
        self->state = WEIR_HTTP_BROKEN;
    if (is_late && error)
        self->late_code = error->code;
    if (!is_late && strcmp(self->method, "HEAD") != 0)
        self->length = WEIR_HTTP_UNKNOWN_LENGTH;
    weir_http_exchange_advance(self);
}

static void exchange_next(weir_stage *stage, weir_value item)
{
    weir_http_exchange *self = exchange_of(stage);

    if (self->state != WEIR_HTTP_PENDING)
        return;
    const char *type = weir_http_output_write(&self->output.bytes, item);
    weir_error *error = weir_take_raised();

    if (!self->type)
        self->type = type;
    settle(self, error);
    weir_error_unref(error);
}

static void exchange_complete(weir_stage *stage)
{
    weir_http_exchange *self = exchange_of(stage);

    if (self->state == WEIR_HTTP_PENDING && !self->status)
        self->status = 204;
    settle(self, NULL);
}

static void exchange_error(weir_stage *stage, const weir_error *error)
{
    settle(exchange_of(stage), error);
}

void weir_http_exchange_fail(weir_http_exchange *exchange, weir_error *error)
{
    weir_stage_unsubscribe(&exchange->scope.stage);
    settle(exchange, error);
    weir_error_unref(error);
}

weir_error *weir_http_error(weir_http_exchange *exchange, int status, weir_code code,
                            const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    weir_error *error = weir_error_newv(code, format, arguments);
    va_end(arguments);

    exchange->special.code = code;
    exchange->special.status = status;
    return error;
}

/* ---- Life ---- */

static void exchange_stop(weir_stage *stage)
{
    weir_http_outlet_close(&exchange_of(stage)->input.outlet);
}

static void exchange_destroy(weir_stage *stage)
{
    weir_http_exchange *self = exchange_of(stage);

    weir_buffer_free(&self->input.bytes);
    weir_buffer_free(&self->output.bytes);
    weir_buffer_free(&self->direct.wire);
    weir_error_unref(self->mistake);
}

static const weir_operator exchange_operator = {
    .name = "http_exchange",
    .size = sizeof(weir_http_exchange),
    .next = exchange_next,
    .complete = exchange_complete,
    .error = exchange_error,
    .pump = exchange_pump,
    .stop = exchange_stop,
    .destroy = exchange_destroy,
};

static void read_trace(weir_http_exchange *self)
{
    const char *parent = weir_http_get_header(self, "traceparent");

    if (!parent || !weir_traceparent_read(parent, strlen(parent), &self->context.trace))
        weir_trace_begin(&self->context.trace);
}

/* A browser asks before it sends most requests for a page of another origin. */
static weir_mono *allow_preflight(weir_http_exchange *self, const char *method)
{
    const char *headers = weir_http_get_header(self, "Access-Control-Request-Headers");

    weir_http_set_header(self, "Access-Control-Allow-Methods", method);
    if (headers)
        weir_http_set_header(self, "Access-Control-Allow-Headers", headers);
    weir_http_set_header(self, "Access-Control-Max-Age", "600");
    return weir_mono_empty();
}

static weir_mono *handle(weir_http_exchange *self)
{
    const weir_http_connection *connection = self->connection;
    weir_error *error = weir_http_check_origin(connection->arrival->url, self->fields);

    if (error)
        return weir_mono_error_with(error);
    self->origin = weir_http_get_header(self, "Origin");
    if (connection->refusal)
        return weir_mono_error_with(weir_error_ref(connection->refusal));
    if (self->origin && strcmp(self->method, "OPTIONS") == 0) {
        const char *method = weir_http_get_header(self, "Access-Control-Request-Method");
        if (method)
            return allow_preflight(self, method);
    }
    read_trace(self);
    return connection->engine->site->handle(connection->engine->context, self);
}

void weir_http_exchange_begin(weir_http_connection *connection, const char *method,
                              const char *version)
{
    weir_http_exchange *self = weir_member_new(&connection->scope.stage, &exchange_operator);

    connection->exchange = self;
    weir_stage_hold(&self->scope.stage);
    self->connection = connection;
    self->context = weir_empty_context;
    self->scope.context = &self->context;
    self->input.outlet.serve = weir_http_input_serve;
    self->last_line = &self->lines;
    self->length = WEIR_HTTP_UNKNOWN_LENGTH;

    weir_error *error = weir_http_head_read(self, method, version);
    if (error) {
        weir_http_exchange_fail(self, error);
        weir_http_direct_begin(self);
        return;
    }
    weir_stage_adopt(&self->scope.stage, weir_mono_as_flux(handle(self)), WEIR_UNBOUNDED);
    if (self->input.held_back && self->state == WEIR_HTTP_COMPLETE && !self->input.outlet.reader &&
        suits_library(self))
        weir_http_output_queue(self); /* in place of "100 Continue" */
}

/* The three ways to stream a body: as it is, as lines of JSON, and as server-sent events. */
#include "http/exchange.h"
#include "http/status.h"

#include <weir/message.h>

static void append(weir_buffer *out, const char *text)
{
    weir_buffer_append(out, text, strlen(text));
}

/* ---- Bytes ---- */

static void write_bytes(weir_http_exchange *exchange, weir_value item)
{
    weir_bytes bytes = weir_as_content(item);

    weir_buffer_append(&exchange->output.bytes, bytes.data, bytes.size);
    if (!exchange->type && weir_type_of(item) == &weir_string_type)
        exchange->type = "text/plain; charset=utf-8";
}

weir_mono *weir_http_send(weir_http_exchange *exchange, weir_flux *bytes)
{
    static const weir_http_framing raw = {"application/octet-stream", write_bytes};
    return weir_http_send_framed(exchange, bytes, &raw);
}

/* ---- Lines ---- */

static void write_line(weir_http_exchange *exchange, weir_value item)
{
    if (weir_type_of(item) != &weir_message_type) {
        weir_fail_type(item, "message");
        return;
    }
    weir_http_output_write(&exchange->output.bytes, item);
    append(&exchange->output.bytes, "\n");
}

static void end_lines(weir_http_exchange *exchange, const weir_error *error)
{
    if (!error)
        return;
    append(&exchange->output.bytes, "{\"error\":");
    weir_http_write_error(&exchange->output.bytes, error);
    append(&exchange->output.bytes, "}\n");
}

weir_mono *weir_http_send_lines(weir_http_exchange *exchange, weir_flux *messages)
{
    static const weir_http_framing lines = {"application/x-ndjson", write_line, end_lines};
    return weir_http_send_framed(exchange, messages, &lines);
}

/* ---- Events ---- */

static size_t measure_text(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static size_t measure_event(const void *object)
{
    const weir_http_event *event = object;
    return sizeof *event + measure_text(event->data) + measure_text(event->name) +
           measure_text(event->id);
}

static const char *place_text(char **room, const char *text)
{
    char *copy = *room;

    if (!text)
        return NULL;
    *room = stpcpy(copy, text) + 1;
    return copy;
}

static void copy_event(void *block, const void *object)
{
    const weir_http_event *event = object;
    weir_http_event *copy = block;
    char *room = (char *)(copy + 1);

    copy->data = place_text(&room, event->data);
    copy->name = place_text(&room, event->name);
    copy->id = place_text(&room, event->id);
}

const weir_type weir_http_event_type = {
    .name = "weir_http_event", .measure = measure_event, .copy = copy_event};

static void write_event_field(weir_buffer *out, const char *field, const char *text)
{
    if (text && strpbrk(text, "\r\n"))
        weir_fail(WEIR_INVALID_ARGUMENT, "the `%s` field of an event holds a line break", field);
    else if (text)
        weir_buffer_printf(out, "%s: %s\n", field, text);
}

/* A reader takes CR, LF and CRLF alike for the end of a line. */
static void write_event_text(weir_buffer *out, const char *text)
{
    for (bool more = true; more;) {
        size_t size = strcspn(text, "\r\n");

        append(out, "data: ");
        weir_buffer_append(out, text, size);
        append(out, "\n");
        text += size;
        more = *text != '\0';
        text += text[0] == '\r' && text[1] == '\n' ? 2 : 1;
    }
}

static void write_event(weir_http_exchange *exchange, weir_value item)
{
    weir_buffer *out = &exchange->output.bytes;
    const weir_type *type = weir_type_of(item);

    if (type == &weir_message_type) {
        append(out, "data: ");
        write_line(exchange, item);
    } else if (type == &weir_http_event_type) {
        const weir_http_event *event = item.as.object;
        write_event_field(out, "event", event->name);
        write_event_field(out, "id", event->id);
        write_event_text(out, event->data ? event->data : "");
    } else if (type == &weir_string_type) {
        write_event_text(out, weir_as_string(item));
    } else {
        weir_fail_type(item, "string, message or weir_http_event");
    }
    append(out, "\n");
}

static void end_events(weir_http_exchange *exchange, const weir_error *error)
{
    if (!error)
        return;
    append(&exchange->output.bytes, "event: error\ndata: ");
    weir_http_write_error(&exchange->output.bytes, error);
    append(&exchange->output.bytes, "\n\n");
}

static weir_error *begin_events(weir_http_exchange *exchange)
{
    if (exchange->state == WEIR_HTTP_PENDING)
        weir_http_output_add_line(exchange, "Cache-Control", "no-cache");
    return NULL;
}

weir_mono *weir_http_send_events(weir_http_exchange *exchange, weir_flux *events)
{
    static const weir_http_framing framing = {"text/event-stream", write_event, end_events, ":\n\n",
                                              begin_events};
    return weir_http_send_framed(exchange, events, &framing);
}

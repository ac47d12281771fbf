#include "site.h"

#include <stdlib.h>
#include <string.h>

static int64_t number(weir_http_exchange *exchange, const char *name)
{
    const char *text = weir_http_query(exchange, name);
    return text ? strtoll(text, NULL, 10) : 0;
}

static weir_flux *items(struct site *self, weir_http_exchange *exchange)
{
    Site__Count count =
        SITE_COUNT(.n = (int32_t)number(exchange, "n"), .bytes = (int32_t)number(exchange, "bytes"),
                   .fail_at = (int32_t)number(exchange, "fail_at"));

    return site_items(self, &count);
}

static weir_mono *greet(void *context, weir_http_exchange *exchange)
{
    const char *greeting = weir_http_query(exchange, "with");

    return weir_mono_just(weir_string(weir_scope_format(weir_http_scope(exchange), "%s, %s",
                                                        greeting ? greeting : "hello",
                                                        weir_http_parameter(exchange, "name"))));
}

static weir_mono *get_rest(void *context, weir_http_exchange *exchange)
{
    return weir_mono_just(weir_string(weir_http_parameter(exchange, "rest")));
}

static weir_mono *set_header(void *context, weir_http_exchange *exchange)
{
    weir_http_set_status(exchange, 201);
    weir_http_set_header(exchange, weir_http_query(exchange, "name"),
                         weir_http_query(exchange, "value"));
    return weir_mono_empty();
}

static weir_mono *wait_for(void *context, weir_http_exchange *exchange)
{
    return weir_mono_then(weir_mono_delay(WEIR_MS(number(exchange, "ms"))));
}

static weir_mono *get_tally(void *context, weir_http_exchange *exchange)
{
    return weir_mono_just(weir_message(&((struct site *)context)->tally));
}

/* ---- Bodies ---- */

static weir_mono *echo_whole(void *context, weir_http_exchange *exchange)
{
    return weir_http_read_all(exchange);
}

static weir_mono *echo_stream(void *context, weir_http_exchange *exchange)
{
    return weir_http_send(exchange, weir_http_read(exchange));
}

static void add_size(void *total, weir_value piece)
{
    *(size_t *)total += weir_as_bytes(piece).size;
}

static void show_size(void *total, weir_value count, weir_sink *out)
{
    char *text = weir_format("%zu", *(size_t *)total);
    weir_emit(out, weir_string(text));
    weir_free(text);
}

static weir_mono *measure(void *context, weir_http_exchange *exchange)
{
    size_t *total = weir_scope_alloc(weir_http_scope(exchange), sizeof *total);
    weir_flux *body = weir_flux_do_on_next(weir_http_read(exchange), add_size, total);
    weir_time delay = WEIR_MS(number(exchange, "after"));

    return weir_mono_map(weir_mono_delay_subscription(weir_flux_count(body), delay), show_size,
                         total);
}

static void to_zeros(void *context, weir_value index, weir_sink *out)
{
    static const uint8_t zeros[1 << 16];
    weir_emit(out, WEIR_BYTES(zeros, sizeof zeros));
}

static weir_mono *send_zeros(void *context, weir_http_exchange *exchange)
{
    const char *length = weir_http_query(exchange, "length");
    weir_flux *indexes = weir_flux_range(0, 16 * number(exchange, "mebibytes"));

    if (length)
        weir_http_set_header(exchange, "Content-Length", length);
    return weir_http_send(exchange, weir_flux_map(indexes, to_zeros, NULL));
}

static void to_text(void *context, weir_value item, weir_sink *out)
{
    weir_emit(out, weir_string(site_as_item(item)->text));
}

static weir_mono *send_texts(void *context, weir_http_exchange *exchange)
{
    return weir_http_send(exchange, weir_flux_map(items(context, exchange), to_text, NULL));
}

static weir_mono *send_event(void *context, weir_http_exchange *exchange)
{
    weir_http_event event = {weir_http_query(exchange, "data"), weir_http_query(exchange, "name"),
                             weir_http_query(exchange, "id")};

    return weir_http_send_events(
        exchange, event.data ? weir_flux_just(weir_http_event_value(&event)) : weir_flux_never());
}

/* ---- WebSockets ---- */

static weir_mono *echo_messages(void *context, weir_http_exchange *exchange)
{
    weir_flux *input = weir_websocket_receive(exchange);
    weir_time delay = WEIR_MS(number(exchange, "after"));

    return weir_websocket_accept(exchange, weir_flux_delay_subscription(input, delay));
}

static weir_mono *send_messages(void *context, weir_http_exchange *exchange)
{
    return weir_websocket_accept(exchange, items(context, exchange));
}

void site_add_routes(weir_http_route *routes)
{
    static const weir_http_route all[] = {
        {"GET /greet/{name}", greet},
        {"/files/{rest...}", get_rest},
        {"GET /header", set_header},
        {"/wait", wait_for},
        {"GET /tally", get_tally},
        {"POST /whole", echo_whole},
        {"/stream", echo_stream},
        {"/measure", measure},
        {"GET /zeros", send_zeros},
        {"GET /texts", send_texts},
        {"GET /event", send_event},
        {"GET /socket/echo", echo_messages},
        {"GET /socket/items", send_messages},
    };
    memcpy(routes, all, sizeof all);
}

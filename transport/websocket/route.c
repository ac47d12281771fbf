/* A WebSocket on an HTTP route. Its output is a response that is written straight to the socket.
 * Its input is read by a member of the exchange, while libmicrohttpd has the connection suspended.
 */
#include "core/queue.h"
#include "core/utf8.h"
#include "http/exchange.h"
#include "websocket/codec.h"
#include "websocket/opening.h"

#include <weir/websocket.h>

#include <errno.h>

enum {
    BYTES_PER_READ = 32 * 1024
};

struct weir_websocket {
    weir_stage *member; /* which pumps it until the exchange ends */
    weir_http_exchange *exchange;
    weir_websocket_codec codec;
    weir_websocket_proof proof;
    weir_http_outlet outlet;
    bool is_heard;    /* weir_websocket_receive() has been called */
    weir_queue inbox; /* of one read: no more is read until it is empty */
    weir_buffer scratch;
};

static struct weir_websocket *pumped_by(const weir_stage *member)
{
    return ((const weir_http_exchange *)weir_stage_down(member))->websocket;
}

/* ---- Input ---- */

static bool is_wanted(const struct weir_websocket *self)
{
    return self->outlet.reader || (self->is_heard && !self->outlet.claimed);
}

static void on_message(weir_websocket_codec *codec, bool is_text, weir_bytes bytes)
{
    struct weir_websocket *self = WEIR_CONTAINER(codec, struct weir_websocket, codec);
    bool is_string = is_text && !memchr(bytes.data, '\0', bytes.size);

    if (is_wanted(self))
        weir_queue_push(&self->inbox, is_string ? weir_string((const char *)bytes.data)
                                                : weir_bytes_value(&bytes));
}

static void read_socket(struct weir_websocket *self)
{
    weir_http_exchange *exchange = self->exchange;
    weir_buffer *out = &exchange->output.bytes;
    uint8_t bytes[BYTES_PER_READ];
    ssize_t count = recv(exchange->connection->fd, bytes, sizeof bytes, 0);

    if (count > 0)
        weir_websocket_decode(&self->codec, (weir_bytes){bytes, (size_t)count}, out,
                              out->size == exchange->taken);
    else if (count == 0 || errno != EAGAIN)
        weir_websocket_refuse(&self->codec, WSLAY_CODE_GOING_AWAY,
                              weir_error_new(WEIR_UNAVAILABLE, "the connection was lost"));
    if (out->size > exchange->taken)
        weir_http_exchange_advance(exchange);
}

static void deliver(struct weir_websocket *self)
{
    const weir_http_outlet *outlet = &self->outlet;

    while (self->inbox.count > 0 && outlet->reader && outlet->reader->demand > 0) {
        weir_value message = weir_queue_pop(&self->inbox);
        weir_stage_deliver(outlet->reader, message);
        weir_drop(message);
    }
    if (!is_wanted(self))
        weir_queue_clear(&self->inbox);
}

static void pass_end_on(struct weir_websocket *self)
{
    weir_stage *reader = self->outlet.reader;
    const weir_error *end = self->codec.end;

    if (reader && end->code == WEIR_CANCELLED)
        weir_stage_complete(reader);
    else if (reader)
        weir_stage_fail(reader, weir_error_ref(end));
    weir_http_exchange_fail(self->exchange, NULL);
}

static void websocket_pump(weir_stage *stage)
{
    struct weir_websocket *self = pumped_by(stage);
    weir_http_exchange *exchange = self->exchange;
    weir_http_direct *direct = &exchange->direct;

    if (direct->readable && direct->reads)
        read_socket(self);
    direct->readable = false;
    deliver(self);
    if (self->codec.end && self->inbox.count == 0 && !stage->ended)
        pass_end_on(self);
    direct->reads = direct->upgraded && self->inbox.count == 0 && !self->codec.end;
    weir_http_connection_review(exchange->connection);
}

static void serve(weir_http_outlet *outlet)
{
    struct weir_websocket *self = WEIR_CONTAINER(outlet, struct weir_websocket, outlet);

    if (self->inbox.count > 0 && !self->exchange->scope.stage.ended)
        weir_stage_schedule(self->member);
}

/* ---- Life ---- */

static void websocket_stop(weir_stage *stage)
{
    weir_http_outlet_close(&pumped_by(stage)->outlet);
}

static void websocket_free(void *context)
{
    struct weir_websocket *self = context;

    weir_websocket_codec_free(&self->codec);
    weir_queue_clear(&self->inbox);
    weir_buffer_free(&self->scratch);
}

static struct weir_websocket *websocket_of(weir_http_exchange *exchange)
{
    static const weir_operator websocket_operator = {
        .name = "websocket",
        .size = sizeof(weir_scope),
        .pump = websocket_pump,
        .stop = websocket_stop,
    };
    if (exchange->websocket)
        return exchange->websocket;
    struct weir_websocket *self = weir_scope_alloc(&exchange->scope, sizeof *self);

    exchange->websocket = self;
    self->exchange = exchange;
    self->outlet.serve = serve;
    self->codec =
        (weir_websocket_codec){on_message, exchange->connection->engine->limits.body_bytes};
    weir_websocket_codec_init(&self->codec);
    weir_scope_defer(&exchange->scope, websocket_free, self);
    self->member = weir_member_new(&exchange->scope.stage, &websocket_operator);
    return self;
}

weir_flux *weir_websocket_receive(weir_http_exchange *exchange)
{
    struct weir_websocket *self = websocket_of(exchange);

    self->is_heard = true;
    return weir_http_outlet_flux(exchange, &self->outlet, NULL);
}

/* ---- Output ---- */

static void write_message(weir_http_exchange *exchange, weir_value item)
{
    struct weir_websocket *self = exchange->websocket;
    bool is_text = weir_type_of(item) != &weir_bytes_type;

    self->scratch.size = 0;
    if (is_text)
        weir_http_output_write(&self->scratch, item);
    weir_bytes bytes =
        is_text ? (weir_bytes){self->scratch.data, self->scratch.size} : weir_as_bytes(item);

    if (is_text && weir_utf8_prefix((const char *)bytes.data, bytes.size) < bytes.size)
        weir_fail(WEIR_INVALID_ARGUMENT, "a WebSocket's text must be UTF-8");
    else
        weir_websocket_encode(&self->codec, is_text, bytes, &exchange->output.bytes);
    if (self->scratch.capacity > BYTES_PER_READ)
        weir_buffer_free(&self->scratch);
}

static void end_messages(weir_http_exchange *exchange, const weir_error *error)
{
    weir_websocket_close(&exchange->websocket->codec,
                         error ? WSLAY_CODE_INTERNAL_SERVER_ERROR : WSLAY_CODE_NORMAL_CLOSURE,
                         error ? error->message : "", &exchange->output.bytes);
}

static weir_error *upgrade(weir_http_exchange *exchange)
{
    struct weir_websocket *self = websocket_of(exchange);

    if (exchange->direct.upgraded) /* by an earlier attempt */
        return NULL;
    if (exchange->mistake || exchange->state != WEIR_HTTP_PENDING)
        return weir_error_new(WEIR_INTERNAL, "the response cannot become a WebSocket any more");
    weir_error *error =
        weir_websocket_check_request(exchange->method, exchange->fields, &self->proof);
    if (error) {
        exchange->special.code = WEIR_FAILED_PRECONDITION;
        exchange->special.status = 426;
        exchange->special.field = (weir_http_field){"Sec-WebSocket-Version", "13"};
        return error;
    }
    exchange->status = 101;
    weir_http_output_add_line(exchange, "Upgrade", "websocket");
    weir_http_output_add_line(exchange, "Connection", "Upgrade");
    weir_http_output_add_line(exchange, "Sec-WebSocket-Accept", self->proof.text);
    exchange->direct.upgraded = self->member;
    exchange->direct.reads = true;
    return NULL;
}

weir_mono *weir_websocket_accept(weir_http_exchange *exchange, weir_flux *output)
{
    static const weir_http_framing messages = {
        .write = write_message, .end = end_messages, .begin = upgrade};
    return weir_http_send_framed(exchange, output, &messages);
}

/* libmicrohttpd cannot begin a response during an upload, which would leave a refusal waiting for a
 * body that may never end, and a handler that answers as it reads stuck. Such a response, and an
 * upgrade, is written straight to the socket, and is the connection's last. */
#include "http/exchange.h"

#include <errno.h>
#include <netinet/tcp.h>

enum {
    BYTES_PER_WRITE = 128 * 1024,
    WRITES_PER_TASK = 8,
};

static void write_head(weir_http_exchange *exchange)
{
    weir_http_direct *direct = &exchange->direct;

    weir_buffer_printf(&direct->wire, "HTTP/1.1 %d %s\r\n", exchange->status,
                       weir_mhd.get_reason_phrase_for((unsigned)exchange->status));
    for (const weir_http_line *line = exchange->lines; line; line = line->next)
        weir_buffer_printf(&direct->wire, "%s: %s\r\n", line->field.name, line->field.value);

    direct->ended = !weir_http_output_has_body(exchange);
    if (!direct->ended && !direct->upgraded) {
        direct->chunked = exchange->length == WEIR_HTTP_UNKNOWN_LENGTH && !exchange->is_old;
        if (direct->chunked)
            weir_buffer_printf(&direct->wire, "Transfer-Encoding: chunked\r\n");
        else if (exchange->length != WEIR_HTTP_UNKNOWN_LENGTH)
            weir_buffer_printf(&direct->wire, "Content-Length: %lld\r\n",
                               (long long)exchange->length);
    }
    weir_buffer_printf(&direct->wire, "\r\n");
}

static void fill(weir_http_exchange *exchange)
{
    weir_http_direct *direct = &exchange->direct;
    weir_bytes piece = weir_http_output_take(exchange, BYTES_PER_WRITE);

    direct->ended = piece.size == 0 && exchange->state >= WEIR_HTTP_COMPLETE;
    bool is_chunk = direct->chunked && (piece.size > 0 || exchange->state == WEIR_HTTP_COMPLETE);
    if (is_chunk)
        weir_buffer_printf(&direct->wire, "%zx\r\n", piece.size);
    if (piece.size > 0)
        weir_buffer_append(&direct->wire, piece.data, piece.size);
    if (is_chunk)
        weir_buffer_append(&direct->wire, "\r\n", 2);
}

/* Returns true if it is worth going on. */
static bool write_once(weir_http_exchange *exchange)
{
    weir_http_direct *direct = &exchange->direct;
    weir_buffer *wire = &direct->wire;

    if (direct->written == 0 && wire->size < BYTES_PER_WRITE && !direct->ended)
        fill(exchange);
    if (wire->size == 0 || exchange->scope.stage.ended)
        return false;
    ssize_t count = send(exchange->connection->fd, wire->data + direct->written,
                         wire->size - direct->written, MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN)
        weir_stage_cancel(&exchange->connection->scope.stage);
    direct->written += count > 0 ? (size_t)count : 0;
    direct->blocked = direct->written < wire->size;
    if (!direct->blocked)
        direct->written = wire->size = 0;
    return !direct->blocked;
}

void weir_http_direct_write(weir_http_exchange *exchange)
{
    weir_http_direct *direct = &exchange->direct;
    int writes = 0;

    if (direct->blocked || exchange->scope.stage.ended)
        return;
    while (writes < WRITES_PER_TASK && write_once(exchange))
        writes++;
    if (exchange->scope.stage.ended)
        return;
    if (direct->ended && !direct->blocked) {
        weir_http_connection_linger(exchange->connection);
        return;
    }
    if (writes == WRITES_PER_TASK)
        weir_stage_schedule(&exchange->scope.stage);
    else if (!direct->blocked)
        weir_buffer_free(&direct->wire);
    weir_http_connection_review(exchange->connection);
}

void weir_http_direct_ready(weir_http_exchange *exchange, int events)
{
    exchange->direct.readable = events & UV_READABLE;
    if (exchange->direct.readable && !exchange->scope.stage.ended)
        exchange->direct.upgraded->kind->pump(exchange->direct.upgraded);
    if (events & UV_WRITABLE) {
        exchange->direct.blocked = false;
        weir_http_direct_write(exchange);
    }
}

void weir_http_direct_begin(weir_http_exchange *exchange)
{
    weir_http_connection *connection = exchange->connection;

    setsockopt(connection->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    exchange->direct.active = true;
    connection->closing = !exchange->direct.upgraded;
    weir_http_output_seal(exchange);
    write_head(exchange);
    weir_http_direct_write(exchange);
}

#include "rsocket_end.h"

#include <stdarg.h>
#include <stdio.h>

weir_bytes pattern(size_t size)
{
    static uint8_t bytes[40 << 20];
    static size_t filled;

    for (; filled < size; filled++)
        bytes[filled] = (uint8_t)(filled * 2654435761U >> 13);
    return (weir_bytes){bytes, size};
}

bool end_got_pattern(const struct end *end, size_t size)
{
    return end->last_data.size == size &&
           (size == 0 || memcmp(end->last_data.data, pattern(size).data, size) == 0);
}

__attribute__((format(printf, 2, 3))) static void note(weir_buffer *notes, const char *format, ...)
{
    char text[64];
    va_list arguments;

    va_start(arguments, format);
    int size = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (notes->size > 0)
        weir_buffer_append(notes, " ", 1);
    weir_buffer_append(notes, text, (size_t)size);
}

static void copy_text(char *to, size_t room, weir_bytes text)
{
    text.size = text.size < room ? text.size : room - 1;
    *weir_store_bytes((uint8_t *)to, text) = '\0';
}

static const char *say(struct end *end, weir_buffer *notes)
{
    copy_text(end->said, sizeof end->said, (weir_bytes){notes->data, notes->size});
    weir_buffer_free(notes);
    return end->said;
}

static struct end *end_of(weir_rsocket *connection)
{
    return (struct end *)connection;
}

static struct end *owner_of(weir_rsocket_stream *stream)
{
    return ((struct end_stream *)stream)->end;
}

static weir_rsocket_stream *next_stream(struct end *end)
{
    struct end_stream *next = &end->streams[end->opened++ % END_STREAMS];

    next->end = end;
    return &next->stream;
}

static void keep_data(struct end *end, weir_bytes data)
{
    end->last_data.size = 0;
    weir_buffer_append(&end->last_data, data.data, data.size);
}

static const char *on_setup(weir_rsocket *connection, weir_bytes data_type, weir_bytes token)
{
    keep_data(end_of(connection), token);
    return weir_bytes_equal(data_type, "text/plain") ? NULL : "only text is spoken here";
}

static void on_request(weir_rsocket *connection, const weir_rsocket_request *request)
{
    struct end *end = end_of(connection);
    weir_bytes route = request->metadata.route.size ? request->metadata.route : weir_bytes_of("");

    note(&end->events, "request(%.*s,%zu)", (int)route.size, route.data, request->data.size);
    keep_data(end, request->data);
    weir_rsocket_accept(connection, next_stream(end), request);
}

static void on_ready(weir_rsocket *connection)
{
    note(&end_of(connection)->events, "ready");
}

static void on_draining(weir_rsocket *connection)
{
    note(&end_of(connection)->events, "draining");
}

static void on_closed(weir_rsocket *connection, uint32_t code, weir_bytes reason)
{
    struct end *end = end_of(connection);

    note(&end->events, "closed(%x)", code);
    copy_text(end->reason, sizeof end->reason, reason);
}

static void on_item(weir_rsocket_stream *stream, weir_bytes data)
{
    note(&owner_of(stream)->events, "%s(%zu)", stream->receiving ? "item" : "last", data.size);
    keep_data(owner_of(stream), data);
}

static void on_complete(weir_rsocket_stream *stream)
{
    note(&owner_of(stream)->events, "complete");
}

static void on_credit(weir_rsocket_stream *stream)
{
    note(&owner_of(stream)->events, "credit");
}

static void on_cancel(weir_rsocket_stream *stream)
{
    note(&owner_of(stream)->events, "cancel");
}

static void on_error(weir_rsocket_stream *stream, uint32_t code, weir_bytes reason)
{
    struct end *end = owner_of(stream);

    note(&end->events, "error(%x)", code);
    copy_text(end->reason, sizeof end->reason, reason);
}

static const weir_rsocket_events events = {
    .setup = on_setup,
    .request = on_request,
    .ready = on_ready,
    .draining = on_draining,
    .closed = on_closed,
    .item = on_item,
    .complete = on_complete,
    .credit = on_credit,
    .cancel = on_cancel,
    .error = on_error,
};

void end_init_server(struct end *server, weir_rsocket_limits limits)
{
    *server = (struct end){0};
    weir_rsocket_init_server(&server->connection, &events, &limits, 1, 0);
}

void end_init_client(struct end *client, weir_rsocket_limits limits)
{
    *client = (struct end){0};
    weir_rsocket_init_client(&client->connection, &events, &limits, 2, 0, "text/plain");
}

void end_init_foreign_server(struct end *server, weir_rsocket_limits limits)
{
    weir_buffer setup = {0};

    end_init_server(server, limits);
    weir_frame_write_setup(&setup,
                           &(weir_frame_setup){.major_version = 1,
                                               .keepalive_ms = 20000,
                                               .lifetime_ms = 90000,
                                               .metadata_type = weir_bytes_of(WEIR_MIME_COMPOSITE),
                                               .data_type = weir_bytes_of("text/plain")});
    end_feed(server, setup.data, setup.size);
    weir_buffer_free(&setup);
}

void ends_connect(struct end *client, struct end *server, weir_rsocket_limits limits)
{
    end_init_client(client, limits);
    end_init_server(server, limits);
    ends_settle(client, server);
    end_events(client);
}

void end_destroy(struct end *end)
{
    weir_rsocket_abort(&end->connection, WEIR_WIRE_CONNECTION_ERROR, (weir_bytes){0});
    weir_rsocket_destroy(&end->connection);
    weir_buffer_free(&end->input);
    weir_buffer_free(&end->last_data);
    weir_buffer_free(&end->events);
}

const char *end_events(struct end *end)
{
    return say(end, &end->events);
}

void end_take_output(struct end *end, weir_buffer *bytes)
{
    weir_buffer *batch = NULL;

    while ((batch = weir_output_take(&end->connection.output))) {
        weir_buffer_append(bytes, batch->data, batch->size);
        batch->size = 0;
    }
    weir_rsocket_sent(&end->connection, 0, end->now);
}

static void describe(weir_buffer *notes, const weir_frame *frame)
{
    static const char *const names[] = {
        "",        "SETUP",     "LEASE",  "KEEPALIVE", "RESPONSE", "FNF",  "STREAM",
        "CHANNEL", "REQUEST_N", "CANCEL", "PAYLOAD",   "ERROR",    "PUSH",
    };

    if (frame->type == WEIR_FRAME_ERROR || frame->type == WEIR_FRAME_REQUEST_N)
        note(notes, "%s#%u(%x)", names[frame->type], frame->stream_id, frame->number);
    else if (frame->stream_id == 0)
        note(notes, "%s", names[frame->type]);
    else
        note(notes, "%s#%u[%s%s%s]", names[frame->type], frame->stream_id,
             frame->flags & WEIR_FLAG_NEXT ? "N" : "", frame->flags & WEIR_FLAG_FOLLOWS ? "F" : "",
             frame->flags & WEIR_FLAG_COMPLETE ? "C" : "");
}

const char *end_frames(struct end *end)
{
    weir_buffer output = {0};
    weir_buffer notes = {0};
    weir_bytes bytes;
    weir_frame frame;

    end_take_output(end, &output);
    weir_bytes rest = {output.data, output.size};
    while (weir_bytes_take_counted(&rest, WEIR_FRAME_PREFIX_SIZE, &bytes) &&
           weir_frame_parse(bytes, &frame))
        describe(&notes, &frame);
    if (rest.size > 0)
        note(&notes, "junk");
    weir_buffer_free(&output);
    return say(end, &notes);
}

void end_feed(struct end *end, const void *bytes, size_t size)
{
    weir_buffer *input = &end->input;

    weir_buffer_append(input, bytes, size);
    size_t used =
        weir_rsocket_receive(&end->connection, (weir_bytes){input->data, input->size}, end->now);
    input->size -= used;
    if (used > 0)
        memmove(input->data, input->data + used, input->size);
}

void end_feed_frame(struct end *end, weir_frame frame)
{
    weir_buffer bytes = {0};

    weir_frame_write(&bytes, &frame);
    end_feed(end, bytes.data, bytes.size);
    weir_buffer_free(&bytes);
}

void end_pass(struct end *from, struct end *to)
{
    weir_buffer bytes = {0};

    end_take_output(from, &bytes);
    end_feed(to, bytes.data, bytes.size);
    weir_buffer_free(&bytes);
}

void ends_settle(struct end *a, struct end *b)
{
    while (weir_rsocket_output_size(&a->connection) + weir_rsocket_output_size(&b->connection)) {
        end_pass(a, b);
        end_pass(b, a);
    }
}

void end_advance(struct end *end, weir_time by)
{
    end->now += by;
    while (end->connection.state != WEIR_RSOCKET_CLOSED &&
           weir_rsocket_deadline(&end->connection) <= end->now)
        weir_rsocket_tick(&end->connection, weir_rsocket_deadline(&end->connection));
}

weir_rsocket_stream *end_request(struct end *client, weir_frame_type type, uint32_t credit,
                                 size_t size)
{
    weir_rsocket *connection = &client->connection;
    weir_rsocket_stream *stream = next_stream(client);

    weir_composite_write(weir_rsocket_begin_request(connection, type),
                         &(weir_composite){.route = weir_bytes_of("r")});
    weir_buffer_append(weir_rsocket_begin_data(connection), pattern(size).data, size);
    return weir_rsocket_end_request(connection, stream, type, credit, false) ? stream : NULL;
}

bool end_send(struct end *end, weir_rsocket_stream *stream, size_t size, bool last)
{
    weir_buffer_append(weir_rsocket_begin_item(&end->connection), pattern(size).data, size);
    return weir_rsocket_end_item(&end->connection, stream, last);
}

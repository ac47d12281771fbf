/* Messages are assembled here, since wslay allocates for each fragment, however small; and they are
 * sent as single frames, since its queue would copy each once more. */
#include "websocket/codec.h"

#include "core/random.h"
#include "core/utf8.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_REASON = 123,
    MOST_PONG_BYTES = 64 * 1024,
    MOST_KEPT = 64 * 1024, /* of `assembly`, between messages */
};

/* ---- Sending ---- */

static ssize_t append_frame(const uint8_t *data, size_t size, int flags, void *context)
{
    weir_websocket_codec *self = context;

    if (self->output)
        weir_buffer_append(self->output, data, size);
    return (ssize_t)size;
}

static ssize_t append_control(wslay_event_context_ptr events, const uint8_t *data, size_t size,
                              int flags, void *context)
{
    return append_frame(data, size, flags, context);
}

static int make_mask(uint8_t *mask, size_t size, void *context)
{
    memcpy(mask, &(uint64_t){weir_random()}, size);
    return 0;
}

static int make_control_mask(wslay_event_context_ptr events, uint8_t *mask, size_t size,
                             void *context)
{
    return make_mask(mask, size, context);
}

void weir_websocket_encode(weir_websocket_codec *codec, bool is_text, weir_bytes bytes,
                           weir_buffer *out)
{
    struct wslay_frame_iocb frame = {
        .fin = 1,
        .opcode = is_text ? WSLAY_TEXT_FRAME : WSLAY_BINARY_FRAME,
        .payload_length = bytes.size,
        .mask = codec->is_client,
        .data = bytes.data,
        .data_length = bytes.size,
    };
    codec->output = out;
    wslay_frame_send(codec->frames, &frame);
}

/* wslay keeps the first close that it is given. */
static void queue_close(weir_websocket_codec *self, uint16_t code, const char *reason)
{
    size_t size = weir_utf8_prefix(reason, strnlen(reason, LONGEST_REASON));
    wslay_event_queue_close(self->events, code, (const uint8_t *)reason, size);
}

void weir_websocket_refuse(weir_websocket_codec *codec, uint16_t code, weir_error *end)
{
    if (codec->end) {
        weir_error_unref(end);
        return;
    }
    codec->end = end;
    queue_close(codec, code, end->message);
}

void weir_websocket_close(weir_websocket_codec *codec, uint16_t code, const char *reason,
                          weir_buffer *out)
{
    queue_close(codec, code, reason);
    codec->output = out;
    wslay_event_send(codec->events);
}

/* ---- Receiving ---- */

static ssize_t give_input(wslay_event_context_ptr events, uint8_t *room, size_t size, int flags,
                          void *context)
{
    weir_websocket_codec *self = context;

    if (self->input.size == 0 || self->end) {
        wslay_event_set_error(events, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    size = size < self->input.size ? size : self->input.size;
    memcpy(room, self->input.data, size);
    self->input = (weir_bytes){self->input.data + size, self->input.size - size};
    return (ssize_t)size;
}

static void on_frame(wslay_event_context_ptr events,
                     const struct wslay_event_on_frame_recv_start_arg *frame, void *context)
{
    weir_websocket_codec *self = context;

    self->in_control_frame = wslay_is_ctrl_frame(frame->opcode);
    if (!self->in_control_frame && frame->payload_length > self->limit - self->assembly.size)
        weir_websocket_refuse(self, WSLAY_CODE_MESSAGE_TOO_BIG,
                              weir_error_new(WEIR_RESOURCE_EXHAUSTED,
                                             "a message is over the limit of %zu bytes",
                                             self->limit));
}

static void on_chunk(wslay_event_context_ptr events,
                     const struct wslay_event_on_frame_recv_chunk_arg *chunk, void *context)
{
    weir_websocket_codec *self = context;

    if (!self->in_control_frame && !self->end && chunk->data_length > 0)
        weir_buffer_append(&self->assembly, chunk->data, chunk->data_length);
}

static weir_error *describe_close(uint16_t code)
{
    bool is_normal =
        code == 0 || code == WSLAY_CODE_NORMAL_CLOSURE || code == WSLAY_CODE_GOING_AWAY;

    return is_normal ? weir_error_new(WEIR_CANCELLED, "the peer closed the WebSocket")
                     : weir_error_new(WEIR_UNAVAILABLE,
                                      "the peer closed the WebSocket with code %u", code);
}

static void on_message(wslay_event_context_ptr events,
                       const struct wslay_event_on_msg_recv_arg *message, void *context)
{
    weir_websocket_codec *self = context;
    weir_buffer *assembly = &self->assembly;

    if (!self->end && message->opcode == WSLAY_CONNECTION_CLOSE)
        self->end = describe_close(message->status_code);
    if (self->end || wslay_is_ctrl_frame(message->opcode))
        return;
    const uint8_t *data = (const uint8_t *)weir_buffer_text(assembly);
    self->message(self, message->opcode == WSLAY_TEXT_FRAME, (weir_bytes){data, assembly->size});
    assembly->size = 0;
    if (assembly->capacity > MOST_KEPT)
        weir_buffer_free(assembly);
}

void weir_websocket_decode(weir_websocket_codec *codec, weir_bytes bytes, weir_buffer *out,
                           bool caught_up)
{
    codec->input = bytes;
    /* wslay returns whenever it has used up what it last read. */
    for (size_t left = SIZE_MAX; codec->input.size > 0 && codec->input.size < left;) {
        left = codec->input.size;
        if (wslay_event_recv(codec->events) != 0 || !wslay_event_get_read_enabled(codec->events))
            weir_websocket_refuse(codec, WSLAY_CODE_PROTOCOL_ERROR,
                                  weir_error_new(WEIR_INVALID_ARGUMENT,
                                                 "the peer sent a bad frame, or text that is not "
                                                 "UTF-8"));
    }
    if (codec->end)
        return;
    size_t before = out->size;

    if (caught_up)
        codec->pong_bytes = 0;
    codec->output = codec->pong_bytes < MOST_PONG_BYTES ? out : NULL;
    wslay_event_send(codec->events);
    codec->pong_bytes += out->size - before;
}

/* ---- Life ---- */

void weir_websocket_codec_init(weir_websocket_codec *codec)
{
    static const struct wslay_event_callbacks events = {
        .recv_callback = give_input,
        .send_callback = append_control,
        .genmask_callback = make_control_mask,
        .on_frame_recv_start_callback = on_frame,
        .on_frame_recv_chunk_callback = on_chunk,
        .on_msg_recv_callback = on_message,
    };
    static const struct wslay_frame_callbacks frames = {.send_callback = append_frame,
                                                        .genmask_callback = make_mask};

    if ((codec->is_client ? wslay_event_context_client_init
                          : wslay_event_context_server_init)(&codec->events, &events, codec) != 0 ||
        wslay_frame_context_init(&codec->frames, &frames, codec) != 0)
        abort();
    wslay_event_config_set_no_buffering(codec->events, 1);
}

void weir_websocket_codec_free(weir_websocket_codec *codec)
{
    wslay_event_context_free(codec->events);
    wslay_frame_context_free(codec->frames);
    weir_buffer_free(&codec->assembly);
    weir_error_unref(codec->end);
}

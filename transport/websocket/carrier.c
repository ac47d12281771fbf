#include "websocket/carrier.h"

#include "link/socket.h"
#include "websocket/codec.h"
#include "websocket/opening.h"

#include <assert.h>
#include <string.h>

enum {
    LENGTH_SIZE = 3,
    LONGEST_FRAME = 0xffffff,
    BYTES_PER_WRITE = 128 * 1024,
    MOST_READS = 64, /* at a time, for want of a whole message */
};

/* Bytes, of which some have been passed on. */
struct queue {
    weir_buffer bytes;
    size_t done;
};

struct websocket {
    weir_carrier carrier;
    weir_carrier *below;
    weir_websocket_codec codec;
    struct queue in;  /* frames with their lengths, or before that the peer's head */
    struct queue out; /* as it goes on the wire */
    bool has_more;    /* the last read filled its room */

    const weir_url *url;
    weir_websocket_proof expected;
    bool below_is_open, has_head;
};

static size_t left_in(const struct queue *queue)
{
    return queue->bytes.size - queue->done;
}

static void advance(struct queue *queue, size_t count)
{
    queue->done += count;
    if (queue->done == queue->bytes.size)
        queue->done = queue->bytes.size = 0;
}

/* ---- Writing ---- */

static size_t websocket_held(const weir_carrier *carrier)
{
    const struct websocket *self = (const struct websocket *)carrier;
    return left_in(&self->out) + self->below->kind->held(self->below);
}

/* Returns true if nothing is left here. */
static bool flush(struct websocket *self, bool wait)
{
    size_t left = left_in(&self->out);
    const uint8_t *bytes = left ? self->out.bytes.data + self->out.done : NULL;

    if (websocket_held(&self->carrier) > 0)
        advance(&self->out, self->below->kind->write(self->below, bytes, left, wait));
    return left_in(&self->out) == 0;
}

static size_t websocket_write(weir_carrier *carrier, const uint8_t *bytes, size_t size, bool wait)
{
    struct websocket *self = (struct websocket *)carrier;
    size_t taken = 0;

    if (carrier->end && size > 0) {
        carrier->socket->dropped_output = true;
        return size;
    }
    while (flush(self, wait) && taken < size) {
        while (taken < size && self->out.bytes.size < BYTES_PER_WRITE) {
            const uint8_t *at = bytes + taken;
            weir_bytes frame = {at + LENGTH_SIZE, (size_t)(at[0] << 16 | at[1] << 8 | at[2])};

            taken += LENGTH_SIZE + frame.size;
            assert(taken <= size && "a WebSocket link takes whole frames");
            weir_websocket_encode(&self->codec, false, frame, &self->out.bytes);
        }
    }
    return taken;
}

static void say_goodbye(struct websocket *self)
{
    weir_websocket_close(&self->codec, WSLAY_CODE_NORMAL_CLOSURE, "", &self->out.bytes);
    flush(self, false);
}

/* ---- Reading ---- */

static void on_message(weir_websocket_codec *codec, bool is_text, weir_bytes bytes)
{
    struct websocket *self = WEIR_CONTAINER(codec, struct websocket, codec);
    uint8_t length[] = {(uint8_t)(bytes.size >> 16), (uint8_t)(bytes.size >> 8),
                        (uint8_t)bytes.size};

    if (is_text) {
        weir_websocket_refuse(codec, WSLAY_CODE_UNSUPPORTED_DATA,
                              weir_error_new(WEIR_INVALID_ARGUMENT,
                                             "this WebSocket carries RSocket, in binary messages"));
        return;
    }
    weir_buffer_append(&self->in.bytes, length, sizeof length);
    weir_buffer_append(&self->in.bytes, bytes.data, bytes.size);
}

static void decode(struct websocket *self, weir_bytes bytes)
{
    bool caught_up = left_in(&self->out) == 0;

    weir_websocket_decode(&self->codec, bytes, &self->out.bytes, caught_up);
    if (caught_up && left_in(&self->out) > 0)
        flush(self, false);
}

static void note_end(struct websocket *self)
{
    if (self->codec.end) {
        self->carrier.end = weir_error_new(WEIR_UNAVAILABLE, "%s", self->codec.end->message);
        say_goodbye(self);
    } else if (self->below->end) {
        self->carrier.end = weir_error_ref(self->below->end);
    }
}

static size_t websocket_read(weir_carrier *carrier, uint8_t *bytes, size_t room)
{
    struct websocket *self = (struct websocket *)carrier;

    for (int i = 0; i < MOST_READS && left_in(&self->in) == 0; i++) {
        if (self->codec.end || self->below->end)
            break;
        size_t count = self->below->kind->read(self->below, bytes, room);
        self->has_more = count == room;
        if (count > 0)
            decode(self, (weir_bytes){bytes, count});
        if (!self->has_more)
            break;
    }
    size_t count = weir_least(room, left_in(&self->in));
    if (count > 0)
        memcpy(bytes, self->in.bytes.data + self->in.done, count);
    advance(&self->in, count);
    if (left_in(&self->in) == 0 && !carrier->end)
        note_end(self);
    return count;
}

static bool websocket_await_input(weir_carrier *carrier)
{
    struct websocket *self = (struct websocket *)carrier;

    if (left_in(&self->in) > 0 || self->has_more || self->codec.end || self->below->end)
        return false;
    weir_buffer_free(&self->in.bytes);
    if (left_in(&self->out) == 0)
        weir_buffer_free(&self->out.bytes);
    return self->below->kind->await_input(self->below);
}

/* ---- Opening ---- */

static void take_head(struct websocket *self, size_t size)
{
    weir_buffer all = self->in.bytes;
    weir_bytes head = {all.data, size};

    self->has_head = true;
    self->in.bytes = (weir_buffer){0};
    self->carrier.end = self->codec.is_client
                            ? weir_websocket_check_response(head, &self->expected)
                            : weir_websocket_answer(self->url, head, &self->out.bytes);
    if (!self->carrier.end)
        decode(self, (weir_bytes){all.data + size, all.size - size});
    weir_buffer_free(&all);
}

static void read_head(struct websocket *self)
{
    weir_buffer *head = &self->in.bytes;
    size_t room = WEIR_WEBSOCKET_LONGEST_HEAD - head->size;
    size_t count = self->below->kind->read(self->below, weir_buffer_reserve(head, room), room);

    head->size += count;
    self->has_more = count == room;
    size_t size = weir_websocket_measure_head((weir_bytes){head->data, head->size});
    bool is_hopeless = self->has_more || (head->size > 0 && head->data[0] < '\n');
    if (size > 0 || is_hopeless)
        take_head(self, size);
    else if (self->below->end)
        self->carrier.end = weir_error_ref(self->below->end);
}

static bool open_below(struct websocket *self)
{
    weir_carrier *below = self->below;

    self->below_is_open =
        self->below_is_open || !below->kind->shake_hands || below->kind->shake_hands(below);
    if (below->end && !self->has_head)
        self->carrier.end = weir_error_ref(below->end);
    return self->below_is_open;
}

static bool websocket_shake_hands(weir_carrier *carrier)
{
    struct websocket *self = (struct websocket *)carrier;

    if (!open_below(self))
        return carrier->end != NULL;
    for (bool is_first = true; !carrier->end; is_first = false) {
        flush(self, true);
        if (websocket_held(carrier) >
            0) /* waiting for one thing at a time leaves nothing pending */
            return false;
        if (self->has_head)
            return true;
        if (!is_first && self->below->kind->await_input(self->below))
            return false;
        read_head(self);
    }
    if (self->has_head)
        flush(self, false); /* the refusal */
    return true;
}

/* ---- Life ---- */

static void websocket_free(weir_carrier *carrier)
{
    struct websocket *self = (struct websocket *)carrier;

    if (self->has_head && !carrier->end && websocket_held(carrier) == 0)
        say_goodbye(self);
    self->below->kind->free(self->below);
    weir_websocket_codec_free(&self->codec);
    weir_buffer_free(&self->in.bytes);
    weir_buffer_free(&self->out.bytes);
    weir_error_unref(carrier->end);
    weir_free(self);
}

weir_carrier *weir_websocket_carrier_new(weir_carrier *below, const weir_url *url, bool serving)
{
    static const weir_carrier_kind kind = {
        .shake_hands = websocket_shake_hands,
        .read = websocket_read,
        .await_input = websocket_await_input,
        .write = websocket_write,
        .held = websocket_held,
        .free = websocket_free,
    };
    struct websocket *self = weir_alloc(sizeof *self);

    self->carrier = (weir_carrier){.kind = &kind, .socket = below->socket};
    self->below = below;
    self->url = url;
    self->codec = (weir_websocket_codec){on_message, LONGEST_FRAME, !serving};
    weir_websocket_codec_init(&self->codec);
    if (!serving)
        weir_websocket_ask(url, &self->out.bytes, &self->expected);
    return &self->carrier;
}

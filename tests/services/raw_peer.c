#include "raw_peer.h"

#include <stdio.h>

static size_t on_received(void *context, const uint8_t *bytes, size_t size)
{
    weir_buffer_append(&((struct raw_peer *)context)->input, bytes, size);
    return size;
}

static void on_drained(void *context)
{
}

static void on_closed(void *context, weir_error *error)
{
    ((struct raw_peer *)context)->closed = true;
}

static void on_link(void *context, weir_link *link)
{
    static const weir_link_handler handler = {on_received, on_drained, on_closed};
    struct raw_peer *peer = context;

    if (peer->link) {
        weir_link_free(link);
        return;
    }
    peer->link = link;
    weir_link_start(link, loop, &handler, peer);
}

static void on_dialed(void *peer, weir_link *link, weir_error *error)
{
    assert_ok(error);
    on_link(peer, link);
}

void raw_peer_dial(struct raw_peer *peer, const char *url)
{
    *peer = (struct raw_peer){0};
    weir_dial(loop, url, on_dialed, peer);
    wait_until(peer->link);
}

void raw_peer_connect(struct raw_peer *peer, const char *url, uint32_t lifetime_ms)
{
    weir_buffer setup = {0};

    raw_peer_dial(peer, url);
    raw_setup(&setup, lifetime_ms);
    raw_peer_write(peer, &setup);
}

const char *raw_peer_listen(struct raw_peer *peer)
{
    *peer = (struct raw_peer){0};
    assert_ok(weir_listen(loop, "tcp://127.0.0.1:0", on_link, peer, &peer->listener));
    return weir_listener_url(peer->listener);
}

void raw_peer_accept(struct raw_peer *peer)
{
    raw_peer_expect(peer, WEIR_FRAME_SETUP, 0);

    weir_frame keepalive = raw_peer_next(peer);
    ck_assert_int_eq(keepalive.type, WEIR_FRAME_KEEPALIVE);
    keepalive.flags = 0;
    raw_peer_send(peer, keepalive);
}

void raw_peer_vanish(struct raw_peer *peer)
{
    weir_listener_free(peer->listener);
    weir_link_free(peer->link);
    weir_buffer_free(&peer->input);
    weir_buffer_free(&peer->kept);
}

void raw_setup(weir_buffer *out, uint32_t lifetime_ms)
{
    weir_frame_write_setup(out, &(weir_frame_setup){1, lifetime_ms / 3, lifetime_ms,
                                                    weir_bytes_of(WEIR_MIME_COMPOSITE),
                                                    weir_bytes_of("application/octet-stream")});
}

void raw_request(weir_buffer *out, weir_frame frame, const char *method, weir_value message)
{
    char route[64];
    weir_buffer metadata = {0};
    weir_buffer data = {0};

    (void)snprintf(route, sizeof route, "trial.Trial.%s", method);
    weir_composite_write(&metadata, &(weir_composite){.route = weir_bytes_of(route)});
    assert_ok(weir_message_encode(WEIR_PROTOBUF, weir_message_of(message), &data));
    frame.flags |= WEIR_FLAG_METADATA;
    frame.metadata = (weir_bytes){metadata.data, metadata.size};
    frame.data = (weir_bytes){data.data, data.size};
    weir_frame_write(out, &frame);
    weir_buffer_free(&metadata);
    weir_buffer_free(&data);
}

void raw_peer_write(struct raw_peer *peer, weir_buffer *bytes)
{
    weir_link_send(peer->link, bytes);
    weir_buffer_free(bytes);
}

void raw_peer_send(struct raw_peer *peer, weir_frame frame)
{
    weir_buffer bytes = {0};

    weir_frame_write(&bytes, &frame);
    raw_peer_write(peer, &bytes);
}

void raw_peer_keepalive(struct raw_peer *peer, uint32_t flags)
{
    static const uint8_t position[8];

    raw_peer_send(
        peer, (weir_frame){0, WEIR_FRAME_KEEPALIVE, flags, .data = {position, sizeof position}});
}

void raw_peer_request(struct raw_peer *peer, weir_frame frame, const char *method,
                      weir_value message)
{
    weir_buffer bytes = {0};

    raw_request(&bytes, frame, method, message);
    raw_peer_write(peer, &bytes);
}

static bool take_frame(struct raw_peer *peer)
{
    weir_bytes frame;

    if (peer->read == peer->input.size) {
        peer->read = peer->input.size = 0;
        return false;
    }
    weir_bytes rest = {peer->input.data + peer->read, peer->input.size - peer->read};
    if (!weir_bytes_take_counted(&rest, WEIR_FRAME_PREFIX_SIZE, &frame))
        return false;
    peer->read += WEIR_FRAME_PREFIX_SIZE + frame.size;
    peer->kept.size = 0;
    weir_buffer_append(&peer->kept, frame.data, frame.size);
    return true;
}

weir_frame raw_peer_next(struct raw_peer *peer)
{
    weir_frame frame;

    wait_until(take_frame(peer));
    ck_assert(weir_frame_parse((weir_bytes){peer->kept.data, peer->kept.size}, &frame));
    return frame;
}

weir_frame raw_peer_expect(struct raw_peer *peer, weir_frame_type type, uint32_t stream_id)
{
    weir_frame frame = raw_peer_next(peer);

    while (frame.type == WEIR_FRAME_KEEPALIVE)
        frame = raw_peer_next(peer);
    ck_assert_msg(frame.type == type && frame.stream_id == stream_id,
                  "expected a frame of type %d on stream %u, and got type %d on stream %u", type,
                  stream_id, frame.type, frame.stream_id);
    return frame;
}

uint64_t raw_item_id(weir_frame frame)
{
    weir_value item;

    assert_ok(weir_message_decode(WEIR_PROTOBUF, &trial__item__descriptor, frame.data.data,
                                  frame.data.size, &item));
    uint64_t id = trial_as_item(item)->id;
    weir_drop(item);
    return id;
}

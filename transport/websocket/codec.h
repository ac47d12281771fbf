/* WebSocket's frames, by wslay, between buffers. Nothing here does I/O. */
#pragma once

#include <weir/value.h>

#include <wslay/wslay.h>

/* Embedded in its owner, which sets the first three fields and zeroes the rest. */
typedef struct weir_websocket_codec {
    /* A whole message, borrowed, with a NUL after it. */
    void (*message)(struct weir_websocket_codec *codec, bool is_text, weir_bytes bytes);
    size_t limit; /* of a message's bytes */
    bool is_client;

    weir_error *end; /* no message follows; WEIR_CANCELLED if the peer closed normally */

    wslay_event_context_ptr events;
    wslay_frame_context_ptr frames;
    weir_bytes input;
    weir_buffer *output;
    weir_buffer assembly;
    bool in_control_frame;
    size_t pong_bytes; /* written since the peer last caught up */
} weir_websocket_codec;

void weir_websocket_codec_init(weir_websocket_codec *codec);
void weir_websocket_codec_free(weir_websocket_codec *codec);

/* Takes any bytes, and appends the answers to pings to `out`. `caught_up` says that the peer has
 * read all earlier output: one that pings and never reads is answered only for a while. */
void weir_websocket_decode(weir_websocket_codec *codec, weir_bytes bytes, weir_buffer *out,
                           bool caught_up);

void weir_websocket_encode(weir_websocket_codec *codec, bool is_text, weir_bytes bytes,
                           weir_buffer *out);

/* Sets `end`, which it consumes, and what the peer will be told, unless there is an end already. */
void weir_websocket_refuse(weir_websocket_codec *codec, uint16_t code, weir_error *end);

/* Appends the last frame, once. It answers `end` if there is one, and otherwise says this. */
void weir_websocket_close(weir_websocket_codec *codec, uint16_t code, const char *reason,
                          weir_buffer *out);

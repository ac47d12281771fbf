/* A peer that says exactly what a test tells it to, over a real link. It answers no keepalive. */
#pragma once

#include "link/link.h"
#include "rsocket/connection.h"
#include "trial.h"

struct raw_peer {
    weir_link *link;
    weir_listener *listener;
    bool closed;
    weir_buffer input;
    size_t read;      /* how much of the input has been looked at */
    weir_buffer kept; /* the latest frame that was returned */
};

/* Connects. Its SETUP, which raw_peer_connect() sends, says that it is not Weir. */
void raw_peer_dial(struct raw_peer *peer, const char *url);
void raw_peer_connect(struct raw_peer *peer, const char *url, uint32_t lifetime_ms);

/* Listens on loopback and returns the URL; then waits for a client and makes it ready. */
const char *raw_peer_listen(struct raw_peer *peer);
void raw_peer_accept(struct raw_peer *peer);

/* Drops the link without a word. */
void raw_peer_vanish(struct raw_peer *peer);

/* These append a frame. A request is for a method of trial.Trial. */
void raw_setup(weir_buffer *out, uint32_t lifetime_ms);
void raw_request(weir_buffer *out, weir_frame frame, const char *method, weir_value message);

/* Sends `bytes` and frees them. */
void raw_peer_write(struct raw_peer *peer, weir_buffer *bytes);
void raw_peer_send(struct raw_peer *peer, weir_frame frame);
void raw_peer_keepalive(struct raw_peer *peer, uint32_t flags);
void raw_peer_request(struct raw_peer *peer, weir_frame frame, const char *method,
                      weir_value message);

/* Waits for the next frame, which is borrowed until the one after. */
weir_frame raw_peer_next(struct raw_peer *peer);

/* The same, but it skips keepalives, and checks the type and stream. */
weir_frame raw_peer_expect(struct raw_peer *peer, weir_frame_type type, uint32_t stream_id);

/* The id of the trial.Item in a frame. */
uint64_t raw_item_id(weir_frame frame);

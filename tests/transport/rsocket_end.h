/* One end of a connection, in memory, that writes down its events and accepts every request. */
#pragma once

#include "rsocket/connection.h"

enum {
    END_STREAMS = 8
};

struct end_stream {
    weir_rsocket_stream stream;
    struct end *end;
};

struct end {
    weir_rsocket connection;
    struct end_stream streams[END_STREAMS]; /* in the order in which they opened */
    size_t opened;
    weir_time now;
    weir_buffer input;
    weir_buffer last_data; /* of the latest request or item */
    weir_buffer events;
    char said[512];
    char reason[256]; /* of the latest error */
};

/* A client and a server that have shaken hands, with no events yet. */
void ends_connect(struct end *client, struct end *server, weir_rsocket_limits limits);

void end_init_server(struct end *server, weir_rsocket_limits limits);
void end_init_client(struct end *client, weir_rsocket_limits limits);

/* A server that a client of another make has set up. */
void end_init_foreign_server(struct end *server, weir_rsocket_limits limits);

void end_destroy(struct end *end);

/* The events since the last call, such as "item(3) complete". Valid until the next call. */
const char *end_events(struct end *end);

/* Takes the output, and describes its frames, such as "PAYLOAD#1[NC] ERROR#3(202)". */
const char *end_frames(struct end *end);

/* Moves output from one end to the other; ends_settle does so both ways until there is none. */
void end_pass(struct end *from, struct end *to);
void ends_settle(struct end *a, struct end *b);

void end_take_output(struct end *end, weir_buffer *bytes);
void end_feed(struct end *end, const void *bytes, size_t size);
void end_feed_frame(struct end *end, weir_frame frame);

/* Ticks at every deadline on the way. */
void end_advance(struct end *end, weir_time by);

/* These send `size` bytes of the pattern. A request that is refused gives NULL. */
weir_rsocket_stream *end_request(struct end *client, weir_frame_type type, uint32_t credit,
                                 size_t size);
bool end_send(struct end *end, weir_rsocket_stream *stream, size_t size, bool last);

/* The first `size` bytes, up to 40 MiB, of an irregular sequence. */
weir_bytes pattern(size_t size);
bool end_got_pattern(const struct end *end, size_t size);

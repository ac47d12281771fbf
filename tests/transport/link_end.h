/* One end of a link that records what happens to it, and ways to make a connected pair. */
#pragma once

#include "link/link.h"
#include "loop/loop.h"
#include "support/test.h"

struct end {
    weir_link *link;
    weir_error *error; /* of the dial, or from `closed` */
    weir_buffer input; /* what it has consumed */
    size_t offered;    /* the size of the latest offer */
    size_t frame_size; /* it consumes multiples of this; 0 consumes everything */
    int drains;
    bool closed;
    void (*on_event)(struct end *end); /* follows each callback */
};

enum kind {
    IPC,
    TCP,
    TLS,
    SHM,
    KINDS
};

/* What weir_listen() made in listen_on(), and what it has accepted that no test has taken. */
extern weir_listener *listener;
extern size_t accepted_count;

/* Moves into a new directory that is removed on exit, and to a real clock unless told not to. */
extern bool keeps_virtual_clock;
void enter_scratch(void);

void listen_on(const char *url);

/* Listens, and returns a URL to dial, valid until the next call. TLS uses "ca" and "server". */
const char *listen_as(enum kind kind);

/* Sets `link` or `error`. The link has not started. */
void dial(struct end *end, const char *url);

/* Waits for a link from the listener. It has not started. */
weir_link *take_accepted(void);

void start_end(struct end *end);
void start_end_on(struct end *end, weir_loop *its_loop);
bool has_closed(void *end);

/* Dials, accepts, and starts both. */
void connect_to(const char *url, struct end *client, struct end *server);

/* Does all of the above. */
void make_pair(enum kind kind, struct end *client, struct end *server);

/* Frees the ends that are not NULL, the listener, and whatever else it has accepted. */
void clean_up(struct end *client, struct end *server);
void free_end(struct end *end);

void send_text(struct end *end, const char *text);

/* Bytes `from` to `from + size` of an endless pattern, whose period divides no buffer's size. */
void send_pattern(struct end *end, size_t from, size_t size);
void assert_pattern(const weir_buffer *bytes);

/* Runs the loop for a while, to show that something does not happen. */
void run_for(weir_time duration);

/* A blocking connection to a Unix socket. */
int connect_plainly(const char *path);

#define RUN_UNTIL(condition)                                                        \
    for (weir_time limit_ = weir_real_now() + WEIR_SECONDS(60); !(condition);) {    \
        ck_assert_msg(weir_real_now() < limit_, "gave up waiting: %s", #condition); \
        run_for(WEIR_US(500));                                                      \
    }

/* Each expects a failure with this code, and with `reason` in its message. */
void assert_cannot_listen(const char *url, weir_code code, const char *reason);
void assert_cannot_dial(const char *url, weir_code code, const char *reason);

#include "link_end.h"

#include "certificates.h"
#include "support/process.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    MOST_ACCEPTED = 1024,
    PATTERN_PERIOD = 251
};

weir_listener *listener;
size_t accepted_count;
bool keeps_virtual_clock;

static weir_link *accepted[MOST_ACCEPTED];

void enter_scratch(void)
{
    if (!keeps_virtual_clock)
        use_real_clock();
    ck_assert_int_eq(chdir(scratch(".")), 0);
}

void run_for(weir_time duration)
{
    run_loop_for(duration);
}

/* ---- Connecting ---- */

static void on_accepted(void *context, weir_link *link)
{
    ck_assert_uint_lt(accepted_count, MOST_ACCEPTED);
    accepted[accepted_count++] = link;
}

void listen_on(const char *url)
{
    assert_ok(weir_listen(loop, url, on_accepted, NULL, &listener));
}

const char *listen_as(enum kind kind)
{
    static const char *const urls[] = {
        [IPC] = "ipc://socket",
        [TCP] = "tcp://127.0.0.1:0",
        [TLS] = "tls://127.0.0.1:0?cert=server.pem&key=server.key",
        [SHM] = "shm://socket",
    };
    static char url[128];

    if (kind == TLS) {
        make_certificate((struct certificate){"ca"});
        make_certificate((struct certificate){"server", "ca", "DNS:localhost,IP:127.0.0.1"});
    }
    listen_on(urls[kind]);
    snprintf(url, sizeof url, "%s%s", weir_listener_url(listener), kind == TLS ? "?ca=ca.pem" : "");
    return url;
}

static void on_dialed(void *context, weir_link *link, weir_error *error)
{
    struct end *end = context;

    end->link = link;
    end->error = error;
}

void dial(struct end *end, const char *url)
{
    weir_dial(loop, url, on_dialed, end);
    RUN_UNTIL(end->link || end->error);
}

weir_link *take_accepted(void)
{
    RUN_UNTIL(accepted_count > 0);
    return accepted[--accepted_count];
}

void connect_to(const char *url, struct end *client, struct end *server)
{
    dial(client, url);
    assert_ok(client->error);
    server->link = take_accepted();
    start_end(client);
    start_end(server);
}

void make_pair(enum kind kind, struct end *client, struct end *server)
{
    enter_scratch();
    connect_to(listen_as(kind), client, server);
}

int connect_plainly(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);

    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    ck_assert_int_eq(connect(descriptor, (struct sockaddr *)&address, sizeof address), 0);
    return descriptor;
}

void free_end(struct end *end)
{
    if (!end)
        return;
    weir_link_free(end->link);
    weir_error_unref(end->error);
    weir_buffer_free(&end->input);
    *end = (struct end){0};
}

void clean_up(struct end *client, struct end *server)
{
    free_end(client);
    free_end(server);
    while (accepted_count > 0)
        weir_link_free(accepted[--accepted_count]);
    weir_listener_free(listener);
    listener = NULL;
}

/* ---- Recording ---- */

static void notify(struct end *end)
{
    if (end->on_event)
        end->on_event(end);
}

static size_t on_received(void *context, const uint8_t *bytes, size_t size)
{
    struct end *end = context;
    size_t consumed = end->frame_size ? size - size % end->frame_size : size;

    assert(!end->closed && size > 0);
    end->offered = size;
    weir_buffer_append(&end->input, bytes, consumed);
    notify(end);
    return consumed;
}

static void on_drained(void *context)
{
    struct end *end = context;

    assert(!end->closed && weir_link_unsent(end->link) == 0);
    end->drains++;
    notify(end);
}

static void on_closed(void *context, weir_error *error)
{
    struct end *end = context;

    assert(!end->closed);
    end->closed = true;
    end->error = error ? weir_error_ref(error) : NULL;
    notify(end);
}

void start_end_on(struct end *end, weir_loop *its_loop)
{
    static const weir_link_handler handler = {on_received, on_drained, on_closed};

    weir_link_start(end->link, its_loop, &handler, end);
}

void start_end(struct end *end)
{
    start_end_on(end, loop);
}

bool has_closed(void *end)
{
    return ((const struct end *)end)->closed;
}

/* ---- Sending ---- */

static void send_and_free(struct end *end, weir_buffer *bytes)
{
    weir_link_send(end->link, bytes);
    assert(bytes->size == 0);
    weir_buffer_free(bytes);
}

void send_text(struct end *end, const char *text)
{
    weir_buffer bytes = {0};

    weir_buffer_append(&bytes, text, strlen(text));
    send_and_free(end, &bytes);
}

static const uint8_t *pattern_at(size_t position)
{
    static uint8_t twice[2 * PATTERN_PERIOD];

    for (size_t i = twice[1] ? sizeof twice : 0; i < sizeof twice; i++)
        twice[i] = (uint8_t)(i % PATTERN_PERIOD);
    return twice + position % PATTERN_PERIOD;
}

static size_t period_or(size_t left)
{
    return left < PATTERN_PERIOD ? left : PATTERN_PERIOD;
}

void send_pattern(struct end *end, size_t from, size_t size)
{
    weir_buffer bytes = {0};

    weir_buffer_reserve(&bytes, size);
    while (bytes.size < size)
        weir_buffer_append(&bytes, pattern_at(from), period_or(size - bytes.size));
    send_and_free(end, &bytes);
}

void assert_pattern(const weir_buffer *bytes)
{
    for (size_t at = 0; at < bytes->size; at += PATTERN_PERIOD) {
        if (memcmp(bytes->data + at, pattern_at(0), period_or(bytes->size - at)) != 0)
            ck_abort_msg("a byte soon after %zu is wrong", at);
    }
}

/* ---- Refusals ---- */

static void assert_refusal(weir_error *error, weir_code code, const char *reason)
{
    ck_assert_ptr_nonnull(error);
    assert_contains(error->message, reason);
    ck_assert_int_eq(error->code, code);
    weir_error_unref(error);
}

void assert_cannot_listen(const char *url, weir_code code, const char *reason)
{
    weir_listener *none;

    assert_refusal(weir_listen(loop, url, on_accepted, NULL, &none), code, reason);
    ck_assert_ptr_null(none);
}

void assert_cannot_dial(const char *url, weir_code code, const char *reason)
{
    struct end end = {0};

    dial(&end, url);
    assert_refusal(end.error, code, reason);
}

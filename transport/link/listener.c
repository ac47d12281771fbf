/* A listener has an acceptor for each of its addresses. Each connection is an *arrival* until its
 * handshake is over, and reaches the owner in a task of its own, so the owner may free the listener
 * from its callback. */
#include "link/acceptor.h"
#include "link/address.h"
#include "link/handshake.h"
#include "loop/loop.h"

#include <weir/log.h>

#include <utlist.h>

/* Past this, the oldest is dropped, so peers that never finish cannot keep others out. */
enum {
    MOST_ARRIVALS = 4096
};

#define BETWEEN_WARNINGS WEIR_SECONDS(1)

struct arrival {
    struct arrival *prev, *next;
    weir_listener *listener; /* NULL once dropped */
    weir_handshake handshake;
    weir_link *link; /* set while `task` is queued */
    weir_task task;
};

struct weir_listener {
    weir_loop *loop;
    weir_accepted_fn *accepted;
    void *context;
    weir_url *url;
    char *text;
    weir_layering layering;

    weir_addresses addresses; /* none for a path */
    weir_acceptor *acceptors;
    size_t acceptor_count;
    bool bound;

    struct arrival *arrivals;
    size_t arrival_count;
    weir_time next_warning;
};

/* ---- Arrivals ---- */

static void drop(weir_listener *self, struct arrival *arrival)
{
    DL_DELETE(self->arrivals, arrival);
    self->arrival_count--;
    arrival->listener = NULL;
    weir_handshake_cancel(&arrival->handshake);
    if (arrival->link)
        weir_link_free(arrival->link); /* and the task frees the arrival */
    else
        weir_free(arrival);
}

static void hand_over(weir_task *task)
{
    struct arrival *arrival = WEIR_CONTAINER(task, struct arrival, task);
    weir_listener *self = arrival->listener;
    weir_link *link = arrival->link;

    if (!self) {
        weir_free(arrival);
        return;
    }
    arrival->link = NULL;
    drop(self, arrival);
    self->accepted(self->context, link);
}

/* A peer that merely leaves, as a readiness probe does, is no news. */
static void log_refusal(weir_listener *self, const weir_error *error)
{
    weir_time now = weir_now(self->loop);
    bool warn = error->code != WEIR_UNAVAILABLE && now >= self->next_warning;

    if (warn)
        self->next_warning = now + BETWEEN_WARNINGS;
    weir_log(NULL, warn ? WEIR_WARNING : WEIR_DEBUG, "%s: no link with %s", self->text,
             error->message);
}

static void on_handshake(void *context, weir_link *link, weir_error *error)
{
    struct arrival *arrival = context;
    weir_listener *self = arrival->listener;

    if (error) {
        log_refusal(self, error);
        weir_error_unref(error);
        drop(self, arrival);
        return;
    }
    arrival->link = link;
    weir_loop_schedule(self->loop, &arrival->task);
}

static void on_stream(void *context, nng_stream *stream)
{
    weir_listener *self = context;
    struct arrival *arrival = weir_alloc(sizeof *arrival);

    if (self->arrival_count == MOST_ARRIVALS)
        drop(self, self->arrivals);
    *arrival = (struct arrival){.listener = self, .task.run = hand_over};
    DL_APPEND(self->arrivals, arrival);
    self->arrival_count++;
    weir_handshake_start(&arrival->handshake, self->loop, stream, &self->layering, on_handshake,
                         arrival);
}

/* ---- Binding ---- */

static void name(weir_listener *self)
{
    const weir_url *url = self->url;

    weir_free(self->text);
    self->text = weir_url_format(&(weir_url){
        .scheme = url->scheme, .host = url->host, .port = url->port, .path = url->path});
}

void weir_listener_unbind(weir_listener *listener)
{
    for (size_t i = 0; i < listener->acceptor_count; i++)
        weir_acceptor_close(&listener->acceptors[i]);
    listener->bound = false;
}

/* A name may have addresses that this machine lacks, as localhost has ::1 without IPv6. */
static weir_error *bind_ports(weir_listener *self)
{
    size_t lacking = 0;

    for (size_t i = 0; i < self->acceptor_count; i++) {
        weir_error *error = weir_acceptor_bind_port(&self->acceptors[i],
                                                    self->addresses.each[i].host, &self->url->port);
        if (error && (error->code != WEIR_NOT_FOUND || ++lacking == self->acceptor_count))
            return error;
        weir_error_unref(error);
    }
    return NULL;
}

static weir_error *explain(const weir_listener *self, weir_error *error)
{
    return error ? weir_error_wrap(error, "cannot listen on %s", self->text) : NULL;
}

weir_error *weir_listener_bind(weir_listener *listener)
{
    if (listener->bound)
        return NULL;
    weir_error *error = listener->url->host
                            ? bind_ports(listener)
                            : weir_acceptor_bind_path(listener->acceptors, listener->url->path);
    listener->bound = true;
    if (error)
        weir_listener_unbind(listener);
    return explain(listener, error);
}

static weir_error *prepare(weir_listener *self)
{
    weir_error *error = weir_layering_init(&self->layering, self->url, true);

    if (!error && self->url->host)
        error = weir_addresses_to_bind(self->url, &self->addresses);
    if (error)
        return explain(self, error);

    self->acceptor_count = self->url->host ? self->addresses.count : 1;
    self->acceptors = weir_alloc(self->acceptor_count * sizeof *self->acceptors);
    for (size_t i = 0; i < self->acceptor_count; i++)
        self->acceptors[i] =
            (weir_acceptor){.loop = self->loop, .accepted = on_stream, .context = self};
    return NULL;
}

weir_error *weir_listen(weir_loop *loop, const char *url, weir_accepted_fn *accepted, void *context,
                        weir_listener **listener)
{
    weir_listener *self = weir_alloc(sizeof *self);

    *self = (weir_listener){.loop = loop, .accepted = accepted, .context = context};
    weir_error *error = weir_url_parse(url, &self->url);
    if (!error) {
        name(self);
        error = prepare(self);
    }
    if (!error)
        error = weir_listener_bind(self);
    if (error)
        weir_listener_free(self);
    else
        name(self); /* with the port that was chosen */
    *listener = error ? NULL : self;
    return error;
}

const char *weir_listener_url(const weir_listener *listener)
{
    return listener->text;
}

uint16_t weir_listener_port(const weir_listener *listener)
{
    return listener->url->port;
}

void weir_listener_free(weir_listener *listener)
{
    if (!listener)
        return;
    weir_listener_unbind(listener);
    while (listener->arrivals)
        drop(listener, listener->arrivals);
    weir_layering_free(&listener->layering);
    weir_free(listener->acceptors);
    weir_free(listener->addresses.each);
    weir_url_free(listener->url);
    weir_free(listener->text);
    weir_free(listener);
}

/* Resolve, and then for each address until one works: connect, shake hands. */
#include "link/handshake.h"
#include "loop/loop.h"

#define CONNECT_LIMIT WEIR_SECONDS(5)
#define BACKLOG_PAUSE WEIR_MS(2)

struct weir_dialer {
    weir_loop *loop;
    weir_dialed_fn *dialed;
    void *context;
    weir_resolver *resolver;
    weir_layering layering;

    weir_url **urls;
    size_t count;
    size_t current;
    weir_error *error; /* the most telling so far */

    nng_stream_dialer *nng;
    weir_operation *connecting;
    weir_timer limit;
    weir_timer pause;
    weir_handshake handshake;
};

static void try_address(weir_dialer *self);

static void stop_connecting(weir_dialer *self)
{
    weir_timer_stop(self->loop, &self->limit);
    weir_timer_stop(self->loop, &self->pause);
    weir_operation_free(self->connecting);
    self->connecting = NULL;
    if (self->nng)
        nng_stream_dialer_free(self->nng);
    self->nng = NULL;
}

void weir_dialer_cancel(weir_dialer *dialer)
{
    if (dialer->resolver)
        weir_resolver_cancel(dialer->resolver);
    stop_connecting(dialer);
    weir_handshake_cancel(&dialer->handshake);
    weir_layering_free(&dialer->layering);
    for (size_t i = 0; i < dialer->count; i++)
        weir_url_free(dialer->urls[i]);
    weir_free(dialer->urls);
    weir_error_unref(dialer->error);
    weir_free(dialer);
}

static void conclude(weir_dialer *self, weir_link *link, weir_error *error)
{
    weir_dialed_fn *dialed = self->dialed;
    void *context = self->context;

    weir_dialer_cancel(self);
    dialed(context, link, error);
}

static weir_error *name_address(const weir_dialer *self, weir_error *error)
{
    const weir_url *url = self->urls[self->current];
    char *text = weir_url_format(&(weir_url){
        .scheme = url->scheme, .host = url->host, .port = url->port, .path = url->path});

    error = weir_error_wrap(error, "cannot connect to %s", text);
    weir_free(text);
    return error;
}

static void fail_address(weir_dialer *self, weir_error *error)
{
    stop_connecting(self);
    if (self->error && self->error->code != WEIR_UNAVAILABLE) {
        weir_error_unref(error);
    } else {
        weir_error_unref(self->error);
        self->error = name_address(self, error);
    }
    if (++self->current < self->count)
        try_address(self);
    else
        conclude(self, NULL, weir_error_ref(self->error));
}

static void on_handshake(void *context, weir_link *link, weir_error *error)
{
    if (error)
        fail_address(context, error);
    else
        conclude(context, link, NULL);
}

static void connect_now(weir_timer *timer)
{
    weir_dialer *self = WEIR_CONTAINER(timer, weir_dialer, pause);

    nng_stream_dialer_dial(self->nng, weir_operation_post(self->connecting, self->loop));
}

static void on_connected(void *owner)
{
    weir_dialer *self = owner;
    int status = nng_aio_result(self->connecting->aio);
    nng_stream *stream = nng_aio_get_output(self->connecting->aio, 0);

    if (status == NNG_EAGAIN) { /* an ipc listener's backlog is full; TCP retries by itself */
        weir_timer_start(self->loop, &self->pause, BACKLOG_PAUSE, connect_now);
    } else if (status != 0) {
        fail_address(self, weir_nng_error(status));
    } else {
        stop_connecting(self);
        weir_handshake_start(&self->handshake, self->loop, stream, &self->layering, on_handshake,
                             self);
    }
}

static void on_limit(weir_timer *timer)
{
    fail_address(WEIR_CONTAINER(timer, weir_dialer, limit),
                 weir_error_new(WEIR_UNAVAILABLE, "no answer within 5 seconds"));
}

static void try_address(weir_dialer *self)
{
    const weir_url *url = self->urls[self->current];
    char *text =
        url->host ? weir_nng_tcp_url(url->host, url->port) : weir_format("ipc://%s", url->path);

    self->connecting = weir_operation_new(on_connected, self);
    int status = nng_stream_dialer_alloc(&self->nng, text);
    weir_free(text);
    if (status != 0) {
        conclude(self, NULL, name_address(self, weir_nng_error(status)));
        return;
    }
    if (url->host)
        nng_stream_dialer_set_bool(self->nng, NNG_OPT_TCP_NODELAY, true);
    weir_timer_start(self->loop, &self->limit, CONNECT_LIMIT, on_limit);
    connect_now(&self->pause);
}

static weir_error *prepare(weir_dialer *self, const char *const *urls, size_t count)
{
    self->urls = weir_alloc(count * sizeof(weir_url *));
    for (; self->count < count; self->count++) {
        weir_error *error = weir_url_parse(urls[self->count], &self->urls[self->count]);
        if (error)
            return error;
    }
    weir_error *error = weir_layering_init(&self->layering, self->urls[0], false);
    return error ? name_address(self, error) : NULL;
}

static void on_resolved(void *context, const char *const *urls, size_t count, weir_error *error)
{
    weir_dialer *self = context;

    self->resolver = NULL;
    if (!error)
        error = prepare(self, urls, count);
    if (error)
        conclude(self, NULL, error);
    else
        try_address(self);
}

weir_dialer *weir_dial(weir_loop *loop, const char *url, weir_dialed_fn *dialed, void *context)
{
    weir_dialer *self = weir_alloc(sizeof *self);

    *self = (weir_dialer){.loop = loop, .dialed = dialed, .context = context};
    self->resolver = weir_resolve(loop, url, on_resolved, self);
    return self;
}

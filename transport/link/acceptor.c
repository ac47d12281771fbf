#include "link/acceptor.h"

#include <weir/log.h>

/* Out of descriptors, an accept fails at once, every time. */
#define FAILURE_PAUSE WEIR_MS(50)

/* nng's backlog is only 128, so each wake-up takes what else is waiting in it. */
enum {
    ATTEMPTS_PER_WAKE_UP = 128
};

static void wait_for_connection(weir_timer *timer)
{
    weir_acceptor *self = WEIR_CONTAINER(timer, weir_acceptor, pause);

    nng_stream_listener_accept(self->nng, weir_operation_post(self->waiting, self->loop));
}

static nng_stream *attempt_accept(weir_acceptor *self)
{
    nng_stream_listener_accept(self->nng, self->attempt);
    weir_attempt_end(self->attempt);
    return nng_aio_get_output(self->attempt, 0);
}

static void on_connection(void *owner)
{
    weir_acceptor *self = owner;
    int status = nng_aio_result(self->waiting->aio);

    if (status != 0) {
        if (!self->failing)
            weir_log(NULL, WEIR_WARNING, "cannot accept connections: %s", nng_strerror(status));
        self->failing = true;
        weir_timer_start(self->loop, &self->pause, FAILURE_PAUSE, wait_for_connection);
        return;
    }
    self->failing = false;
    self->accepted(self->context, nng_aio_get_output(self->waiting->aio, 0));
    nng_stream *stream;
    for (int i = 0; i < ATTEMPTS_PER_WAKE_UP && (stream = attempt_accept(self)); i++)
        self->accepted(self->context, stream);
    wait_for_connection(&self->pause);
}

static weir_error *bind_error(int status)
{
    if (status == 0)
        return NULL;
    if (status == NNG_EADDRINVAL || status == NNG_ENOTSUP)
        return weir_error_new(WEIR_NOT_FOUND, "this machine has no such address");
    return weir_error_new(status == NNG_EADDRINUSE ? WEIR_ALREADY_EXISTS : WEIR_FAILED_PRECONDITION,
                          "%s", nng_strerror(status));
}

/* Consumes `url`. */
static weir_error *listen_on(weir_acceptor *self, char *url, bool is_tcp)
{
    self->waiting = weir_operation_new(on_connection, self);
    self->attempt = weir_attempt_new();

    int status = nng_stream_listener_alloc(&self->nng, url);
    weir_free(url);
    if (status == 0) /* or the socket's mode would follow the umask */
        status = is_tcp ? nng_stream_listener_set_bool(self->nng, NNG_OPT_TCP_NODELAY, true)
                        : nng_stream_listener_set_int(self->nng, NNG_OPT_IPC_PERMISSIONS, 0600);
    return bind_error(status ? status : nng_stream_listener_listen(self->nng));
}

static weir_error *start_unless(weir_acceptor *self, weir_error *error)
{
    if (error)
        weir_acceptor_close(self);
    else
        wait_for_connection(&self->pause);
    return error;
}

weir_error *weir_acceptor_bind_path(weir_acceptor *acceptor, const char *path)
{
    char *url;
    weir_error *error = weir_socket_file_open(&acceptor->file, path, &url);

    if (!error)
        error = listen_on(acceptor, url, false);
    if (!error)
        error = weir_socket_file_place(&acceptor->file, path);
    return start_unless(acceptor, error);
}

weir_error *weir_acceptor_bind_port(weir_acceptor *acceptor, const char *host, uint16_t *port)
{
    weir_error *error = listen_on(acceptor, weir_nng_tcp_url(host, *port), true);
    int bound = *port;

    if (!error)
        error =
            bind_error(nng_stream_listener_get_int(acceptor->nng, NNG_OPT_TCP_BOUND_PORT, &bound));
    *port = (uint16_t)bound;
    return start_unless(acceptor, error);
}

void weir_acceptor_close(weir_acceptor *acceptor)
{
    weir_socket_file_remove(&acceptor->file);
    weir_timer_stop(acceptor->loop, &acceptor->pause);
    if (acceptor->nng)
        nng_stream_listener_close(acceptor->nng);
    weir_operation_free(acceptor->waiting);
    if (acceptor->nng)
        nng_stream_listener_free(acceptor->nng);
    if (acceptor->attempt)
        nng_aio_free(acceptor->attempt);
    weir_socket_file_close(&acceptor->file);
    acceptor->nng = NULL;
    acceptor->waiting = NULL;
    acceptor->attempt = NULL;
}

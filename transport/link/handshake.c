#include "link/handshake.h"

#include "http/origin.h"
#include "link/shm.h"
#include "link/socket.h"
#include "websocket/carrier.h"

static weir_error *not_a_link(void)
{
    return weir_error_new(WEIR_INVALID_ARGUMENT,
                          "a link is ipc://, shm://, tcp://, tls://, ws:// or wss://");
}

weir_error *weir_layering_init(weir_layering *layering, const weir_url *url, bool serving)
{
    *layering = (weir_layering){.url = url, .serving = serving};
    switch (url->scheme) {
    case WEIR_SCHEME_IPC:
    case WEIR_SCHEME_SHM:
    case WEIR_SCHEME_TCP:
        return NULL;
    case WEIR_SCHEME_TLS:
        return weir_tls_new(url, serving, &layering->tls);
    case WEIR_SCHEME_HTTPS: /* under an HTTP listener */
        return serving ? weir_tls_new(url, serving, &layering->tls) : not_a_link();
    case WEIR_SCHEME_WS:
        return weir_http_check_origins_setting(url);
    case WEIR_SCHEME_WSS: {
        weir_error *error = weir_http_check_origins_setting(url);
        return error ? error : weir_tls_new(url, serving, &layering->tls);
    }
    default:
        return not_a_link();
    }
}

void weir_layering_free(weir_layering *layering)
{
    weir_tls_free(layering->tls);
    layering->tls = NULL;
}

static weir_carrier *layer(weir_socket *socket, const weir_layering *layering)
{
    weir_scheme scheme = layering->url->scheme;

    if (scheme == WEIR_SCHEME_SHM)
        return weir_shm_carrier_new(socket, layering->serving);
    weir_carrier *carrier =
        layering->tls ? weir_tls_carrier_new(socket, layering->tls) : &socket->carrier;
    if (scheme == WEIR_SCHEME_WS || scheme == WEIR_SCHEME_WSS)
        return weir_websocket_carrier_new(carrier, layering->url, layering->serving);
    return carrier;
}

void weir_handshake_cancel(weir_handshake *handshake)
{
    if (!handshake->carrier)
        return;
    weir_timer_stop(handshake->loop, &handshake->timer);
    handshake->carrier->kind->free(handshake->carrier);
    handshake->carrier = NULL;
}

static void fail(weir_handshake *self)
{
    const weir_carrier *carrier = self->carrier;
    weir_error *error = carrier->end
                            ? weir_error_ref(carrier->end)
                            : weir_error_new(WEIR_UNAVAILABLE, "no handshake within 5 seconds");

    if (self->layering->serving)
        error = weir_error_wrap(error, "%s", carrier->socket->peer.address);
    weir_handshake_cancel(self);
    self->done(self->context, NULL, error);
}

static void on_timeout(weir_timer *timer)
{
    fail(WEIR_CONTAINER(timer, weir_handshake, timer));
}

static void advance(void *context)
{
    weir_handshake *self = context;
    weir_carrier *carrier = self->carrier;

    if (!carrier->end && carrier->kind->shake_hands && !carrier->kind->shake_hands(carrier))
        return;
    if (!carrier->end) {
        weir_timer_stop(self->loop, &self->timer);
        self->carrier = NULL;
        self->done(self->context, weir_link_new(carrier), NULL);
        return;
    }
    /* A server lets a client whose certificate it refused close first, or the reason could be lost.
     */
    bool lingers = self->layering->serving && carrier->end->code == WEIR_UNAUTHENTICATED;
    if (!lingers || !weir_socket_skip_input(carrier->socket))
        fail(self);
}

void weir_handshake_start(weir_handshake *handshake, weir_loop *loop, nng_stream *stream,
                          const weir_layering *layering, weir_dialed_fn *done, void *context)
{
    weir_socket *socket = weir_socket_new(stream);

    *handshake = (weir_handshake){
        .loop = loop,
        .carrier = layer(socket, layering),
        .layering = layering,
        .done = done,
        .context = context,
    };
    weir_socket_watch(socket, loop, advance, handshake);
    weir_timer_start(loop, &handshake->timer, WEIR_HANDSHAKE_LIMIT, on_timeout);
    advance(handshake);
}

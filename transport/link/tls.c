/* OpenSSL reads straight from the socket, and writes records into a buffer, so that many go out in
 * one system call. Neither can block it: a write always succeeds, and a read says "try again". */
#include "link/tls.h"

#include "link/socket.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <pthread.h>
#include <stdlib.h>

enum {
    READ_BUFFER = 64 * 1024,
    BYTES_PER_WRITE = 128 * 1024,
};

struct tls {
    weir_carrier carrier;
    weir_carrier *below;
    SSL *session;
    char *identity;
    weir_buffer records;
    size_t written; /* of `records` */
    bool dry;       /* the socket has had a short read, so another now would find nothing */
    bool accepted;  /* the peer has sent data, so it has accepted our certificate */
};

/* ---- OpenSSL's view of the socket ---- */

static int give_bytes(BIO *bio, char *bytes, size_t room, size_t *count)
{
    struct tls *self = BIO_get_data(bio);

    *count = self->dry ? 0 : weir_socket_read(self->below, (uint8_t *)bytes, room);
    self->dry = *count < room;
    BIO_clear_retry_flags(bio);
    if (*count == 0)
        BIO_set_retry_read(bio);
    return *count > 0;
}

static int take_bytes(BIO *bio, const char *bytes, size_t size, size_t *count)
{
    struct tls *self = BIO_get_data(bio);

    weir_buffer_append(&self->records, bytes, size);
    *count = size;
    return 1;
}

static long control(BIO *bio, int command, long number, void *pointer)
{
    return command == BIO_CTRL_FLUSH;
}

static BIO_METHOD *socket_method;

static void make_socket_method(void)
{
    socket_method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "weir socket");
    if (!socket_method)
        abort();
    BIO_meth_set_read_ex(socket_method, give_bytes);
    BIO_meth_set_write_ex(socket_method, take_bytes);
    BIO_meth_set_ctrl(socket_method, control);
}

/* ---- The carrier ---- */

static size_t tls_held(const weir_carrier *carrier)
{
    const struct tls *self = (const struct tls *)carrier;

    return self->records.size - self->written + weir_socket_held(self->below);
}

/* Returns true if no record is left here. */
static bool flush(struct tls *self, bool wait)
{
    weir_buffer *records = &self->records;

    if (self->written < records->size)
        self->written += weir_socket_write(self->below, records->data + self->written,
                                           records->size - self->written, false);
    if (self->written < records->size && wait)
        self->written += weir_socket_write(self->below, records->data + self->written,
                                           records->size - self->written, true);
    if (self->written < records->size)
        return false;
    records->size = self->written = 0;
    return true;
}

static weir_error *describe_failure(const struct tls *self)
{
    weir_code code = self->accepted ? WEIR_UNAVAILABLE : WEIR_UNAUTHENTICATED;
    long verdict = SSL_get_verify_result(self->session);
    int cause = ERR_GET_REASON(ERR_peek_error());
    const char *reason = weir_tls_reason();

    if (verdict != X509_V_OK)
        return weir_error_new(code, "its certificate is refused: %s",
                              X509_verify_cert_error_string(verdict));
    if (cause >= SSL_AD_REASON_OFFSET)
        return weir_error_new(code, "the peer refused us: %s", reason);
    if (cause == SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE)
        return weir_error_new(code, "it showed no certificate");
    if (!self->accepted)
        return weir_error_new(WEIR_FAILED_PRECONDITION, "the peer does not speak TLS 1.3 (%s)",
                              reason);
    return weir_error_new(WEIR_UNAVAILABLE, "TLS failed: %s", reason);
}

/* Follows a call that did not succeed, and sets `end` unless it only needs more input. */
static void examine(struct tls *self, int result)
{
    weir_error **end = &self->carrier.end;

    switch (SSL_get_error(self->session, result)) {
    case SSL_ERROR_WANT_READ:
        *end = self->below->end ? weir_error_ref(self->below->end) : NULL;
        break;
    case SSL_ERROR_ZERO_RETURN:
        *end = weir_error_new(WEIR_UNAVAILABLE, "the peer closed the connection");
        break;
    default:
        *end = describe_failure(self);
        flush(self, false); /* the alert that tells the peer why */
    }
}

static bool tls_shake_hands(weir_carrier *carrier)
{
    struct tls *self = (struct tls *)carrier;
    int result;

    do {
        ERR_clear_error();
        self->dry = false;
        result = SSL_do_handshake(self->session);
        if (result != 1)
            examine(self, result);
        if (carrier->end)
            return true;
        flush(self, true);
        if (tls_held(carrier) > 0) /* waiting for one thing at a time leaves nothing pending */
            return false;
    } while (result != 1 && !weir_socket_await_input(self->below));

    if (result == 1)
        carrier->socket->peer.identity = self->identity = weir_tls_peer_identity(self->session);
    return result == 1;
}

static size_t tls_read(weir_carrier *carrier, uint8_t *bytes, size_t room)
{
    struct tls *self = (struct tls *)carrier;
    size_t total = 0;

    ERR_clear_error();
    self->dry = false;
    for (size_t count; total < room; total += count) {
        if (!SSL_read_ex(self->session, bytes + total, room - total, &count)) {
            examine(self, 0);
            break;
        }
        self->accepted = true;
        if (self->dry && !SSL_has_pending(self->session))
            return total + count;
    }
    return total;
}

static bool tls_await_input(weir_carrier *carrier)
{
    struct tls *self = (struct tls *)carrier;

    if (self->records.size == 0)
        weir_buffer_free(&self->records);
    return weir_socket_await_input(self->below);
}

static size_t tls_write(weir_carrier *carrier, const uint8_t *bytes, size_t size, bool wait)
{
    struct tls *self = (struct tls *)carrier;
    size_t taken = 0;

    for (size_t count; flush(self, wait) && taken < size; taken += count) {
        if (carrier->end || !SSL_write_ex(self->session, bytes + taken,
                                          weir_least(size - taken, BYTES_PER_WRITE), &count)) {
            if (!carrier->end)
                carrier->end = describe_failure(self);
            carrier->socket->dropped_output = true;
            return size;
        }
    }
    return taken;
}

static void tls_free(weir_carrier *carrier)
{
    struct tls *self = (struct tls *)carrier;

    if (!carrier->end && SSL_is_init_finished(self->session) && tls_held(carrier) == 0) {
        SSL_shutdown(self->session);
        flush(self, false);
    }
    SSL_free(self->session);
    weir_socket_free(self->below);
    weir_buffer_free(&self->records);
    weir_free(self->identity);
    weir_error_unref(carrier->end);
    weir_free(self);
}

static const weir_carrier_kind tls_kind = {
    .shake_hands = tls_shake_hands,
    .read = tls_read,
    .await_input = tls_await_input,
    .write = tls_write,
    .held = tls_held,
    .free = tls_free,
};

weir_carrier *weir_tls_carrier_new(weir_socket *socket, weir_tls *tls)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct tls *self = weir_alloc(sizeof *self);

    pthread_once(&once, make_socket_method);
    BIO *bio = BIO_new(socket_method);
    if (!bio)
        abort();
    BIO_set_data(bio, self);
    BIO_set_init(bio, 1);

    self->carrier = (weir_carrier){.kind = &tls_kind, .socket = socket};
    self->below = &socket->carrier;
    self->session = weir_tls_session_new(tls);
    SSL_set_bio(self->session, bio, bio);
    SSL_set_mode(self->session, SSL_MODE_RELEASE_BUFFERS);
    SSL_set_read_ahead(self->session, 1);
    SSL_set_default_read_buffer_len(self->session, READ_BUFFER);
    return &self->carrier;
}

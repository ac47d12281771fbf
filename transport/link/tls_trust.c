/* Who we are, whom we trust, and who the peer turned out to be. */
#include "link/address.h"
#include "link/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* OpenSSL's three, with the fastest first. */
#define CIPHER_SUITES "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256"

struct weir_tls {
    SSL_CTX *context;
    char *server_name; /* what a client asks for, unless it dials by number */
};

const char *weir_tls_reason(void)
{
    unsigned long code = ERR_get_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);

    ERR_clear_error();
    return reason ? reason : "unknown error";
}

static weir_error *unusable(const char *what, const char *path)
{
    return weir_error_new(WEIR_INVALID_ARGUMENT, "cannot use %s as %s, in PEM: %s", path, what,
                          weir_tls_reason());
}

static int refuse_passphrase(char *buffer, int size, int writing, void *context)
{
    return -1; /* OpenSSL would otherwise ask at the terminal */
}

static weir_error *load_identity(SSL_CTX *context, const weir_url *url, bool serving)
{
    const char *key = url->key ? url->key : url->certificate;

    if (!url->certificate)
        return serving ? weir_error_new(WEIR_INVALID_ARGUMENT,
                                        "it needs a certificate: add ?cert=FILE&key=FILE")
                       : NULL;
    SSL_CTX_set_default_passwd_cb(context, refuse_passphrase);
    if (!SSL_CTX_use_certificate_chain_file(context, url->certificate))
        return unusable("a certificate", url->certificate);
    if (!SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) ||
        !SSL_CTX_check_private_key(context))
        return unusable("the certificate's unencrypted key", key);
    return NULL;
}

static X509_STORE *system_roots;

static void load_system_roots(void)
{
    system_roots = X509_STORE_new();
    if (!system_roots)
        abort();
    X509_STORE_set_default_paths(system_roots);
}

static weir_error *load_trust(SSL_CTX *context, const weir_url *url, bool serving)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT; /* as reading the roots takes tens of ms */

    if (serving && !url->authority)
        return NULL;
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    if (url->authority)
        return SSL_CTX_load_verify_file(context, url->authority)
                   ? NULL
                   : unusable("the certificates to trust", url->authority);
    pthread_once(&once, load_system_roots);
    SSL_CTX_set1_cert_store(context, system_roots);
    return NULL;
}

static weir_error *expect_name(SSL_CTX *context, const char *name)
{
    X509_VERIFY_PARAM *checks = SSL_CTX_get0_param(context);

    X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (weir_host_is_numeric(name) ? X509_VERIFY_PARAM_set1_ip_asc(checks, name)
                                   : X509_VERIFY_PARAM_set1_host(checks, name, 0))
        return NULL;
    return weir_error_new(WEIR_INVALID_ARGUMENT, "no certificate can bear the name \"%s\"", name);
}

weir_error *weir_tls_new(const weir_url *url, bool serving, weir_tls **tls)
{
    ERR_clear_error();
    SSL_CTX *context = SSL_CTX_new(serving ? TLS_server_method() : TLS_client_method());
    if (!context)
        return weir_error_new(WEIR_INTERNAL, "cannot start OpenSSL: %s", weir_tls_reason());

    SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
    SSL_CTX_set_ciphersuites(context, CIPHER_SUITES);
    SSL_CTX_set_num_tickets(context, 0); /* connections last, so none is resumed */

    const char *name = url->name ? url->name : url->host;
    weir_error *error = load_identity(context, url, serving);
    if (!error && !serving)
        error = expect_name(context, name);
    if (!error)
        error = load_trust(context, url, serving);
    if (error) {
        SSL_CTX_free(context);
        return error;
    }
    *tls = weir_alloc(sizeof **tls);
    (*tls)->context = context;
    (*tls)->server_name = serving || weir_host_is_numeric(name) ? NULL : weir_strdup(name);
    return NULL;
}

void weir_tls_free(weir_tls *tls)
{
    if (!tls)
        return;
    SSL_CTX_free(tls->context);
    weir_free(tls->server_name);
    weir_free(tls);
}

SSL *weir_tls_session_new(weir_tls *tls)
{
    SSL *session = SSL_new(tls->context);

    if (!session)
        abort();
    if (tls->server_name)
        SSL_set_tlsext_host_name(session, tls->server_name);
    (SSL_is_server(session) ? SSL_set_accept_state : SSL_set_connect_state)(session);
    return session;
}

/* NULL for a name with a NUL in it, which could pass for a shorter one. */
static char *text_of(const ASN1_STRING *name)
{
    unsigned char *utf8 = NULL;
    int size = ASN1_STRING_to_UTF8(&utf8, name);
    char *text = size > 0 && !memchr(utf8, '\0', (size_t)size)
                     ? weir_format("%.*s", size, (const char *)utf8)
                     : NULL;

    OPENSSL_free(utf8);
    return text;
}

static char *alternative_name(const X509 *certificate)
{
    GENERAL_NAMES *names = X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
    char *text = NULL;

    for (int i = 0; i < sk_GENERAL_NAME_num(names) && !text; i++) {
        const GENERAL_NAME *name = sk_GENERAL_NAME_value(names, i);
        if (name->type == GEN_URI || name->type == GEN_DNS)
            text = text_of(name->d.ia5);
    }
    GENERAL_NAMES_free(names);
    return text;
}

static char *common_name(const X509 *certificate)
{
    const X509_NAME *subject = X509_get_subject_name(certificate);
    int index = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);

    return index < 0 ? NULL
                     : text_of(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, index)));
}

char *weir_tls_peer_identity(const SSL *session)
{
    const X509 *certificate = SSL_get0_peer_certificate(session);

    if (!certificate)
        return NULL;
    char *name = alternative_name(certificate);
    return name ? name : common_name(certificate);
}

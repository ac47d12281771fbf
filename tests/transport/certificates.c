#include "certificates.h"

#include "support/test.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <stdio.h>

enum {
    DAY = 24 * 60 * 60
};

static FILE *open_file(const char *name, const char *suffix, const char *mode)
{
    char path[256];

    snprintf(path, sizeof path, "%s.%s", name, suffix);
    FILE *file = fopen(path, mode);
    ck_assert_ptr_nonnull(file);
    return file;
}

static void extend(X509 *certificate, int kind, const char *value)
{
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, NULL, kind, value);

    ck_assert(extension && X509_add_ext(certificate, extension, -1));
    X509_EXTENSION_free(extension);
}

static void sign_as(X509 *certificate, const char *issuer)
{
    FILE *certificate_file = open_file(issuer, "pem", "r");
    FILE *key_file = open_file(issuer, "key", "r");
    X509 *authority = PEM_read_X509(certificate_file, NULL, NULL, NULL);
    EVP_PKEY *key = PEM_read_PrivateKey(key_file, NULL, NULL, NULL);

    X509_set_issuer_name(certificate, X509_get_subject_name(authority));
    ck_assert(X509_sign(certificate, key, EVP_sha256()));
    X509_free(authority);
    EVP_PKEY_free(key);
    fclose(certificate_file);
    fclose(key_file);
}

static void save(const char *name, X509 *certificate, EVP_PKEY *key)
{
    FILE *certificate_file = open_file(name, "pem", "w");
    FILE *key_file = open_file(name, "key", "w");

    ck_assert(PEM_write_X509(certificate_file, certificate));
    ck_assert(PEM_write_PrivateKey(key_file, key, NULL, NULL, 0, NULL, NULL));
    fclose(certificate_file);
    fclose(key_file);
}

void make_certificate(struct certificate wanted)
{
    static long serial;
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    X509 *certificate = X509_new();
    X509_NAME *subject = X509_NAME_new();

    X509_set_version(certificate, X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(certificate), ++serial);
    X509_gmtime_adj(X509_getm_notBefore(certificate), (wanted.shift_days - 1) * DAY);
    X509_gmtime_adj(X509_getm_notAfter(certificate), (wanted.shift_days + 1) * DAY);
    X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_UTF8, (const unsigned char *)wanted.file, -1,
                               -1, 0);
    X509_set_subject_name(certificate, subject);
    X509_set_pubkey(certificate, key);
    if (wanted.names)
        extend(certificate, NID_subject_alt_name, wanted.names);

    if (wanted.issuer) {
        sign_as(certificate, wanted.issuer);
    } else {
        extend(certificate, NID_basic_constraints, "critical,CA:TRUE");
        X509_set_issuer_name(certificate, subject);
        ck_assert(X509_sign(certificate, key, EVP_sha256()));
    }
    save(wanted.file, certificate, key);
    X509_NAME_free(subject);
    X509_free(certificate);
    EVP_PKEY_free(key);
}

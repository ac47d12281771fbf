/* Certificates made at test time, as PEM files in the current directory. */
#pragma once

struct certificate {
    const char *file;   /* writes FILE.pem and FILE.key, and is the common name */
    const char *issuer; /* another's `file`; NULL makes a self-signed authority */
    const char *names;  /* such as "DNS:localhost,IP:127.0.0.1", or NULL */
    long shift_days;    /* moves the two days around now for which it is valid */
};

void make_certificate(struct certificate wanted);

/* As much of memcached's binary protocol as get and set need. Numbers are big-endian. */
#pragma once

#include <stdint.h>

enum {
    MEMCACHED_REQUEST = 0x80,
    MEMCACHED_REPLY = 0x81,

    MEMCACHED_GET = 0,
    MEMCACHED_SET = 1,

    MEMCACHED_OK = 0,
    MEMCACHED_NO_SUCH_KEY = 1,
    MEMCACHED_TOO_LARGE = 3,

    MEMCACHED_SET_EXTRAS = 8, /* flags and expiry */
    MEMCACHED_LONGEST_KEY = 250,
};

/* The body follows: extras, key, value. */
struct memcached_header {
    uint8_t magic;
    uint8_t opcode;
    uint16_t key_size;
    uint8_t extras_size;
    uint8_t data_type;
    uint16_t status;
    uint32_t body_size;
    uint32_t id; /* the reply repeats it */
    uint64_t version;
};

#include "core/trace.h"

#include "core/random.h"

#include <string.h>

static bool is_zero(const uint8_t *bytes, size_t size)
{
    static const weir_trace absent;
    return memcmp(bytes, absent.id, size) == 0;
}

/* A table, as the digits of an id are random, and so would be the branches. 0 means no digit. */
static const uint8_t digit_values[256] = {
    ['0'] = 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, ['a'] = 26, 27, 28, 29, 30, 31,
};

static bool read_hex(const char *text, uint8_t *bytes, size_t count)
{
    unsigned valid = 16;

    for (size_t i = 0; i < count; i++) {
        unsigned high = digit_values[(uint8_t)text[2 * i]];
        unsigned low = digit_values[(uint8_t)text[2 * i + 1]];

        valid &= high & low;
        bytes[i] = (uint8_t)(high << 4 | (low & 15));
    }
    return valid;
}

bool weir_traceparent_read(const char *text, size_t size, weir_trace *trace)
{
    uint8_t version;

    if (size < WEIR_TRACEPARENT_SIZE || !read_hex(text, &version, 1) || version == 0xff)
        return false;
    if (size > WEIR_TRACEPARENT_SIZE && (version == 0 || text[WEIR_TRACEPARENT_SIZE] != '-'))
        return false; /* only a later version may add fields */
    return text[2] == '-' && text[35] == '-' && text[52] == '-' &&
           read_hex(text + 3, trace->id, sizeof trace->id) &&
           read_hex(text + 36, trace->parent, sizeof trace->parent) &&
           read_hex(text + 53, &trace->flags, 1) && !is_zero(trace->id, sizeof trace->id) &&
           !is_zero(trace->parent, sizeof trace->parent);
}

static char *write_field(char *to, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";

    *to++ = '-';
    for (size_t i = 0; i < size; i++) {
        *to++ = digits[bytes[i] >> 4];
        *to++ = digits[bytes[i] & 15];
    }
    return to;
}

size_t weir_traceparent_write(const weir_trace *trace, char text[WEIR_TRACEPARENT_SIZE])
{
    static const uint8_t first[sizeof trace->parent] = {[sizeof trace->parent - 1] = 1};

    if (is_zero(trace->id, sizeof trace->id))
        return 0;

    /* A trace that a user began may have no parent, and one of zeros is not allowed. */
    bool has_parent = !is_zero(trace->parent, sizeof trace->parent);
    text[0] = text[1] = '0';
    char *to = write_field(text + 2, trace->id, sizeof trace->id);
    to = write_field(to, has_parent ? trace->parent : first, sizeof trace->parent);
    write_field(to, &trace->flags, 1);
    return WEIR_TRACEPARENT_SIZE;
}

void weir_trace_begin(weir_trace *trace)
{
    uint64_t bits[] = {weir_random(), weir_random(), weir_random()};

    memcpy(trace->id, bits, sizeof trace->id);
    memcpy(trace->parent, &bits[2], sizeof trace->parent);
    trace->flags = 0;
}

/* What a JSON string cannot hold as it is: a quote, a backslash or a control character. */
#pragma once

#include <stdint.h>
#include <string.h>

/* The characters that have a short escape, and the letter of each. */
#define WEIR_JSON_ESCAPED "\"\\/\b\f\n\r\t"
#define WEIR_JSON_LETTERS "\"\\/bfnrt"

/* The first such character, or `end`. */
static inline const char *weir_json_find_special(const char *at, const char *end)
{
    const uint64_t ones = 0x0101010101010101;
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, sizeof word);
        uint64_t borrows =
            (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
        uint64_t found = borrows & ~word & ones * 0x80;
        if (found)
            return at + __builtin_ctzll(found) / 8;
    }
    while (at < end && (uint8_t)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    return at;
}

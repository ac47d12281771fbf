/* What a string field may hold: UTF-8, with no NUL, since a NUL would cut the C string short. */
#pragma once

#include "core/utf8.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Not zero if any of eight bytes lies outside 1 to 127. */
static inline uint64_t weir_text_odd_bytes(const char *at)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word;

    memcpy(&word, at, sizeof word);
    return (word | (word - ones)) & ones << 7;
}

/* A quick check that most text passes: it is all ASCII, without a NUL. */
static inline bool weir_text_is_ascii(const char *text, size_t size)
{
    uint64_t odd = 0;

    if (size < 8) {
        for (size_t i = 0; i < size; i++)
            odd |= (signed char)text[i] <= 0;
        return !odd;
    }
    for (size_t i = 0; i + 8 < size && !odd; i += 8)
        odd = weir_text_odd_bytes(text + i);
    return !odd && !weir_text_odd_bytes(text + size - 8);
}

/* NULL for text that a string field can hold, or else the reason. */
const char *weir_text_fault(const char *text, size_t size);

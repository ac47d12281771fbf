#include "json/base64.h"

#include <string.h>

static void encode_group(uint8_t *out, const uint8_t *data)
{
    static const uint8_t alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t group = (uint32_t)data[0] << 16 | (uint32_t)data[1] << 8 | data[2];
    out[0] = alphabet[group >> 18];
    out[1] = alphabet[group >> 12 & 63];
    out[2] = alphabet[group >> 6 & 63];
    out[3] = alphabet[group & 63];
}

void weir_base64_encode(weir_buffer *out, const uint8_t *data, size_t size)
{
    size_t length = (size + 2) / 3 * 4;
    uint8_t *at = weir_buffer_reserve(out, length);
    out->size += length;
    for (; size >= 3; size -= 3, data += 3, at += 4)
        encode_group(at, data);
    if (size > 0) {
        uint8_t last[3] = {0};
        encode_group(at, memcpy(last, data, size));
        memset(at + size + 1, '=', 3 - size);
    }
}

/* Every bit is set for a character that is not a digit. */
static uint32_t digit(char character)
{
    /* clang-format off */
    static const uint8_t plus_one[256] = {
        ['A'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13,
        14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
        ['a'] = 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39,
        40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52,
        ['0'] = 53, 54, 55, 56, 57, 58, 59, 60, 61, 62,
        ['+'] = 63, ['-'] = 63, ['/'] = 64, ['_'] = 64,
    };
    /* clang-format on */
    return plus_one[(uint8_t)character] - 1U;
}

static bool decode_group(uint8_t *out, const char *text)
{
    uint32_t group =
        digit(text[0]) << 18 | digit(text[1]) << 12 | digit(text[2]) << 6 | digit(text[3]);
    out[0] = (uint8_t)(group >> 16);
    out[1] = (uint8_t)(group >> 8);
    out[2] = (uint8_t)group;
    return group >> 24 == 0;
}

bool weir_base64_decode(const char *text, size_t length, uint8_t *out, size_t *size)
{
    for (int padding = 0; padding < 2 && length > 0 && text[length - 1] == '='; padding++)
        length--;
    *size = length * 3 / 4;
    for (; length >= 4; length -= 4, text += 4, out += 3) {
        if (!decode_group(out, text))
            return false;
    }
    if (length == 0)
        return true;
    char last[] = "AAAA";
    uint8_t bytes[3];
    bool valid = decode_group(bytes, memcpy(last, text, length)) && length > 1;
    memcpy(out, bytes, length - 1);
    return valid;
}

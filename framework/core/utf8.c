#include "core/utf8.h"

#include <stdbool.h>
#include <stdint.h>

size_t weir_utf8_length(const char *at, const char *end)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint8_t lead = (uint8_t)*at;
    if (lead < 0x80)
        return 1;
    size_t length = 2 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);
    if (lead < 0xc0 || lead > 0xf4 || length > (size_t)(end - at))
        return 0;

    uint32_t point = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (((uint8_t)at[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | ((uint8_t)at[i] & 0x3f);
    }
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point < least[length] || point > 0x10ffff || surrogate ? 0 : length;
}

size_t weir_utf8_prefix(const char *text, size_t size)
{
    size_t valid = 0;

    for (size_t length = 1; valid < size && length > 0; valid += length)
        length =
            (unsigned char)text[valid] < 0x80 ? 1 : weir_utf8_length(text + valid, text + size);
    return valid;
}

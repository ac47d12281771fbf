#include "message/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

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

/* Whether eight bytes all lie between 1 and 127. */
static bool is_plain_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return ((word | (word - 0x0101010101010101)) & 0x8080808080808080) == 0;
}

const char *weir_text_fault(const char *text, size_t size)
{
    const char *end = text + size;
    while (text < end) {
        if (end - text >= 8 && is_plain_word(text)) {
            text += 8;
        } else if ((signed char)*text > 0) {
            text++;
        } else if (*text == '\0') {
            return "the text holds a NUL, which only a bytes field can carry";
        } else {
            size_t length = weir_utf8_length(text, end);
            if (length == 0)
                return "the text is not UTF-8";
            text += length;
        }
    }
    return NULL;
}

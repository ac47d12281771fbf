#include "message/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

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

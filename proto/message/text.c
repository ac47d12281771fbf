#include "message/text.h"

const char *weir_text_fault(const char *text, size_t size)
{
    const char *end = text + size;
    while (text < end) {
        if (end - text >= 8 && !weir_text_odd_bytes(text)) {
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

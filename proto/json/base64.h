#pragma once

#include <weir/memory.h>

/* Appends the standard alphabet, with padding. */
void weir_base64_encode(weir_buffer *out, const uint8_t *data, size_t size);

/* Reads the standard or the URL-safe alphabet, padded or not. `out` has room for `length` * 3 / 4
 * bytes. Returns false if the text is not base64. */
bool weir_base64_decode(const char *text, size_t length, uint8_t *out, size_t *size);

#pragma once

#include <stddef.h>

/* The length of the character at `at`, which is before `end`; 0 if it is not UTF-8. */
size_t weir_utf8_length(const char *at, const char *end);

/* How many of the first `size` bytes of `text` are whole characters of UTF-8. */
size_t weir_utf8_prefix(const char *text, size_t size);

/* What a string field may hold: UTF-8, with no NUL, since a NUL would cut the C string short. */
#pragma once

#include <stddef.h>

/* The length of the character at `at`, which is before `end`; 0 if it is not UTF-8. */
size_t weir_utf8_length(const char *at, const char *end);

/* NULL for text that a string field can hold, or else the reason. */
const char *weir_text_fault(const char *text, size_t size);

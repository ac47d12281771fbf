/* What a string field may hold: UTF-8, with no NUL, since a NUL would cut the C string short. */
#pragma once

#include "core/utf8.h"

/* NULL for text that a string field can hold, or else the reason. */
const char *weir_text_fault(const char *text, size_t size);

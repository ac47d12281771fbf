/* The framework's side of values. */
#pragma once

#include <weir/value.h>

/* A kept value whose object is `size` uninitialised bytes, at `*object`, for the caller to fill
 * before sharing it. This builds in place what weir_keep() would copy. */
weir_value weir_value_create(const weir_type *type, size_t size, void **object);

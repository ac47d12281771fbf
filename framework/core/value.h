/* The framework's side of values. */
#pragma once

#include <weir/value.h>

/* A kept value whose object is `size` uninitialised bytes, at `*object`, for the caller to fill
 * before sharing it. This builds in place what weir_keep() would copy. */
weir_value weir_value_create(const weir_type *type, size_t size, void **object);

/* A list of further blocks, from weir_spare_take(), that an object points into. */
typedef struct weir_annex {
    struct weir_annex *older;
    size_t size;
    char bytes[];
} weir_annex;

void weir_annex_free(weir_annex *annex);

/* Hands an annex to a value that was just created, which frees it with itself. */
void weir_value_set_annex(weir_value value, weir_annex *annex);

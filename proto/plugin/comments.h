/* The comments of a .proto file, by the path of the declaration that they belong to. */
#pragma once

#include "schema/descriptor.pb-c.h"

#include <weir/message.h>

/* Pairs of a field number in descriptor.proto and an index. */
typedef struct weir_source_path {
    int32_t steps[2 * (WEIR_MAX_NESTING + 2)];
    size_t length;
} weir_source_path;

typedef struct weir_comments {
    struct weir_comment *by_path;
} weir_comments;

weir_source_path weir_source_path_to(const weir_source_path *parent, int32_t list, size_t index);

/* `source` may be NULL. */
weir_comments weir_comments_index(const Weir__Descriptor__Source *source);
void weir_comments_clear(weir_comments *comments);

/* Lines that are safe inside a C comment, or "". */
const char *weir_comments_find(const weir_comments *comments, const weir_source_path *path);

/* The same, for any text. */
const char *weir_comment_safe(const char *text, size_t size);

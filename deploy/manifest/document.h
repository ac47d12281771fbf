/* Typed reads from a YAML file. The first mistake is kept, with its line, and
 * later reads go on harmlessly, so that a caller checks once at the end. */
#pragma once

#include "manifest/words.h"

#include <weir/error.h>

#include <yaml.h>

typedef struct weir_document {
    const char *path;
    yaml_document_t yaml;
    size_t visits; /* bounds the work that aliases can multiply */
    weir_error *error;
} weir_document;

/* A value, and the key that it stands under. */
typedef struct weir_field {
    weir_document *document;
    const char *key;
    yaml_node_t *node;
    int line;
} weir_field;

/* Gives the root, or false with `error` set. Close the document either way; that
 * hands its error, if any, to the caller. */
bool weir_document_open(weir_document *document, const char *path, weir_field *root);
weir_error *weir_document_close(weir_document *document);

void weir_document_fail(weir_document *document, int line, const char *format, ...)
    WEIR_PRINTF(3, 4);

/* Fails with `"KEY" must be EXPECTED, not WHAT IT IS`. */
void weir_field_expect(const weir_field *field, const char *expected);

/* Whether the value is left out, `~` or `null`. */
bool weir_field_is_null(const weir_field *field);

typedef void weir_field_fn(void *context, const weir_field *field);

/* Visits a mapping's entries, with those of a `<<` merge. A repeated key is a mistake. */
void weir_field_each_entry(const weir_field *field, weir_field_fn *visit, void *context);

/* Visits a list's items, or the value itself if it is not a list. */
void weir_field_each_item(const weir_field *field, weir_field_fn *visit, void *context);

/* Quoting never changes what these read. The text is borrowed from the document. */
const char *weir_field_text(const weir_field *field);
bool weir_field_boolean(const weir_field *field);
unsigned weir_field_count(const weir_field *field, unsigned least, unsigned most);
weir_time weir_field_duration(const weir_field *field);

/* Gives the value's index in `names`, which ends with NULL. `-` may stand for `_`. */
int weir_field_choice(const weir_field *field, const char *const *names);

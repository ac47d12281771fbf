/* The pieces of HTTP's text. Nothing here does I/O. */
#pragma once

#include <weir/scope.h>

enum {
    WEIR_HTTP_FIELDS_MAX = 128
};

/* A header. */
typedef struct weir_http_field {
    const char *name;
    const char *value;
} weir_http_field;

typedef struct weir_http_fields {
    weir_http_field *each;
    size_t count;
} weir_http_fields;

/* The first value of that name, in any case, or NULL; and how many there are. */
const char *weir_http_fields_find(weir_http_fields fields, const char *name);
size_t weir_http_fields_count(weir_http_fields fields, const char *name);

bool weir_http_is_token(const char *text); /* as a method or a header's name must be */
bool weir_http_is_value(const char *text); /* it has no control character but tabs */

/* Whether a list with commas has `token`, in any case and with any ";parameters". NULL has none. */
bool weir_http_list_has(const char *list, const char *token);

/* A number of up to 18 digits, or -1. */
int64_t weir_http_read_number(const char *text);

/* What is wrong with a request's path and query, or NULL. */
const char *weir_http_check_target(const char *target);

/* Percent-decodes `size` bytes into the scope. A "%" that begins no escape stands for itself. */
char *weir_http_decode(weir_scope *scope, const char *text, size_t size, bool plus_is_space);

/* The decoded value of `name` in a query, which may be NULL; or NULL. */
const char *weir_http_query_find(weir_scope *scope, const char *query, const char *name);

/* Whether `size` bytes of `text` decode to the `plain_size` bytes of `plain`. */
bool weir_http_decodes_to(const char *text, size_t size, const char *plain, size_t plain_size);

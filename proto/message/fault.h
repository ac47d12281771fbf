/* What went wrong in a walk over a message, and where. The walk records the reason at the bottom,
 * and each level adds its step to the path on the way out, so a walk that succeeds pays nothing.
 * The functions return false, for `return weir_fault_...(...)`. */
#pragma once

#include "message/field.h"

/* Needs no initialising. */
typedef struct weir_fault {
    weir_code code;
    size_t path_start; /* the path grows towards the front, and keeps its innermost steps */
    char path[200];
    char reason[200];
} weir_fault;

bool weir_fault_set(weir_fault *fault, weir_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

bool weir_fault_too_deep(weir_fault *fault, weir_code code) __attribute__((cold));

/* A length or count whose pointer is NULL. */
bool weir_fault_no_data(weir_fault *fault) __attribute__((cold));

bool weir_fault_step(weir_fault *fault, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* Adds `.name`, or `.name[index]` for a repeated field. */
bool weir_fault_in_field(weir_fault *fault, const weir_field *field, size_t index)
    __attribute__((cold));

/* A new error such as "cannot decode shop.Cart: items[2].name: the text is not UTF-8". */
weir_error *weir_fault_error(weir_fault *fault, const char *verb,
                             const ProtobufCMessageDescriptor *type);

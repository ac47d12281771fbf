/* Most fields are *plain*: a single proto3 number, string or bytes, with no presence of its own.
 *
 * Code that reads a descriptor spends its time finding that out again. So the codec's inner loops
 * branch on the type once, and run their ordinary code on a copy of the descriptor in which the
 * type and the label are constants. The compiler folds the rest away.
 */
#pragma once

#include "message/field.h"

#define WEIR_PLAIN_CASE(TYPE, field, plain, statement)                      \
    case PROTOBUF_C_TYPE_##TYPE: {                                          \
        const weir_field plain = {.id = (field)->id,                        \
                                  .label = PROTOBUF_C_LABEL_NONE,           \
                                  .type = PROTOBUF_C_TYPE_##TYPE,           \
                                  .offset = (field)->offset,                \
                                  .default_value = (field)->default_value}; \
        statement;                                                          \
        break;                                                              \
    }

/* Unless `field` is a message, runs `statement` with the variable `plain` as its copy. That says
 * how to read or write one element, but not whether it is present. */
#define WEIR_IF_SCALAR(field, plain, statement)            \
    switch ((field)->type) {                               \
        WEIR_PLAIN_CASE(INT32, field, plain, statement)    \
        WEIR_PLAIN_CASE(SINT32, field, plain, statement)   \
        WEIR_PLAIN_CASE(SFIXED32, field, plain, statement) \
        WEIR_PLAIN_CASE(INT64, field, plain, statement)    \
        WEIR_PLAIN_CASE(SINT64, field, plain, statement)   \
        WEIR_PLAIN_CASE(SFIXED64, field, plain, statement) \
        WEIR_PLAIN_CASE(UINT32, field, plain, statement)   \
        WEIR_PLAIN_CASE(UINT64, field, plain, statement)   \
        WEIR_PLAIN_CASE(FIXED32, field, plain, statement)  \
        WEIR_PLAIN_CASE(FIXED64, field, plain, statement)  \
        WEIR_PLAIN_CASE(FLOAT, field, plain, statement)    \
        WEIR_PLAIN_CASE(DOUBLE, field, plain, statement)   \
        WEIR_PLAIN_CASE(BOOL, field, plain, statement)     \
        WEIR_PLAIN_CASE(ENUM, field, plain, statement)     \
        WEIR_PLAIN_CASE(STRING, field, plain, statement)   \
        WEIR_PLAIN_CASE(BYTES, field, plain, statement)    \
    default:                                               \
        break;                                             \
    }

/* The same, only if `field` is plain. */
#define WEIR_IF_PLAIN(field, plain, statement)                                    \
    if ((field)->label == PROTOBUF_C_LABEL_NONE && !(field)->quantifier_offset) { \
        WEIR_IF_SCALAR(field, plain, statement)                                   \
    }

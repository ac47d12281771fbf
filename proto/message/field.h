/* Reads any field of any message through its descriptor. An "element" is the address of one value:
 * a singular field's member, or an entry of a repeated field's array. */
#pragma once

#include <stdint.h>
#include <string.h>

#include <weir/descriptor.h>

typedef ProtobufCFieldDescriptor weir_field;

/* For a function that shrinks to little when the field's type is a constant: see plain.h. */
#define WEIR_FOLDED static inline __attribute__((always_inline))

/* A type from protobuf-c's own generator has no traits, and gets these. */
extern const weir_message_traits weir_plain_traits;

static inline const weir_message_traits *weir_traits_of(const ProtobufCMessageDescriptor *type)
{
    return type->reserved1 ? type->reserved1 : &weir_plain_traits;
}

/* memcpy(), but without a call for the short pieces that most of a message is made of. */
WEIR_FOLDED void weir_copy_bytes(void *to, const void *from, size_t size)
{
    /* Two moves of a fixed size, which overlap, cover any size up to twice theirs. */
#define WEIR_COPY_ENDS(width) \
    (memcpy(to, from, width), \
     memcpy((char *)to + size - (width), (const char *)from + size - (width), width))
    if (size > 64)
        memcpy(to, from, size);
    else if (size > 32)
        WEIR_COPY_ENDS(32);
    else if (size > 16)
        WEIR_COPY_ENDS(16);
    else if (size >= 8)
        WEIR_COPY_ENDS(8);
    else if (size >= 4)
        WEIR_COPY_ENDS(4);
    else if (size >= 2)
        WEIR_COPY_ENDS(2);
    else if (size == 1)
        memcpy(to, from, 1);
#undef WEIR_COPY_ENDS
}

static inline void weir_message_init(const ProtobufCMessageDescriptor *type, void *message)
{
    const ProtobufCMessage *defaults = weir_traits_of(type)->defaults;
    if (defaults)
        weir_copy_bytes(message, defaults, type->sizeof_message);
    else
        type->message_init(message);
}

static inline const char *weir_field_json_name(const weir_field *field)
{
    return field->reserved2 ? field->reserved2 : field->name;
}

static inline bool weir_field_is(const weir_field *field, enum weir_field_flags flag)
{
    return field->reserved_flags & flag;
}

static inline bool weir_field_is_repeated(const weir_field *field)
{
    return field->label == PROTOBUF_C_LABEL_REPEATED;
}

static inline bool weir_field_is_in_oneof(const weir_field *field)
{
    return field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF;
}

/* Numbers, which include booleans and enums, hold no pointer. */
static inline bool weir_field_is_number(const weir_field *field)
{
    return field->type < PROTOBUF_C_TYPE_STRING;
}

/* Whether the struct has a `has_` member for it. An absent string or message is NULL instead. */
static inline bool weir_field_has_flag(const weir_field *field)
{
    return field->label == PROTOBUF_C_LABEL_OPTIONAL && !weir_field_is_in_oneof(field) &&
           field->type != PROTOBUF_C_TYPE_STRING && field->type != PROTOBUF_C_TYPE_MESSAGE;
}

static inline size_t weir_element_size(const weir_field *field)
{
    static const uint8_t sizes[] = {
        [PROTOBUF_C_TYPE_INT32] = 4,
        [PROTOBUF_C_TYPE_SINT32] = 4,
        [PROTOBUF_C_TYPE_SFIXED32] = 4,
        [PROTOBUF_C_TYPE_INT64] = 8,
        [PROTOBUF_C_TYPE_SINT64] = 8,
        [PROTOBUF_C_TYPE_SFIXED64] = 8,
        [PROTOBUF_C_TYPE_UINT32] = 4,
        [PROTOBUF_C_TYPE_FIXED32] = 4,
        [PROTOBUF_C_TYPE_UINT64] = 8,
        [PROTOBUF_C_TYPE_FIXED64] = 8,
        [PROTOBUF_C_TYPE_FLOAT] = 4,
        [PROTOBUF_C_TYPE_DOUBLE] = 8,
        [PROTOBUF_C_TYPE_BOOL] = 4,
        [PROTOBUF_C_TYPE_ENUM] = 4,
        [PROTOBUF_C_TYPE_STRING] = sizeof(char *),
        [PROTOBUF_C_TYPE_BYTES] = sizeof(ProtobufCBinaryData),
        [PROTOBUF_C_TYPE_MESSAGE] = sizeof(void *),
    };
    return sizes[field->type];
}

static inline void *weir_field_member(const ProtobufCMessage *message, const weir_field *field)
{
    return (char *)message + field->offset;
}

/* The count of a repeated field, the case of a oneof, or the `has_` member. */
static inline void *weir_field_quantifier(const ProtobufCMessage *message, const weir_field *field)
{
    return (char *)message + field->quantifier_offset;
}

static inline void *weir_element_pointer(const void *element)
{
    return *(void *const *)element;
}

/* A number's bits, with no sign extended; a boolean's are 0 or 1. */
WEIR_FOLDED uint64_t weir_element_bits(const weir_field *field, const void *element)
{
    if (weir_element_size(field) == sizeof(uint64_t)) {
        uint64_t wide;
        memcpy(&wide, element, sizeof wide);
        return wide;
    }
    uint32_t narrow;
    memcpy(&narrow, element, sizeof narrow);
    return field->type == PROTOBUF_C_TYPE_BOOL ? narrow != 0 : narrow;
}

static inline bool weir_field_is_signed(const weir_field *field)
{
    return field->type <= PROTOBUF_C_TYPE_SFIXED64 || field->type == PROTOBUF_C_TYPE_ENUM;
}

static inline int64_t weir_element_signed(const weir_field *field, const void *element)
{
    uint64_t bits = weir_element_bits(field, element);
    return weir_element_size(field) == sizeof bits ? (int64_t)bits : (int32_t)bits;
}

WEIR_FOLDED void weir_element_set_bits(const weir_field *field, void *element, uint64_t bits)
{
    uint32_t narrow = (uint32_t)bits;
    if (weir_element_size(field) == sizeof bits)
        memcpy(element, &bits, sizeof bits);
    else
        memcpy(element, &narrow, sizeof narrow);
}

static inline const char *weir_element_string(const weir_field *field, const void *element)
{
    const char *string = weir_element_pointer(element);
    if (string)
        return string;
    return field->default_value ? field->default_value : protobuf_c_empty_string;
}

/* The content of a string or bytes element. */
WEIR_FOLDED ProtobufCBinaryData weir_element_bytes(const weir_field *field, const void *element)
{
    if (field->type == PROTOBUF_C_TYPE_BYTES)
        return *(const ProtobufCBinaryData *)element;
    const char *string = weir_element_string(field, element);
    return (ProtobufCBinaryData){strlen(string), (uint8_t *)string};
}

static inline const ProtobufCMessage *weir_element_message(const weir_field *field,
                                                           const void *element)
{
    const ProtobufCMessage *message = weir_element_pointer(element);
    return message ? message : weir_message_default(field->descriptor);
}

/* Whether a singular field would be written to the wire. */
WEIR_FOLDED bool weir_field_is_set(const ProtobufCMessage *message, const weir_field *field)
{
    const void *element = weir_field_member(message, field);
    if (weir_field_is_in_oneof(field))
        return *(const uint32_t *)weir_field_quantifier(message, field) == field->id;
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return weir_element_pointer(element) || weir_field_is(field, WEIR_FIELD_MAP_VALUE);
    if (field->label == PROTOBUF_C_LABEL_NONE) {
        if (weir_field_is_number(field))
            return weir_element_bits(field, element) != 0;
        if (field->type == PROTOBUF_C_TYPE_BYTES)
            return ((const ProtobufCBinaryData *)element)->len != 0;
        return *weir_element_string(field, element) != '\0';
    }
    if (field->label == PROTOBUF_C_LABEL_REQUIRED)
        return true;
    if (field->type != PROTOBUF_C_TYPE_STRING)
        return *(const protobuf_c_boolean *)weir_field_quantifier(message, field);
    return weir_element_pointer(element) && weir_element_pointer(element) != field->default_value;
}

typedef struct weir_elements {
    const char *first; /* NULL, whatever the count, if the program gave no array */
    size_t count;
} weir_elements;

/* A field's elements; a singular field has one if it is set. */
WEIR_FOLDED weir_elements weir_field_elements(const ProtobufCMessage *message,
                                              const weir_field *field)
{
    const void *member = weir_field_member(message, field);
    if (!weir_field_is_repeated(field))
        return (weir_elements){member, weir_field_is_set(message, field)};
    return (weir_elements){weir_element_pointer(member),
                           *(const size_t *)weir_field_quantifier(message, field)};
}

static inline const void *weir_element_at(const weir_field *field, weir_elements elements,
                                          size_t index)
{
    return elements.first + index * weir_element_size(field);
}

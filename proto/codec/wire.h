/* Protobuf's binary format. */
#pragma once

#include "codec/builder.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "fixed-width numbers are copied as is");

typedef enum weir_wire_type {
    WEIR_WIRE_VARINT = 0,
    WEIR_WIRE_FIXED64 = 1,
    WEIR_WIRE_LENGTH = 2,
    WEIR_WIRE_GROUP = 3,
    WEIR_WIRE_GROUP_END = 4,
    WEIR_WIRE_FIXED32 = 5,
} weir_wire_type;

/* How one element is written, outside a packed run. */
static inline weir_wire_type weir_wire_type_of(const weir_field *field)
{
    static const uint8_t types[] = {
        [PROTOBUF_C_TYPE_SFIXED32] = WEIR_WIRE_FIXED32,
        [PROTOBUF_C_TYPE_FIXED32] = WEIR_WIRE_FIXED32,
        [PROTOBUF_C_TYPE_FLOAT] = WEIR_WIRE_FIXED32,
        [PROTOBUF_C_TYPE_SFIXED64] = WEIR_WIRE_FIXED64,
        [PROTOBUF_C_TYPE_FIXED64] = WEIR_WIRE_FIXED64,
        [PROTOBUF_C_TYPE_DOUBLE] = WEIR_WIRE_FIXED64,
        [PROTOBUF_C_TYPE_STRING] = WEIR_WIRE_LENGTH,
        [PROTOBUF_C_TYPE_BYTES] = WEIR_WIRE_LENGTH,
        [PROTOBUF_C_TYPE_MESSAGE] = WEIR_WIRE_LENGTH,
    };
    return weir_field_is(field, WEIR_FIELD_GROUP) ? WEIR_WIRE_GROUP : types[field->type];
}

static inline uint64_t weir_wire_tag(uint32_t number, weir_wire_type type)
{
    return (uint64_t)number << 3 | type;
}

static inline size_t weir_varint_size(uint64_t value)
{
    return (size_t)(((63 - __builtin_clzll(value | 1)) * 9 + 73) >> 6);
}

/* Writes the varint and returns its size. */
static inline size_t weir_varint_write(uint8_t *out, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        out[size++] = (uint8_t)(value | 0x80);
    out[size] = (uint8_t)value;
    return size + 1;
}

/* Appends the message as protobuf. It fails with INTERNAL, and adds nothing, for a count without an
 * array, and for nesting that is too deep or circular. */
weir_error *weir_wire_append(const ProtobufCMessage *message, weir_buffer *out);

/* Decodes into a message that the builder has just made. Bytes fields point into `data`. */
bool weir_wire_read(weir_builder *builder, ProtobufCMessage *message, const void *data,
                    size_t size);

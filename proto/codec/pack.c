/* Measures a message, and then writes it from its last byte to its first, so that the length of
 * each sub-message is known by the time it is needed. Measuring makes all the checks. */
#include "codec/codec.h"
#include "codec/wire.h"
#include "message/plain.h"

WEIR_FOLDED uint64_t to_varint(const weir_field *field, const void *element)
{
    uint64_t bits = weir_element_bits(field, element);
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_ENUM:
        return (uint64_t)(int64_t)(int32_t)bits;
    case PROTOBUF_C_TYPE_SINT32:
        return (uint32_t)(bits << 1 ^ -(bits >> 31));
    case PROTOBUF_C_TYPE_SINT64:
        return bits << 1 ^ -(bits >> 63);
    default:
        return bits;
    }
}

static inline bool is_packed(const weir_field *field)
{
    return weir_field_is_repeated(field) && (field->flags & PROTOBUF_C_FIELD_FLAG_PACKED);
}

static inline size_t tag_size(uint32_t number)
{
    return weir_varint_size(weir_wire_tag(number, WEIR_WIRE_VARINT));
}

/* A size that stands for failure, with the fault set. */
#define FAILED SIZE_MAX

static size_t measure_message(const ProtobufCMessageDescriptor *type,
                              const ProtobufCMessage *message, unsigned depth, weir_fault *fault);

static inline size_t with_length(size_t size)
{
    return size == FAILED ? FAILED : weir_varint_size(size) + size;
}

static size_t measure_child(const weir_field *field, const void *element, unsigned depth,
                            weir_fault *fault)
{
    if (depth == WEIR_MAX_NESTING) {
        weir_fault_too_deep(fault, WEIR_INTERNAL);
        return FAILED;
    }
    size_t size =
        measure_message(field->descriptor, weir_element_message(field, element), depth + 1, fault);
    if (size != FAILED && weir_field_is(field, WEIR_FIELD_GROUP))
        return size + tag_size(field->id);
    return with_length(size);
}

/* Without its tag. */
static inline size_t measure_element(const weir_field *field, const void *element, unsigned depth,
                                     weir_fault *fault)
{
    if (weir_field_is_number(field)) {
        if (weir_wire_type_of(field) == WEIR_WIRE_VARINT)
            return weir_varint_size(to_varint(field, element));
        return weir_element_size(field);
    }
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return measure_child(field, element, depth, fault);
    ProtobufCBinaryData bytes = weir_element_bytes(field, element);
    if (bytes.len > 0 && !bytes.data) {
        weir_fault_no_data(fault);
        return FAILED;
    }
    return with_length(bytes.len);
}

static size_t fail_in(weir_fault *fault, const weir_field *field, size_t index)
{
    weir_fault_in_field(fault, field, index);
    return FAILED;
}

static size_t measure_repeated(const weir_field *field, weir_elements elements, unsigned depth,
                               weir_fault *fault)
{
    if (elements.count == 0)
        return 0;
    if (!elements.first) {
        weir_fault_no_data(fault);
        return fail_in(fault, field, 0);
    }
    size_t total = 0;
    for (size_t i = 0; i < elements.count; i++) {
        size_t size = measure_element(field, weir_element_at(field, elements, i), depth, fault);
        if (size == FAILED)
            return fail_in(fault, field, i);
        total += size;
    }
    if (is_packed(field))
        return tag_size(field->id) + with_length(total);
    return elements.count * tag_size(field->id) + total;
}

static inline size_t measure_field(const ProtobufCMessage *message, const weir_field *field,
                                   unsigned depth, weir_fault *fault)
{
    if (weir_field_is_repeated(field))
        return measure_repeated(field, weir_field_elements(message, field), depth, fault);
    if (weir_field_is_set(message, field)) {
        size_t size = measure_element(field, weir_field_member(message, field), depth, fault);
        return size == FAILED ? fail_in(fault, field, 0) : tag_size(field->id) + size;
    }
    if (field->label != PROTOBUF_C_LABEL_REQUIRED)
        return 0;
    weir_fault_set(fault, WEIR_INTERNAL, "the required field is not set");
    return fail_in(fault, field, 0);
}

static inline size_t measure_unknown(const ProtobufCMessage *message)
{
    size_t total = 0;
    for (unsigned i = 0; i < message->n_unknown_fields; i++)
        total += tag_size(message->unknown_fields[i].tag) + message->unknown_fields[i].len;
    return total;
}

/* Types come from the enclosing field, so a sub-message that was only zeroed still packs. */
static size_t measure_message(const ProtobufCMessageDescriptor *type,
                              const ProtobufCMessage *message, unsigned depth, weir_fault *fault)
{
    size_t total = 0;
    for (unsigned i = 0; i < type->n_fields; i++) {
        size_t size = measure_field(message, &type->fields[i], depth, fault);
        if (size == FAILED)
            return FAILED;
        total += size;
    }
    return total + measure_unknown(message);
}

weir_error *weir_wire_measure(const ProtobufCMessage *message, size_t *size)
{
    weir_fault fault;
    *size = measure_message(message->descriptor, message, 0, &fault);
    return *size == FAILED ? weir_fault_error(&fault, "encode", message->descriptor) : NULL;
}

/* Each of these writes what ends at `end`, and returns where it begins. */

static uint8_t *put_message(uint8_t *end, const ProtobufCMessageDescriptor *type,
                            const ProtobufCMessage *message);

static inline uint8_t *put_varint(uint8_t *end, uint64_t value)
{
    if (value < 0x80) {
        end[-1] = (uint8_t)value;
        return end - 1;
    }
    uint8_t *start = end - weir_varint_size(value);
    weir_varint_write(start, value);
    return start;
}

static inline uint8_t *put_bytes(uint8_t *end, const void *bytes, size_t size)
{
    return size ? memcpy(end - size, bytes, size) : end;
}

static inline uint8_t *put_length(uint8_t *start, const uint8_t *end)
{
    return put_varint(start, (uint64_t)(end - start));
}

/* Without its tag. */
static inline uint8_t *put_element(uint8_t *end, const weir_field *field, const void *element)
{
    weir_wire_type type = weir_wire_type_of(field);
    if (type == WEIR_WIRE_VARINT)
        return put_varint(end, to_varint(field, element));
    if (type == WEIR_WIRE_FIXED64)
        return put_bytes(end, element, sizeof(uint64_t));
    if (type == WEIR_WIRE_FIXED32)
        return put_bytes(end, element, sizeof(uint32_t));
    if (field->type != PROTOBUF_C_TYPE_MESSAGE) {
        ProtobufCBinaryData bytes = weir_element_bytes(field, element);
        return put_length(put_bytes(end, bytes.data, bytes.len), end);
    }
    const ProtobufCMessage *child = weir_element_message(field, element);
    if (type == WEIR_WIRE_LENGTH)
        return put_length(put_message(end, field->descriptor, child), end);
    end = put_varint(end, weir_wire_tag(field->id, WEIR_WIRE_GROUP_END));
    return put_message(end, field->descriptor, child);
}

static inline uint8_t *put_tagged(uint8_t *end, const weir_field *field, const void *element)
{
    return put_varint(put_element(end, field, element),
                      weir_wire_tag(field->id, weir_wire_type_of(field)));
}

static uint8_t *put_repeated(uint8_t *end, const weir_field *field, weir_elements elements)
{
    uint8_t *start = end;
    if (!is_packed(field) || elements.count == 0) {
        for (size_t i = elements.count; i-- > 0;)
            start = put_tagged(start, field, weir_element_at(field, elements, i));
        return start;
    }
    if (weir_wire_type_of(field) == WEIR_WIRE_VARINT) {
        for (size_t i = elements.count; i-- > 0;)
            start = put_varint(start, to_varint(field, weir_element_at(field, elements, i)));
    } else {
        start = put_bytes(end, elements.first, elements.count * weir_element_size(field));
    }
    return put_varint(put_length(start, end), weir_wire_tag(field->id, WEIR_WIRE_LENGTH));
}

static inline uint8_t *put_field(uint8_t *end, const ProtobufCMessage *message,
                                 const weir_field *field)
{
    if (weir_field_is_repeated(field))
        return put_repeated(end, field, weir_field_elements(message, field));
    return weir_field_is_set(message, field)
               ? put_tagged(end, field, weir_field_member(message, field))
               : end;
}

static uint8_t *put_unknown(uint8_t *end, const ProtobufCMessage *message)
{
    for (unsigned i = message->n_unknown_fields; i-- > 0;) {
        const ProtobufCMessageUnknownField *unknown = &message->unknown_fields[i];
        end = put_bytes(end, unknown->data, unknown->len);
        end = put_varint(end, weir_wire_tag(unknown->tag, (weir_wire_type)unknown->wire_type));
    }
    return end;
}

static uint8_t *put_message(uint8_t *end, const ProtobufCMessageDescriptor *type,
                            const ProtobufCMessage *message)
{
    if (message->n_unknown_fields > 0)
        end = put_unknown(end, message);
    for (unsigned i = type->n_fields; i-- > 0;)
        end = put_field(end, message, &type->fields[i]);
    return end;
}

void weir_wire_pack(const ProtobufCMessage *message, uint8_t *out, size_t size)
{
    if (size > 0)
        put_message(out + size, message->descriptor, message);
}

/* The outermost message has no length, so its fields can be appended one by one, and a plain one
 * need not be measured first. */

enum {
    MOST_PLAIN_OVERHEAD = 5 + 10 /* a tag, and a number or a length */
};

/* False, with nothing written, if the field is at fault. */
WEIR_FOLDED bool append_plain(weir_buffer *out, const ProtobufCMessage *message,
                              const weir_field *field)
{
    if (!weir_field_is_set(message, field))
        return true;
    const void *element = weir_field_member(message, field);
    weir_wire_type type = weir_wire_type_of(field);
    ProtobufCBinaryData bytes = {0};
    if (type == WEIR_WIRE_LENGTH)
        bytes = weir_element_bytes(field, element);
    else if (type != WEIR_WIRE_VARINT)
        bytes = (ProtobufCBinaryData){weir_element_size(field), (uint8_t *)element};
    if (bytes.len > 0 && !bytes.data)
        return false;

    uint8_t *start = weir_buffer_reserve(out, MOST_PLAIN_OVERHEAD + bytes.len);
    size_t size = weir_varint_write(start, weir_wire_tag(field->id, type));
    if (type == WEIR_WIRE_VARINT || type == WEIR_WIRE_LENGTH)
        size += weir_varint_write(start + size,
                                  type == WEIR_WIRE_VARINT ? to_varint(field, element) : bytes.len);
    out->size += size + bytes.len;
    if (type != WEIR_WIRE_VARINT)
        memcpy(start + size, bytes.data, bytes.len);
    return true;
}

/* Adds `size` bytes to the buffer, and returns their end. */
static uint8_t *extend(weir_buffer *out, size_t size)
{
    weir_buffer_reserve(out, size);
    out->size += size;
    return out->data + out->size;
}

static __attribute__((noinline)) bool append_any(weir_buffer *out, const ProtobufCMessage *message,
                                                 const weir_field *field, weir_fault *fault)
{
    size_t size = measure_field(message, field, 0, fault);
    if (size > 0 && size != FAILED)
        put_field(extend(out, size), message, field);
    return size != FAILED;
}

weir_error *weir_wire_append(const ProtobufCMessage *message, weir_buffer *out)
{
    const weir_field *fields = message->descriptor->fields;
    size_t start = out->size;
    weir_fault fault;

    weir_buffer_reserve(out, 0); /* even an empty encoding has an address */
    for (size_t i = 0, count = message->descriptor->n_fields; i < count; i++) {
        WEIR_IF_PLAIN(&fields[i], plain, {
            if (append_plain(out, message, &plain))
                continue;
        });
        if (!append_any(out, message, &fields[i], &fault)) {
            out->size = start;
            return weir_fault_error(&fault, "encode", message->descriptor);
        }
    }
    if (message->n_unknown_fields > 0)
        put_unknown(extend(out, measure_unknown(message)), message);
    return NULL;
}

/* Writes a message in one pass, from its last byte to its first, so that the length of each
 * sub-message is known by the time it is needed. That happens at the far end of the buffer's spare
 * room, from where the result is moved into place. */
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

enum {
    MOST_OVERHEAD = 5 + 10 /* a tag, and a number or a length */
};

struct writer {
    weir_buffer *out;
    uint8_t *floor, *top; /* of its spare room */
    unsigned depth;
    weir_fault fault;
};

static void find_room(struct writer *writer)
{
    writer->floor = writer->out->data + writer->out->size;
    writer->top = writer->out->data + writer->out->capacity;
}

static inline size_t written(const struct writer *writer, const uint8_t *at)
{
    return (size_t)(writer->top - at);
}

static uint8_t *grow(struct writer *writer, const uint8_t *at, size_t room)
{
    weir_buffer *out = writer->out;
    size_t size = written(writer, at);

    memmove(writer->floor, at, size);
    out->size += size;
    weir_buffer_grow(out, room);
    out->size -= size;
    find_room(writer);
    return memmove(writer->top - size, writer->floor, size);
}

/* Makes room for `size` bytes before `at`, and their overhead. Returns where `at` then is. */
WEIR_FOLDED uint8_t *make_room(struct writer *writer, uint8_t *at, size_t size)
{
    size += MOST_OVERHEAD;
    return WEIR_LIKELY((size_t)(at - writer->floor) >= size) ? at : grow(writer, at, size);
}

/* Each of these writes what ends at `at`, and returns where it begins. Those that have the writer
 * make their own room, and return NULL once they have set its fault. */

static uint8_t *put_message(struct writer *writer, uint8_t *at,
                            const ProtobufCMessageDescriptor *type,
                            const ProtobufCMessage *message);

WEIR_FOLDED uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    if (WEIR_LIKELY(value < 0x80)) {
        at[-1] = (uint8_t)value;
        return at - 1;
    }
    at -= weir_varint_size(value);
    weir_varint_write(at, value);
    return at;
}

WEIR_FOLDED uint8_t *put_tag(uint8_t *at, const weir_field *field, weir_wire_type type)
{
    return put_varint(at, weir_wire_tag(field->id, type));
}

WEIR_FOLDED uint8_t *put_bytes(struct writer *writer, uint8_t *at, const void *bytes, size_t size)
{
    at = make_room(writer, at, size) - size;
    weir_copy_bytes(at, bytes, size);
    return at;
}

/* Makes a field of what has been written since there were `before` bytes. */
WEIR_FOLDED uint8_t *put_heading(struct writer *writer, uint8_t *at, const weir_field *field,
                                 size_t before)
{
    at = make_room(writer, at, 0);
    return put_tag(put_varint(at, written(writer, at) - before), field, WEIR_WIRE_LENGTH);
}

static uint8_t *no_data(struct writer *writer)
{
    weir_fault_no_data(&writer->fault);
    return NULL;
}

static uint8_t *fail_in(struct writer *writer, const weir_field *field, size_t index)
{
    weir_fault_in_field(&writer->fault, field, index);
    return NULL;
}

WEIR_FOLDED uint8_t *put_scalar(struct writer *writer, uint8_t *at, const weir_field *field,
                                const void *element)
{
    weir_wire_type type = weir_wire_type_of(field);

    if (type == WEIR_WIRE_VARINT)
        return put_tag(put_varint(make_room(writer, at, 0), to_varint(field, element)), field,
                       type);
    if (type != WEIR_WIRE_LENGTH)
        return put_tag(put_bytes(writer, at, element, weir_element_size(field)), field, type);

    ProtobufCBinaryData bytes = weir_element_bytes(field, element);
    if (bytes.len > 0 && !bytes.data)
        return no_data(writer);
    return put_tag(put_varint(put_bytes(writer, at, bytes.data, bytes.len), bytes.len), field,
                   type);
}

WEIR_FOLDED uint8_t *put_child(struct writer *writer, uint8_t *at, const weir_field *field,
                               const void *element)
{
    bool is_group = weir_field_is(field, WEIR_FIELD_GROUP);
    size_t before = written(writer, at);

    if (++writer->depth > WEIR_MAX_NESTING) {
        weir_fault_too_deep(&writer->fault, WEIR_INTERNAL);
        return NULL;
    }
    if (WEIR_UNLIKELY(is_group))
        at = put_tag(make_room(writer, at, 0), field, WEIR_WIRE_GROUP_END);
    at = put_message(writer, at, field->descriptor, weir_element_message(field, element));
    writer->depth--;
    if (!at)
        return NULL;
    return WEIR_UNLIKELY(is_group) ? put_tag(make_room(writer, at, 0), field, WEIR_WIRE_GROUP)
                                   : put_heading(writer, at, field, before);
}

static uint8_t *put_packed(struct writer *writer, uint8_t *at, const weir_field *field,
                           weir_elements elements)
{
    size_t before = written(writer, at);

    if (weir_wire_type_of(field) != WEIR_WIRE_VARINT) {
        at = put_bytes(writer, at, elements.first, elements.count * weir_element_size(field));
    } else {
        for (size_t i = elements.count; i-- > 0;)
            at = put_varint(make_room(writer, at, 0),
                            to_varint(field, weir_element_at(field, elements, i)));
    }
    return put_heading(writer, at, field, before);
}

static uint8_t *put_repeated(struct writer *writer, uint8_t *at, const weir_field *field,
                             weir_elements elements)
{
    if (!elements.first) {
        no_data(writer);
        return fail_in(writer, field, 0);
    }
    if (is_packed(field))
        return put_packed(writer, at, field, elements);
    for (size_t i = elements.count; i-- > 0;) {
        const void *element = weir_element_at(field, elements, i);
        at = field->type == PROTOBUF_C_TYPE_MESSAGE ? put_child(writer, at, field, element)
                                                    : put_scalar(writer, at, field, element);
        if (!at)
            return fail_in(writer, field, i);
    }
    return at;
}

WEIR_FOLDED uint8_t *put_singular(struct writer *writer, uint8_t *at,
                                  const ProtobufCMessage *message, const weir_field *field)
{
    const void *element = weir_field_member(message, field);

    WEIR_IF_PLAIN(field, plain, {
        return weir_field_is_set(message, &plain) ? put_scalar(writer, at, &plain, element) : at;
    });
    if (weir_field_is_set(message, field)) {
        WEIR_IF_SCALAR(field, scalar, return put_scalar(writer, at, &scalar, element));
        return put_child(writer, at, field, element);
    }
    if (field->label != PROTOBUF_C_LABEL_REQUIRED)
        return at;
    weir_fault_set(&writer->fault, WEIR_INTERNAL, "the required field is not set");
    return NULL;
}

WEIR_FOLDED uint8_t *put_field(struct writer *writer, uint8_t *at, const ProtobufCMessage *message,
                               const weir_field *field)
{
    if (weir_field_is_in_oneof(field) && !weir_field_is_set(message, field))
        return at;
    if (weir_field_is_repeated(field)) {
        weir_elements elements = weir_field_elements(message, field);
        return elements.count > 0 ? put_repeated(writer, at, field, elements) : at;
    }
    at = put_singular(writer, at, message, field);
    return at ? at : fail_in(writer, field, 0);
}

static uint8_t *put_unknown(struct writer *writer, uint8_t *at, const ProtobufCMessage *message)
{
    for (unsigned i = message->n_unknown_fields; i-- > 0;) {
        const ProtobufCMessageUnknownField *unknown = &message->unknown_fields[i];
        at = put_bytes(writer, at, unknown->data, unknown->len);
        at = put_varint(at, weir_wire_tag(unknown->tag, (weir_wire_type)unknown->wire_type));
    }
    return at;
}

/* Types come from the enclosing field, so a sub-message that was only zeroed still packs. */
static uint8_t *put_message(struct writer *writer, uint8_t *at,
                            const ProtobufCMessageDescriptor *type, const ProtobufCMessage *message)
{
    const weir_field *fields = type->fields;

    if (WEIR_UNLIKELY(message->n_unknown_fields > 0))
        at = put_unknown(writer, at, message);
    for (size_t i = type->n_fields; at && i-- > 0;)
        at = put_field(writer, at, message, &fields[i]);
    return at;
}

/* The outermost message has no length, so its first fields, for as long as they are plain, can be
 * written straight into place. */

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

    uint8_t *start = weir_buffer_reserve(out, MOST_OVERHEAD + bytes.len);
    size_t size = weir_varint_write(start, weir_wire_tag(field->id, type));
    if (type == WEIR_WIRE_VARINT || type == WEIR_WIRE_LENGTH)
        size += weir_varint_write(start + size,
                                  type == WEIR_WIRE_VARINT ? to_varint(field, element) : bytes.len);
    out->size += size + bytes.len;
    if (type != WEIR_WIRE_VARINT)
        memcpy(start + size, bytes.data, bytes.len);
    return true;
}

/* Appends the fields from `first` on. */
static __attribute__((noinline)) weir_error *
append_rest(weir_buffer *out, const ProtobufCMessage *message, unsigned first)
{
    ProtobufCMessageDescriptor rest = {.n_fields = message->descriptor->n_fields - first,
                                       .fields = message->descriptor->fields + first};
    struct writer writer;

    writer.out = out;
    writer.depth = 0;
    find_room(&writer);
    const uint8_t *at = put_message(&writer, writer.top, &rest, message);
    if (!at)
        return weir_fault_error(&writer.fault, "encode", message->descriptor);
    memmove(writer.floor, at, written(&writer, at));
    out->size += written(&writer, at);
    return NULL;
}

weir_error *weir_wire_append(const ProtobufCMessage *message, weir_buffer *out)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    size_t start = out->size;
    unsigned done = 0;

    weir_buffer_reserve(out, 0); /* even an empty encoding has an address */
    for (; done < type->n_fields; done++) {
        WEIR_IF_PLAIN(&type->fields[done], plain, {
            if (append_plain(out, message, &plain))
                continue;
        });
        break;
    }
    if (done == type->n_fields && message->n_unknown_fields == 0)
        return NULL;
    weir_error *error = append_rest(out, message, done);
    if (error)
        out->size = start;
    return error;
}

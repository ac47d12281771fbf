/* Copies a message, and all that it points at, into one block. Measuring and copying walk in the
 * same order and stop at the same fault, so the block always has room for what is written.
 * The copy has no NULL element, and no NULL string unless that means "absent". */
#include "message/fault.h"
#include "message/hooks.h"

static size_t padded(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

struct measure {
    size_t size;
    weir_fault fault;
};

static bool measure_message(struct measure *measure, const ProtobufCMessageDescriptor *type,
                            const ProtobufCMessage *message, unsigned depth);

static bool measure_element(struct measure *measure, const weir_field *field, const void *element,
                            unsigned depth)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return measure_message(measure, field->descriptor, weir_element_message(field, element),
                               depth + 1);
    ProtobufCBinaryData bytes = weir_element_bytes(field, element);
    if (bytes.len > 0 && !bytes.data)
        return weir_fault_no_data(&measure->fault);
    measure->size += padded(bytes.len + 1);
    return true;
}

static bool measure_field(struct measure *measure, const ProtobufCMessage *message,
                          const weir_field *field, unsigned depth)
{
    weir_elements elements = weir_field_elements(message, field);
    if (elements.count > 0 && !elements.first)
        return weir_fault_no_data(&measure->fault) ||
               weir_fault_in_field(&measure->fault, field, 0);
    if (weir_field_is_repeated(field))
        measure->size += padded(elements.count * weir_element_size(field));
    for (size_t i = 0; !weir_field_is_number(field) && i < elements.count; i++) {
        if (!measure_element(measure, field, weir_element_at(field, elements, i), depth))
            return weir_fault_in_field(&measure->fault, field, i);
    }
    return true;
}

static bool points_elsewhere(const weir_field *field)
{
    return !weir_field_is_number(field) || weir_field_is_repeated(field);
}

static bool measure_message(struct measure *measure, const ProtobufCMessageDescriptor *type,
                            const ProtobufCMessage *message, unsigned depth)
{
    if (depth > WEIR_MAX_NESTING)
        return weir_fault_too_deep(&measure->fault, WEIR_INTERNAL);
    measure->size += padded(type->sizeof_message);
    for (unsigned i = 0; i < type->n_fields; i++) {
        const weir_field *field = &type->fields[i];
        if (points_elsewhere(field) && !measure_field(measure, message, field, depth))
            return false;
    }
    for (unsigned i = 0; i < message->n_unknown_fields; i++)
        measure->size += sizeof *message->unknown_fields + padded(message->unknown_fields[i].len);
    return true;
}

size_t weir_message_measure_copy(const void *message)
{
    const ProtobufCMessageDescriptor *type = ((const ProtobufCMessage *)message)->descriptor;
    struct measure measure;
    measure.size = 0;
    if (!measure_message(&measure, type, message, 0))
        weir_fail_with(weir_fault_error(&measure.fault, "keep", type));
    return measure.size;
}

static void *copy_bytes(char **room, const void *bytes, size_t size)
{
    void *copy = *room;
    *room += padded(size);
    weir_copy_bytes(copy, bytes, size);
    return copy;
}

static ProtobufCMessage *copy_message(char **room, const ProtobufCMessageDescriptor *type,
                                      const ProtobufCMessage *message, unsigned depth);

/* The element has been copied; this copies what it points at. */
static bool deepen_element(char **room, const weir_field *field, void *element, unsigned depth)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        void *child =
            copy_message(room, field->descriptor, weir_element_message(field, element), depth + 1);
        *(void **)element = child;
        return child;
    }
    ProtobufCBinaryData bytes = weir_element_bytes(field, element);
    if (field->type == PROTOBUF_C_TYPE_STRING)
        *(void **)element = copy_bytes(room, bytes.data, bytes.len + 1);
    else if (bytes.len > 0 && !bytes.data)
        return false;
    else
        ((ProtobufCBinaryData *)element)->data =
            copy_bytes(room, bytes.len ? bytes.data : (const void *)"", bytes.len);
    return true;
}

/* What an absent field points at is not copied, so it must not be left pointing there. */
static void reset_absent(const weir_field *field, void *member)
{
    if (weir_field_is_in_oneof(field) || field->type == PROTOBUF_C_TYPE_MESSAGE)
        return;
    if (field->type == PROTOBUF_C_TYPE_STRING)
        *(const void **)member = field->default_value;
    else if (field->default_value)
        memcpy(member, field->default_value, sizeof(ProtobufCBinaryData));
    else
        memset(member, 0, sizeof(ProtobufCBinaryData));
}

static bool deepen_field(char **room, ProtobufCMessage *copy, const weir_field *field,
                         unsigned depth)
{
    void *member = weir_field_member(copy, field);
    if (!weir_field_is_repeated(field)) {
        if (weir_field_is_set(copy, field))
            return deepen_element(room, field, member, depth);
        reset_absent(field, member);
        return true;
    }
    weir_elements elements = weir_field_elements(copy, field);
    if (elements.count > 0 && !elements.first)
        return false;
    size_t width = weir_element_size(field);
    char *array = elements.count ? copy_bytes(room, elements.first, elements.count * width) : NULL;
    *(void **)member = array;
    for (size_t i = 0; !weir_field_is_number(field) && i < elements.count; i++) {
        if (!deepen_element(room, field, array + i * width, depth))
            return false;
    }
    return true;
}

static void deepen_unknown(char **room, ProtobufCMessage *copy)
{
    size_t count = copy->n_unknown_fields;
    ProtobufCMessageUnknownField *fields =
        count ? copy_bytes(room, copy->unknown_fields, count * sizeof *fields) : NULL;
    for (size_t i = 0; i < count; i++)
        fields[i].data = copy_bytes(room, fields[i].data, fields[i].len);
    copy->unknown_fields = fields;
}

static ProtobufCMessage *copy_message(char **room, const ProtobufCMessageDescriptor *type,
                                      const ProtobufCMessage *message, unsigned depth)
{
    if (depth > WEIR_MAX_NESTING)
        return NULL;
    ProtobufCMessage *copy = copy_bytes(room, message, type->sizeof_message);
    copy->descriptor = type;
    for (unsigned i = 0; i < type->n_fields; i++) {
        const weir_field *field = &type->fields[i];
        if (points_elsewhere(field) && !deepen_field(room, copy, field, depth))
            return NULL;
    }
    deepen_unknown(room, copy);
    return copy;
}

void weir_message_copy(void *block, const void *message)
{
    const ProtobufCMessageDescriptor *type = ((const ProtobufCMessage *)message)->descriptor;
    char *room = block;
    if (!copy_message(&room, type, message, 0))
        weir_message_init(type, block);
}

/* Equality and hashing. Floating-point fields are equal when their bits are, a map's order does
 * not count, and unknown fields do. A message that nests too deep to send equals only itself. */
#include "message/hooks.h"
#include "message/map.h"

static bool equal_messages(const ProtobufCMessageDescriptor *type, const ProtobufCMessage *left,
                           const ProtobufCMessage *right, unsigned depth);

static bool equal_bytes(const void *left, size_t left_size, const void *right, size_t right_size)
{
    return left_size == right_size && (left_size == 0 || memcmp(left, right, left_size) == 0);
}

static bool equal_element(const weir_field *field, const void *left, const void *right,
                          unsigned depth)
{
    if (weir_field_is_number(field))
        return weir_element_bits(field, left) == weir_element_bits(field, right);
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return equal_messages(field->descriptor, weir_element_message(field, left),
                              weir_element_message(field, right), depth + 1);
    ProtobufCBinaryData first = weir_element_bytes(field, left);
    ProtobufCBinaryData second = weir_element_bytes(field, right);
    return equal_bytes(first.data, first.len, second.data, second.len);
}

static bool equal_in_order(const weir_field *field, weir_elements left, weir_elements right,
                           unsigned depth)
{
    if (left.count != right.count)
        return false;
    for (size_t i = 0; i < left.count; i++) {
        if (!equal_element(field, weir_element_at(field, left, i), weir_element_at(field, right, i),
                           depth))
            return false;
    }
    return true;
}

/* The caller frees `first`. */
static weir_elements sorted_entries(const weir_field *map, weir_elements entries)
{
    size_t size = entries.count * sizeof(void *);
    void **copy = memcpy(weir_alloc(size), entries.first, size);
    return (weir_elements){(const char *)copy, weir_map_normalise(map, copy, entries.count)};
}

static bool equal_fields(const weir_field *field, weir_elements left, weir_elements right,
                         unsigned depth)
{
    if (!weir_field_is(field, WEIR_FIELD_MAP) || left.count != right.count || left.count < 2)
        return equal_in_order(field, left, right, depth);
    left = sorted_entries(field, left);
    right = sorted_entries(field, right);
    bool equal = equal_in_order(field, left, right, depth);
    weir_free((void *)left.first);
    weir_free((void *)right.first);
    return equal;
}

static bool equal_unknown(const ProtobufCMessage *left, const ProtobufCMessage *right)
{
    if (left->n_unknown_fields != right->n_unknown_fields)
        return false;
    for (unsigned i = 0; i < left->n_unknown_fields; i++) {
        const ProtobufCMessageUnknownField *first = &left->unknown_fields[i];
        const ProtobufCMessageUnknownField *second = &right->unknown_fields[i];
        if (first->tag != second->tag || first->wire_type != second->wire_type ||
            !equal_bytes(first->data, first->len, second->data, second->len))
            return false;
    }
    return true;
}

static bool equal_messages(const ProtobufCMessageDescriptor *type, const ProtobufCMessage *left,
                           const ProtobufCMessage *right, unsigned depth)
{
    if (left == right || depth > WEIR_MAX_NESTING)
        return left == right;
    for (unsigned i = 0; i < type->n_fields; i++) {
        const weir_field *field = &type->fields[i];
        if (!equal_fields(field, weir_field_elements(left, field),
                          weir_field_elements(right, field), depth))
            return false;
    }
    return equal_unknown(left, right);
}

bool weir_message_equal(const void *left, const void *right)
{
    const ProtobufCMessage *first = left;
    const ProtobufCMessage *second = right;
    return first->descriptor == second->descriptor &&
           equal_messages(first->descriptor, first, second, 0);
}

static uint64_t hash_message(const ProtobufCMessageDescriptor *type,
                             const ProtobufCMessage *message, unsigned depth);

static uint64_t combine(uint64_t first, uint64_t second)
{
    return weir_hash_bytes((uint64_t[]){first, second}, 2 * sizeof first);
}

static uint64_t hash_element(const weir_field *field, const void *element, unsigned depth)
{
    if (weir_field_is_number(field))
        return weir_element_bits(field, element);
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return hash_message(field->descriptor, weir_element_message(field, element), depth + 1);
    ProtobufCBinaryData bytes = weir_element_bytes(field, element);
    return bytes.len ? weir_hash_bytes(bytes.data, bytes.len) : 0;
}

static uint64_t hash_field(const weir_field *field, weir_elements elements, unsigned depth)
{
    uint64_t hash = field->id;
    for (size_t i = 0; i < elements.count; i++) {
        uint64_t next = hash_element(field, weir_element_at(field, elements, i), depth);
        hash = weir_field_is(field, WEIR_FIELD_MAP) ? hash + next : combine(hash, next);
    }
    return hash;
}

static uint64_t hash_message(const ProtobufCMessageDescriptor *type,
                             const ProtobufCMessage *message, unsigned depth)
{
    uint64_t hash = 0;
    for (unsigned i = 0; i < type->n_fields && depth <= WEIR_MAX_NESTING; i++) {
        weir_elements elements = weir_field_elements(message, &type->fields[i]);
        if (elements.count > 0)
            hash = combine(hash, hash_field(&type->fields[i], elements, depth));
    }
    for (unsigned i = 0; i < message->n_unknown_fields; i++) {
        const ProtobufCMessageUnknownField *unknown = &message->unknown_fields[i];
        hash = combine(hash + unknown->tag, weir_hash_bytes(unknown->data, unknown->len));
    }
    return hash;
}

uint64_t weir_message_hash(const void *message)
{
    return hash_message(((const ProtobufCMessage *)message)->descriptor, message, 0);
}

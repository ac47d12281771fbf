/* Messages to JSON. Fields that are not set, and unknown ones, are left out. */
#include "json/write.h"

#include <math.h>

#include "message/map.h"
#include "message/text.h"
#include "json/base64.h"
#include "json/escapes.h"
#include "json/json.h"
#include "json/number.h"

static void write_escape(weir_buffer *out, char special)
{
    static const char escaped[] = WEIR_JSON_ESCAPED;
    const char *found = strchr(escaped, special);
    if (found)
        weir_buffer_append(out, (char[]){'\\', WEIR_JSON_LETTERS[found - escaped]}, 2);
    else
        weir_buffer_printf(out, "\\u%04x", (unsigned)special);
}

static void write_quoted(weir_json_writer *writer, const char *text, const char *end)
{
    weir_json_put(writer, "\"");
    for (;;) {
        const char *special = weir_json_find_special(text, end);
        weir_buffer_append(writer->out, text, (size_t)(special - text));
        if (special == end)
            break;
        write_escape(writer->out, *special);
        text = special + 1;
    }
    weir_json_put(writer, "\"");
}

bool weir_json_write_string(weir_json_writer *writer, const char *text)
{
    size_t size = strlen(text);
    const char *reason = weir_text_fault(text, size);
    if (reason)
        return weir_json_cannot_write(writer, "%s", reason);
    write_quoted(writer, text, text + size);
    return true;
}

static bool write_bytes(weir_json_writer *writer, const ProtobufCBinaryData *bytes)
{
    if (bytes->len > 0 && !bytes->data)
        return weir_fault_no_data(writer->fault);
    weir_json_put(writer, "\"");
    weir_base64_encode(writer->out, bytes->data, bytes->len);
    return weir_json_put(writer, "\"");
}

static bool write_integer(weir_buffer *out, const weir_field *field, const void *element,
                          bool quoted)
{
    char *start = (char *)weir_buffer_reserve(out, WEIR_NUMBER_ROOM + 3);
    char *at = start;
    uint64_t magnitude = weir_element_bits(field, element);
    if (quoted)
        *at++ = '"';
    if (weir_field_is_signed(field) && weir_element_signed(field, element) < 0) {
        *at++ = '-';
        magnitude = -(uint64_t)weir_element_signed(field, element);
    }
    at = weir_format_unsigned(at, magnitude);
    if (quoted)
        *at++ = '"';
    out->size += (size_t)(at - start);
    return true;
}

static bool write_real(weir_json_writer *writer, double real, bool narrow)
{
    if (isnan(real))
        return weir_json_put(writer, "\"NaN\"");
    if (isinf(real))
        return weir_json_put(writer, real > 0 ? "\"Infinity\"" : "\"-Infinity\"");
    char *start = (char *)weir_buffer_reserve(writer->out, WEIR_NUMBER_ROOM);
    writer->out->size += (size_t)(weir_format_real(start, real, narrow) - start);
    return true;
}

static bool write_enum(weir_json_writer *writer, const weir_field *field, const void *element)
{
    int number = (int)weir_element_signed(field, element);
    if (weir_field_is(field, WEIR_FIELD_TAKES_NULL) && number == 0)
        return weir_json_put(writer, "null");
    const ProtobufCEnumValue *value =
        protobuf_c_enum_descriptor_get_value(field->descriptor, number);
    return value ? weir_json_write_string(writer, value->name)
                 : write_integer(writer->out, field, element, false);
}

static bool descend(weir_json_writer *writer)
{
    return ++writer->depth <= WEIR_MAX_NESTING || weir_fault_too_deep(writer->fault, WEIR_INTERNAL);
}

static bool write_child(weir_json_writer *writer, const weir_field *field, const void *element)
{
    bool written = descend(writer) && weir_json_write_message(writer, field->descriptor,
                                                              weir_element_message(field, element));
    writer->depth--;
    return written;
}

bool weir_json_write_element(weir_json_writer *writer, const weir_field *field, const void *element)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return write_child(writer, field, element);
    case PROTOBUF_C_TYPE_STRING:
        return weir_json_write_string(writer, weir_element_string(field, element));
    case PROTOBUF_C_TYPE_BYTES:
        return write_bytes(writer, element);
    case PROTOBUF_C_TYPE_DOUBLE:
        return write_real(writer, *(const double *)element, false);
    case PROTOBUF_C_TYPE_FLOAT:
        return write_real(writer, *(const float *)element, true);
    case PROTOBUF_C_TYPE_BOOL:
        return weir_json_put(writer, weir_element_bits(field, element) ? "true" : "false");
    case PROTOBUF_C_TYPE_ENUM:
        return write_enum(writer, field, element);
    default: /* a 64-bit integer is a string, since JavaScript would round it */
        return write_integer(writer->out, field, element, weir_element_size(field) == 8);
    }
}

static bool write_key(weir_json_writer *writer, const weir_field *key, const void *element)
{
    if (key->type == PROTOBUF_C_TYPE_STRING)
        return weir_json_write_element(writer, key, element);
    if (key->type == PROTOBUF_C_TYPE_BOOL)
        return weir_json_put(writer, weir_element_bits(key, element) ? "\"true\"" : "\"false\"");
    return write_integer(writer->out, key, element, true);
}

static bool write_entry(weir_json_writer *writer, const weir_field *map, const void *element)
{
    const ProtobufCMessage *entry = weir_element_message(map, element);
    const weir_field *key = weir_map_key(map);
    const weir_field *value = weir_map_value(map);
    bool written = descend(writer) && write_key(writer, key, weir_field_member(entry, key)) &&
                   weir_json_put(writer, ":") &&
                   weir_json_write_element(writer, value, weir_field_member(entry, value));
    writer->depth--;
    return written;
}

static bool write_field(weir_json_writer *writer, const weir_field *field, weir_elements elements)
{
    if (!weir_field_is_repeated(field))
        return weir_json_write_element(writer, field, elements.first);
    if (elements.count > 0 && !elements.first)
        return weir_fault_no_data(writer->fault);
    bool is_map = weir_field_is(field, WEIR_FIELD_MAP);
    weir_json_put(writer, is_map ? "{" : "[");
    for (size_t i = 0; i < elements.count; i++) {
        if (i > 0)
            weir_json_put(writer, ",");
        const void *element = weir_element_at(field, elements, i);
        if (!(is_map ? write_entry : weir_json_write_element)(writer, field, element))
            return weir_fault_step(writer->fault, "[%zu]", i);
    }
    return weir_json_put(writer, is_map ? "}" : "]");
}

bool weir_json_write_fields(weir_json_writer *writer, const ProtobufCMessageDescriptor *type,
                            const ProtobufCMessage *message, bool follows)
{
    for (unsigned i = 0; i < type->n_fields; i++) {
        const weir_field *field = &type->fields[i];
        weir_elements elements = weir_field_elements(message, field);
        if (elements.count == 0)
            continue;
        if (follows)
            weir_json_put(writer, ",");
        follows = true;
        const char *name = weir_field_json_name(field);
        write_quoted(writer, name, name + strlen(name));
        weir_json_put(writer, ":");
        if (!write_field(writer, field, elements))
            return weir_fault_step(writer->fault, ".%s", field->name);
    }
    return true;
}

static bool write_object(weir_json_writer *writer, const ProtobufCMessageDescriptor *type,
                         const ProtobufCMessage *message)
{
    return weir_json_put(writer, "{") && weir_json_write_fields(writer, type, message, false) &&
           weir_json_put(writer, "}");
}

static bool write_unwrapped(weir_json_writer *writer, const ProtobufCMessageDescriptor *type,
                            const ProtobufCMessage *message)
{
    return write_field(writer, type->fields, weir_field_elements(message, type->fields));
}

bool weir_json_write_message(weir_json_writer *writer, const ProtobufCMessageDescriptor *type,
                             const ProtobufCMessage *message)
{
    static weir_json_form_writer *const forms[] = {
        [WEIR_JSON_OBJECT] = write_object,
        [WEIR_JSON_UNWRAPPED] = write_unwrapped,
        [WEIR_JSON_VALUE] = weir_json_write_value,
        [WEIR_JSON_ANY] = weir_json_write_any,
        [WEIR_JSON_TIMESTAMP] = weir_json_write_timestamp,
        [WEIR_JSON_DURATION] = weir_json_write_duration,
        [WEIR_JSON_FIELD_MASK] = weir_json_write_field_mask,
    };
    return forms[weir_traits_of(type)->json_form](writer, type, message);
}

weir_error *weir_json_write(const ProtobufCMessage *message, weir_buffer *out)
{
    weir_fault fault;
    weir_json_writer writer = {.out = out, .fault = &fault};
    size_t start = out->size;
    if (weir_json_write_message(&writer, message->descriptor, message))
        return NULL;
    out->size = start;
    return weir_fault_error(&fault, "encode", message->descriptor);
}

/* google.protobuf.Value, which is any JSON value. */
#include <math.h>

#include "json/read.h"
#include "json/write.h"

/* The members of its oneof, in order. */
enum kind {
    NULL_KIND,
    NUMBER,
    STRING,
    BOOLEAN,
    OBJECT,
    LIST
};

static enum kind kind_starting(char first)
{
    switch (first) {
    case 'n':
        return NULL_KIND;
    case '"':
        return STRING;
    case 't':
    case 'f':
        return BOOLEAN;
    case '{':
        return OBJECT;
    case '[':
        return LIST;
    default:
        return NUMBER;
    }
}

bool weir_json_read_value(weir_scanner *scanner, ProtobufCMessage *value)
{
    enum kind kind = kind_starting(weir_scanner_peek(scanner));
    return weir_json_read_field(scanner, value, &value->descriptor->fields[kind]);
}

bool weir_json_write_value(weir_json_writer *writer, const ProtobufCMessageDescriptor *type,
                           const ProtobufCMessage *message)
{
    for (enum kind kind = NUMBER; kind <= LIST; kind++) {
        const weir_field *field = &type->fields[kind];
        const void *element = weir_field_member(message, field);
        if (!weir_field_is_set(message, field))
            continue;
        if (field->type == PROTOBUF_C_TYPE_DOUBLE && !isfinite(*(const double *)element))
            return weir_json_cannot_write(writer, "a Value cannot be NaN or infinite in JSON");
        return weir_json_write_element(writer, field, element);
    }
    return weir_json_put(writer, "null");
}

#include "plugin/print.h"

#include <inttypes.h>
#include <math.h>

void weir_print_comment(weir_buffer *out, const char *indent, const char *comment)
{
    if (*comment == '\0')
        return;
    weir_print(out, "%s/*", indent);
    for (const char *line = comment;; line++) {
        int length = (int)strcspn(line, "\n");
        weir_print(out, "%s%.*s", length == 0 || *line == ' ' ? "" : " ", length, line);
        line += length;
        if (*line == '\0')
            break;
        weir_print(out, "\n%s *", indent);
    }
    weir_print(out, " */\n");
}

const char *weir_c_string(const void *bytes, size_t size)
{
    weir_buffer escaped = {0};
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = ((const uint8_t *)bytes)[i];
        if (byte >= ' ' && byte <= '~' && !strchr("\"\\?", byte))
            weir_buffer_append(&escaped, &byte, 1);
        else
            weir_print(&escaped, "\\%03o", byte);
    }
    const char *literal = weir_text("\"%s\"", weir_buffer_text(&escaped));
    weir_buffer_free(&escaped);
    return literal;
}

const char *weir_c_type(const weir_model_field *field)
{
    static const char *const types[] = {
        [PROTOBUF_C_TYPE_INT32] = "int32_t ",
        [PROTOBUF_C_TYPE_SINT32] = "int32_t ",
        [PROTOBUF_C_TYPE_SFIXED32] = "int32_t ",
        [PROTOBUF_C_TYPE_INT64] = "int64_t ",
        [PROTOBUF_C_TYPE_SINT64] = "int64_t ",
        [PROTOBUF_C_TYPE_SFIXED64] = "int64_t ",
        [PROTOBUF_C_TYPE_UINT32] = "uint32_t ",
        [PROTOBUF_C_TYPE_FIXED32] = "uint32_t ",
        [PROTOBUF_C_TYPE_UINT64] = "uint64_t ",
        [PROTOBUF_C_TYPE_FIXED64] = "uint64_t ",
        [PROTOBUF_C_TYPE_FLOAT] = "float ",
        [PROTOBUF_C_TYPE_DOUBLE] = "double ",
        [PROTOBUF_C_TYPE_BOOL] = "protobuf_c_boolean ",
        [PROTOBUF_C_TYPE_BYTES] = "ProtobufCBinaryData ",
    };
    ProtobufCType type = field->descriptor->type;
    /* An array is never const, since C would then refuse a plain `T **` for it. */
    const char *constant = weir_field_is_repeated(field->descriptor) ? "" : "const ";
    if (type == PROTOBUF_C_TYPE_STRING)
        return weir_text("%schar *", constant);
    if (type == PROTOBUF_C_TYPE_MESSAGE)
        return weir_text("%s%s *", constant, field->target->name);
    if (type == PROTOBUF_C_TYPE_ENUM)
        return weir_text("%s ", field->target->name);
    return types[type];
}

const char *weir_c_default_array(const weir_model_message *message, const weir_model_field *field)
{
    const weir_field *descriptor = field->descriptor;
    if (weir_field_is_number(descriptor) || !descriptor->default_value ||
        descriptor->default_value == protobuf_c_empty_string)
        return NULL;
    return weir_text("%s__%s__default_value", message->type.symbol, field->member);
}

static const char *real_literal(double real, const char *suffix)
{
    if (isnan(real))
        return weir_text("__builtin_nan%s(\"\")", suffix);
    if (isinf(real))
        return weir_text("%s__builtin_inf%s()", real < 0 ? "-" : "", suffix);
    return real == 0 && !signbit(real) ? "0" : weir_text("%#.17g%s", real, suffix);
}

static const char *number_literal(const weir_model_field *field, const void *value)
{
    uint64_t bits = weir_element_bits(field->descriptor, value);
    ProtobufCType type = field->descriptor->type;
    if (type == PROTOBUF_C_TYPE_DOUBLE)
        return real_literal(*(const double *)value, "");
    if (type == PROTOBUF_C_TYPE_FLOAT)
        return real_literal(*(const float *)value, "f");
    if (type == PROTOBUF_C_TYPE_ENUM)
        return weir_text("(%s)%" PRId32, field->target->name, (int32_t)bits);
    if (type <= PROTOBUF_C_TYPE_SFIXED32 || type == PROTOBUF_C_TYPE_BOOL)
        return weir_text("%" PRId32, (int32_t)bits);
    if (type <= PROTOBUF_C_TYPE_SFIXED64)
        return (int64_t)bits == INT64_MIN ? "INT64_MIN" : weir_text("%" PRId64, (int64_t)bits);
    return weir_text("%" PRIu64 "U", bits);
}

const char *weir_c_default(const weir_model_message *message, const weir_model_field *field)
{
    static const uint64_t zero;
    const void *value = field->descriptor->default_value;
    const char *array = weir_c_default_array(message, field);
    if (weir_field_is_number(field->descriptor))
        return number_literal(field, value ? value : &zero);
    if (field->descriptor->type == PROTOBUF_C_TYPE_BYTES)
        return array ? weir_text("{%zu, (uint8_t *)%s}", ((const ProtobufCBinaryData *)value)->len,
                                 array)
                     : "{0, NULL}";
    if (array)
        return array;
    return value ? "protobuf_c_empty_string" : "NULL";
}

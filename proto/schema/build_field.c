#include <stdlib.h>

#include "schema/loader.h"
#include "json/number.h"

/* From FieldDescriptorProto. */
enum {
    LABEL_OPTIONAL = 1,
    LABEL_REQUIRED = 2,
    LABEL_REPEATED = 3,
    TYPE_GROUP = 10
};

enum {
    MAX_FIELD_NUMBER = (1 << 29) - 1
};

/* By FieldDescriptorProto.Type, which starts at 1. */
static const ProtobufCType types[] = {
    PROTOBUF_C_TYPE_DOUBLE,   PROTOBUF_C_TYPE_FLOAT,   PROTOBUF_C_TYPE_INT64,
    PROTOBUF_C_TYPE_UINT64,   PROTOBUF_C_TYPE_INT32,   PROTOBUF_C_TYPE_FIXED64,
    PROTOBUF_C_TYPE_FIXED32,  PROTOBUF_C_TYPE_BOOL,    PROTOBUF_C_TYPE_STRING,
    PROTOBUF_C_TYPE_MESSAGE,  PROTOBUF_C_TYPE_MESSAGE, PROTOBUF_C_TYPE_BYTES,
    PROTOBUF_C_TYPE_UINT32,   PROTOBUF_C_TYPE_ENUM,    PROTOBUF_C_TYPE_SFIXED32,
    PROTOBUF_C_TYPE_SFIXED64, PROTOBUF_C_TYPE_SINT32,  PROTOBUF_C_TYPE_SINT64,
};

static bool is_proto3(const weir_symbol *owner)
{
    return strcmp(owner->file->syntax, "proto3") == 0;
}

static void set_label(const weir_symbol *owner, const Weir__Descriptor__Field *source,
                      weir_field *field)
{
    if (source->label == LABEL_REPEATED) {
        const Weir__Descriptor__FieldOptions *options = source->options;
        bool packed = options && options->has_packed ? options->packed : is_proto3(owner);
        field->label = PROTOBUF_C_LABEL_REPEATED;
        field->flags = packed && weir_field_is_number(field) ? PROTOBUF_C_FIELD_FLAG_PACKED : 0;
    } else if (source->label == LABEL_REQUIRED) {
        field->label = PROTOBUF_C_LABEL_REQUIRED;
    } else if (source->has_oneof_index) {
        /* A proto3 `optional` field is declared as a oneof, and gets a `has_` member instead. */
        field->label = PROTOBUF_C_LABEL_OPTIONAL;
        field->flags = source->proto3_optional ? 0 : PROTOBUF_C_FIELD_FLAG_ONEOF;
    } else {
        bool implicit = is_proto3(owner) || weir_symbol_is_map_entry(owner);
        field->label = implicit ? PROTOBUF_C_LABEL_NONE : PROTOBUF_C_LABEL_OPTIONAL;
    }
}

/* protoc writes a bytes field's default with C's escapes. Unescapes it in place. */
static size_t unescape(char *text)
{
    static const char letters[] = "nrt";
    static const char controls[] = "\n\r\t";
    size_t size = 0;
    for (const char *at = text; *at;) {
        if (*at != '\\' || at[1] == '\0') {
            text[size++] = *at++;
        } else if (strspn(++at, "01234567") >= 3) {
            text[size++] = (char)((at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0'));
            at += 3;
        } else {
            const char *letter = strchr(letters, *at);
            text[size++] = *(letter ? &controls[letter - letters] : at);
            at++;
        }
    }
    return size;
}

/* The named value, or else the first. */
static int32_t enum_default(const Weir__Descriptor__Enum *values, const char *name)
{
    for (size_t i = 0; *name && i < values->n_values; i++) {
        if (strcmp(values->values[i]->name, name) == 0)
            return values->values[i]->number;
    }
    return values->n_values ? values->values[0]->number : 0;
}

static const void *parse_default(weir_schema *schema, const Weir__Descriptor__Field *source,
                                 const weir_field *field, const weir_symbol *target)
{
    char *text = weir_schema_take(schema, source->default_value.len + 1, 1);
    if (source->default_value.len > 0)
        memcpy(text, source->default_value.data, source->default_value.len);
    void *value = weir_schema_take(schema, 1, weir_element_size(field));

    if (field->type == PROTOBUF_C_TYPE_STRING)
        return text;
    if (field->type == PROTOBUF_C_TYPE_BYTES)
        *(ProtobufCBinaryData *)value = (ProtobufCBinaryData){unescape(text), (uint8_t *)text};
    else if (target)
        *(int32_t *)value = enum_default(target->source.enumeration, text);
    else if (field->type == PROTOBUF_C_TYPE_BOOL)
        *(protobuf_c_boolean *)value = strcmp(text, "true") == 0;
    else if (field->type == PROTOBUF_C_TYPE_DOUBLE)
        *(double *)value = weir_strtod(text);
    else if (field->type == PROTOBUF_C_TYPE_FLOAT)
        *(float *)value = (float)weir_strtod(text);
    else
        weir_element_set_bits(field, value, strtoull(text, NULL, 10)); /* wraps if negative */
    return value;
}

static void set_default(weir_schema *schema, const Weir__Descriptor__Field *source,
                        weir_field *field, const weir_symbol *target)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE || weir_field_is_repeated(field))
        return;
    if (field->label == PROTOBUF_C_LABEL_NONE)
        field->default_value =
            field->type == PROTOBUF_C_TYPE_STRING ? protobuf_c_empty_string : NULL;
    else if (source->has_default_value || field->type == PROTOBUF_C_TYPE_ENUM)
        field->default_value = parse_default(schema, source, field, target);
}

static void set_target(const weir_symbol *owner, const Weir__Descriptor__Field *source,
                       weir_field *field, const weir_symbol *target)
{
    field->descriptor = &target->built;
    if (strcmp(target->name, "google.protobuf.Value") == 0 ||
        strcmp(target->name, "google.protobuf.NullValue") == 0)
        field->reserved_flags |= WEIR_FIELD_TAKES_NULL;
    if (field->type != PROTOBUF_C_TYPE_MESSAGE)
        return;
    if (source->type == TYPE_GROUP)
        field->reserved_flags |= WEIR_FIELD_GROUP;
    if (weir_field_is_repeated(field) && weir_symbol_is_map_entry(target))
        field->reserved_flags |= WEIR_FIELD_MAP;
    if (weir_symbol_is_map_entry(owner))
        field->reserved_flags |= WEIR_FIELD_MAP_VALUE;
}

static char *lower_camel(weir_schema *schema, const char *name)
{
    char *camel = weir_schema_take(schema, strlen(name) + 1, 1);
    char *out = camel;
    for (const char *at = name; *at; at++) {
        bool raise = at > name && at[-1] == '_' && *at >= 'a';
        if (*at != '_')
            *out++ = (char)(raise ? *at - 'a' + 'A' : *at);
    }
    return camel;
}

static bool is_well_formed(const weir_symbol *owner, const Weir__Descriptor__Field *source)
{
    return source->number >= 1 && source->number <= MAX_FIELD_NUMBER && source->type >= 1 &&
           source->type <= WEIR_COUNT(types) && source->label >= LABEL_OPTIONAL &&
           source->label <= LABEL_REPEATED &&
           (!source->has_oneof_index || source->oneof_index < owner->source.message->n_oneofs);
}

weir_error *weir_build_field(weir_schema *schema, const weir_symbol *owner,
                             const Weir__Descriptor__Field *source, weir_field *field)
{
    weir_error *error = weir_schema_check_name(source->name);
    if (error)
        return error;
    if (!is_well_formed(owner, source))
        return weir_schema_refuse("field %s has a bad number, type, label or oneof", source->name);
    *field = (weir_field){
        .name = source->name,
        .id = source->number,
        .type = types[source->type - 1],
        .reserved2 = source->json_name ? source->json_name : lower_camel(schema, source->name),
    };
    set_label(owner, source, field);

    const weir_symbol *target = NULL;
    if (field->type == PROTOBUF_C_TYPE_MESSAGE || field->type == PROTOBUF_C_TYPE_ENUM) {
        bool is_enum = field->type == PROTOBUF_C_TYPE_ENUM;
        target = weir_schema_find(schema, source->type_name,
                                  is_enum ? WEIR_SYMBOL_ENUM : WEIR_SYMBOL_MESSAGE);
        if (!target)
            return weir_schema_refuse("the type of field %s is not declared", source->name);
        set_target(owner, source, field, target);
    }
    set_default(schema, source, field, target);
    return NULL;
}

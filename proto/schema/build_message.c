/* A message's descriptor, with a layout for its struct and a default instance. */
#include <stdlib.h>

#include "schema/loader.h"

enum {
    WORD = 8
};

/* Every member takes whole words. A oneof has a word for its case, and room for any value. */
static size_t lay_out(weir_schema *schema, const Weir__Descriptor__Message *source,
                      weir_field *fields)
{
    unsigned *oneofs = weir_schema_take(schema, source->n_oneofs, sizeof *oneofs);
    unsigned size = sizeof(ProtobufCMessage);
    for (size_t i = 0; i < source->n_fields; i++) {
        weir_field *field = &fields[i];
        if (weir_field_is_in_oneof(field)) {
            unsigned *oneof = &oneofs[source->fields[i]->oneof_index];
            if (*oneof == 0) {
                *oneof = size;
                size += WORD + (unsigned)sizeof(ProtobufCBinaryData);
            }
            field->quantifier_offset = *oneof;
            field->offset = *oneof + WORD;
            continue;
        }
        if (weir_field_is_repeated(field) || weir_field_has_flag(field)) {
            field->quantifier_offset = size;
            size += WORD;
        }
        field->offset = size;
        size += weir_element_size(field) > WORD ? 2 * WORD : WORD;
    }
    return size;
}

static int by_number(const void *left, const void *right)
{
    return (int)((const weir_field *)left)->id - (int)((const weir_field *)right)->id;
}

static int by_name(const void *left, const void *right, void *fields)
{
    const weir_field *all = fields;
    return strcmp(all[*(const unsigned *)left].name, all[*(const unsigned *)right].name);
}

static const unsigned *index_by_name(weir_schema *schema, weir_field *fields, unsigned count)
{
    unsigned *index = weir_schema_take(schema, count, sizeof *index);
    for (unsigned i = 0; i < count; i++)
        index[i] = i;
    qsort_r(index, count, sizeof *index, by_name, fields);
    return index;
}

static const ProtobufCMessage *make_defaults(weir_schema *schema,
                                             const ProtobufCMessageDescriptor *type)
{
    ProtobufCMessage *defaults = weir_schema_take(schema, 1, type->sizeof_message);
    defaults->descriptor = type;
    for (unsigned i = 0; i < type->n_fields; i++) {
        const weir_field *field = &type->fields[i];
        const void *value = field->default_value;
        if (value && !weir_field_is_in_oneof(field))
            memcpy(weir_field_member(defaults, field),
                   field->type == PROTOBUF_C_TYPE_STRING ? (const void *)&value : value,
                   weir_element_size(field));
    }
    return defaults;
}

static bool is_pair(const ProtobufCMessageDescriptor *type)
{
    return type->n_fields == 2 && type->fields[0].id == 1 && type->fields[1].id == 2 &&
           type->fields[0].label == PROTOBUF_C_LABEL_NONE &&
           type->fields[1].label == PROTOBUF_C_LABEL_NONE;
}

static bool is_pair_of(const ProtobufCMessageDescriptor *type, ProtobufCType first,
                       ProtobufCType second)
{
    return is_pair(type) && type->fields[0].type == first && type->fields[1].type == second;
}

static bool is_map_entry(const ProtobufCMessageDescriptor *type)
{
    if (!is_pair(type))
        return false;
    ProtobufCType key = type->fields[0].type;
    return key <= PROTOBUF_C_TYPE_FIXED64 || key == PROTOBUF_C_TYPE_BOOL ||
           key == PROTOBUF_C_TYPE_STRING;
}

static bool is_oneof_of(const ProtobufCMessageDescriptor *type, unsigned count)
{
    for (unsigned i = 0; i < type->n_fields; i++) {
        if (!weir_field_is_in_oneof(&type->fields[i]))
            return false;
    }
    return type->n_fields == count;
}

static bool is_unwrapped(const char *name)
{
    static const char *const names[] = {
        "Struct",     "ListValue",   "DoubleValue", "FloatValue",  "Int64Value", "UInt64Value",
        "Int32Value", "UInt32Value", "BoolValue",   "StringValue", "BytesValue",
    };
    for (size_t i = 0; i < WEIR_COUNT(names); i++) {
        if (strcmp(name, names[i]) == 0)
            return true;
    }
    return false;
}

/* A well-known name counts only with the fields that its JSON form reads. */
static weir_json_form json_form(const ProtobufCMessageDescriptor *type)
{
    static const char package[] = "google.protobuf.";
    if (strncmp(type->name, package, strlen(package)) != 0)
        return WEIR_JSON_OBJECT;
    const char *name = type->name + strlen(package);
    bool is_time = is_pair_of(type, PROTOBUF_C_TYPE_INT64, PROTOBUF_C_TYPE_INT32);

    if (is_time && strcmp(name, "Timestamp") == 0)
        return WEIR_JSON_TIMESTAMP;
    if (is_time && strcmp(name, "Duration") == 0)
        return WEIR_JSON_DURATION;
    if (is_pair_of(type, PROTOBUF_C_TYPE_STRING, PROTOBUF_C_TYPE_BYTES) && strcmp(name, "Any") == 0)
        return WEIR_JSON_ANY;
    if (is_oneof_of(type, 6) && strcmp(name, "Value") == 0)
        return WEIR_JSON_VALUE;
    if (type->n_fields == 1 && strcmp(name, "FieldMask") == 0 &&
        weir_field_is_repeated(type->fields) && type->fields->type == PROTOBUF_C_TYPE_STRING)
        return WEIR_JSON_FIELD_MASK;
    if (type->n_fields == 1 && !weir_field_is_in_oneof(type->fields) && is_unwrapped(name))
        return WEIR_JSON_UNWRAPPED;
    return WEIR_JSON_OBJECT;
}

static weir_message_traits *make_traits(weir_schema *schema, const ProtobufCMessageDescriptor *type)
{
    weir_message_traits *traits = weir_schema_take(schema, 1, sizeof *traits);
    traits->defaults = make_defaults(schema, type);
    traits->schema = schema;
    traits->json_form = json_form(type);
    for (unsigned i = 0; i < type->n_fields; i++)
        traits->has_required |= type->fields[i].label == PROTOBUF_C_LABEL_REQUIRED;
    return traits;
}

weir_error *weir_build_message(weir_schema *schema, weir_symbol *symbol)
{
    const Weir__Descriptor__Message *source = symbol->source.message;
    unsigned count = (unsigned)source->n_fields;
    weir_field *fields = weir_schema_take(schema, count + 1, sizeof *fields);
    for (unsigned i = 0; i < count; i++) {
        weir_error *error = weir_build_field(schema, symbol, source->fields[i], &fields[i]);
        if (error)
            return error;
    }
    size_t size = lay_out(schema, source, fields);
    qsort(fields, count, sizeof *fields, by_number);
    for (unsigned i = 1; i < count; i++) {
        if (fields[i].id == fields[i - 1].id)
            return weir_schema_refuse("two fields have the number %u", fields[i].id);
    }

    ProtobufCMessageDescriptor *type = &symbol->built.message;
    *type = (ProtobufCMessageDescriptor){
        .magic = PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC,
        .name = symbol->name,
        .short_name = source->name,
        .c_name = source->name,
        .package_name = symbol->file->package,
        .sizeof_message = size,
        .n_fields = count,
        .fields = fields,
        .fields_sorted_by_name = index_by_name(schema, fields, count),
    };
    type->field_ranges =
        weir_schema_ranges(schema, &fields->id, sizeof *fields, count, &type->n_field_ranges);
    type->reserved1 = make_traits(schema, type);
    if (weir_symbol_is_map_entry(symbol) && !is_map_entry(type))
        return weir_schema_refuse("a map's entry must be a key and a value");
    return NULL;
}

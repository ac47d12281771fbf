/* Writes out, as constants, the descriptors that weir_schema_load() built. */
#include "plugin/print.h"

static void print_ranges(weir_buffer *out, const weir_model_type *type,
                         const ProtobufCIntRange *ranges, unsigned count)
{
    weir_print(out, "static const ProtobufCIntRange %s__ranges[] = {", type->symbol);
    for (unsigned i = 0; i <= count; i++)
        weir_print(out, "%s{%d, %u}", i ? ", " : "", ranges[i].start_value, ranges[i].orig_index);
    weir_print(out, "};\n\n");
}

static void print_names(weir_buffer *out, const char *name, const char *short_name,
                        const weir_model_type *type, const char *package)
{
    weir_print(out,
               "    .name = \"%s\",\n    .short_name = \"%s\",\n    .c_name = \"%s\",\n"
               "    .package_name = \"%s\",\n",
               name, short_name, type->name, package);
}

static void print_enum(weir_buffer *out, const weir_model_enum *values)
{
    const ProtobufCEnumDescriptor *built = values->descriptor;
    const char *symbol = values->type.symbol;
    weir_print(out, "static const ProtobufCEnumValue %s__values[] = {\n", symbol);
    for (unsigned i = 0; i < built->n_values; i++)
        weir_print(out, "    {\"%s\", \"%s__%s\", %d},\n", built->values[i].name,
                   values->type.macro, built->values[i].name, built->values[i].value);
    weir_print(out, "};\n\nstatic const ProtobufCEnumValueIndex %s__by_name[] = {\n", symbol);
    for (unsigned i = 0; i < built->n_value_names; i++)
        weir_print(out, "    {\"%s\", %u},\n", built->values_by_name[i].name,
                   built->values_by_name[i].index);
    weir_print(out, "};\n\n");
    print_ranges(out, &values->type, built->value_ranges, built->n_value_ranges);

    weir_print(out,
               "const ProtobufCEnumDescriptor %s__descriptor = {\n"
               "    .magic = PROTOBUF_C__ENUM_DESCRIPTOR_MAGIC,\n",
               symbol);
    print_names(out, built->name, built->short_name, &values->type, built->package_name);
    weir_print(out,
               "    .n_values = %u,\n    .values = %s__values,\n"
               "    .n_value_names = %u,\n    .values_by_name = %s__by_name,\n"
               "    .n_value_ranges = %u,\n    .value_ranges = %s__ranges,\n};\n\n",
               built->n_values, symbol, built->n_value_names, symbol, built->n_value_ranges,
               symbol);
}

static void print_default_array(weir_buffer *out, const weir_model_message *message,
                                const weir_model_field *field)
{
    const char *array = weir_c_default_array(message, field);
    if (!array)
        return;
    const void *value = field->descriptor->default_value;
    ProtobufCBinaryData bytes = weir_element_bytes(
        field->descriptor,
        field->descriptor->type == PROTOBUF_C_TYPE_STRING ? (const void *)&value : value);
    weir_print(out, "const char %s[] = %s;\n", array, weir_c_string(bytes.data, bytes.len));
}

static const char *default_address(const weir_model_message *message, const weir_model_field *field)
{
    const char *value = weir_c_default(message, field);
    if (field->descriptor->type == PROTOBUF_C_TYPE_STRING)
        return value;
    return weir_text("(const %s[]){%s}", weir_c_type(field), value);
}

static void print_field(weir_buffer *out, const weir_model_message *message,
                        const weir_model_field *field)
{
    static const char *const labels[] = {"REQUIRED", "OPTIONAL", "REPEATED", "NONE"};
    static const char *const types[] = {"INT32",    "SINT32", "SFIXED32", "INT64",  "SINT64",
                                        "SFIXED64", "UINT32", "FIXED32",  "UINT64", "FIXED64",
                                        "FLOAT",    "DOUBLE", "BOOL",     "ENUM",   "STRING",
                                        "BYTES",    "MESSAGE"};
    const weir_field *built = field->descriptor;
    const char *json_name = weir_field_json_name(built);
    weir_print(out,
               "    {\n        .name = \"%s\",\n        .id = %u,\n"
               "        .label = PROTOBUF_C_LABEL_%s,\n        .type = PROTOBUF_C_TYPE_%s,\n"
               "        .offset = offsetof(%s, %s),\n",
               built->name, built->id, labels[built->label], types[built->type], message->type.name,
               field->member);
    if (field->quantifier)
        weir_print(out, "        .quantifier_offset = offsetof(%s, %s),\n", message->type.name,
                   field->quantifier);
    if (field->target)
        weir_print(out, "        .descriptor = &%s__descriptor,\n", field->target->symbol);
    if (built->default_value)
        weir_print(out, "        .default_value = %s,\n", default_address(message, field));
    if (built->flags || built->reserved_flags)
        weir_print(out, "        .flags = %u,\n        .reserved_flags = %u,\n", built->flags,
                   built->reserved_flags);
    weir_print(out, "        .reserved2 = (void *)%s,\n    },\n",
               weir_c_string(json_name, strlen(json_name)));
}

static void print_fields(weir_buffer *out, const weir_model_message *message)
{
    const ProtobufCMessageDescriptor *built = message->descriptor;
    for (size_t i = 0; i < message->field_count; i++)
        print_default_array(out, message, &message->fields[i]);
    weir_print(out, "static const ProtobufCFieldDescriptor %s__fields[] = {\n",
               message->type.symbol);
    for (unsigned i = 0; i < built->n_fields; i++)
        print_field(out, message, weir_model_field_of(message, &built->fields[i]));
    weir_print(out, "};\n\nstatic const unsigned %s__by_name[] = {", message->type.symbol);
    for (unsigned i = 0; i < built->n_fields; i++)
        weir_print(out, "%s%u", i ? ", " : "", built->fields_sorted_by_name[i]);
    weir_print(out, "};\n");
    print_ranges(out, &message->type, built->field_ranges, built->n_field_ranges);
}

static void print_traits(weir_buffer *out, const weir_model_message *message)
{
    const weir_message_traits *traits = weir_traits_of(message->descriptor);
    const char *symbol = message->type.symbol;
    weir_print(out, "static const %s %s__defaults = %s__INIT;\n\n", message->type.name, symbol,
               message->type.macro);
    weir_print(out,
               "static void %s__reset(ProtobufCMessage *message)\n{\n"
               "    *(%s *)message = %s__defaults;\n}\n\n",
               symbol, message->type.name, symbol);
    weir_print(out,
               "static const weir_message_traits %s__traits = {\n"
               "    .defaults = &%s__defaults.base,\n    .json_form = (weir_json_form)%d,\n"
               "    .has_required = %s,\n};\n\n",
               symbol, symbol, traits->json_form, traits->has_required ? "true" : "false");
}

static void print_message(weir_buffer *out, const weir_model_message *message)
{
    const ProtobufCMessageDescriptor *built = message->descriptor;
    const char *symbol = message->type.symbol;
    if (built->n_fields > 0)
        print_fields(out, message);
    print_traits(out, message);

    weir_print(out,
               "const ProtobufCMessageDescriptor %s__descriptor = {\n"
               "    .magic = PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC,\n",
               symbol);
    print_names(out, built->name, built->short_name, &message->type, built->package_name);
    weir_print(out, "    .sizeof_message = sizeof(%s),\n", message->type.name);
    if (built->n_fields > 0)
        weir_print(out,
                   "    .n_fields = %u,\n    .fields = %s__fields,\n"
                   "    .fields_sorted_by_name = %s__by_name,\n"
                   "    .n_field_ranges = %u,\n    .field_ranges = %s__ranges,\n",
                   built->n_fields, symbol, symbol, built->n_field_ranges, symbol);
    weir_print(out, "    .message_init = %s__reset,\n    .reserved1 = (void *)&%s__traits,\n};\n\n",
               symbol, symbol);
}

/* The file's own description, less its comments. */
static void print_encoded(weir_buffer *out, const weir_model_file *file)
{
    Weir__Descriptor__File bare = *file->source;
    bare.source = NULL;
    weir_buffer encoded = {0};
    weir_error_unref(weir_message_encode(WEIR_PROTOBUF, &bare.base, &encoded)); /* it was decoded */
    weir_print(out, "static const unsigned char %s__encoded[] = {", file->symbol);
    for (size_t i = 0; i < encoded.size; i++)
        weir_print(out, "%s%u,", i % 24 == 0 ? "\n    " : "", encoded.data[i]);
    weir_print(out, "\n};\n\n");
    weir_buffer_free(&encoded);
}

static void print_file(weir_buffer *out, const weir_model_file *file)
{
    const char *symbol = file->symbol;
    print_encoded(out, file);
    weir_print(out,
               "weir_proto_file %s = {\n    .encoded = %s__encoded,\n"
               "    .encoded_size = sizeof %s__encoded,\n"
               "    .imports = (const weir_proto_file *const[]){\n",
               symbol, symbol, symbol);
    for (size_t i = 0; i < file->source->n_imports; i++)
        weir_print(out, "        &%s,\n", file->imports[i]->symbol);
    weir_print(out, "        NULL,\n    },\n"
                    "    .messages = (const ProtobufCMessageDescriptor *const[]){\n");
    for (const weir_model_message *message = file->messages; message; message = message->next)
        weir_print(out, "        &%s__descriptor,\n", message->type.symbol);
    weir_print(out,
               "        NULL,\n    },\n};\n\n"
               "__attribute__((constructor)) static void %s__register(void)\n{\n"
               "    weir_proto_file_register(&%s);\n}\n",
               symbol, symbol);
}

void weir_print_descriptors(weir_buffer *out, const weir_model_file *file)
{
    for (const weir_model_enum *values = file->enums; values; values = values->next)
        print_enum(out, values);
    for (const weir_model_message *message = file->messages; message; message = message->next)
        print_message(out, message);
    print_file(out, file);
}

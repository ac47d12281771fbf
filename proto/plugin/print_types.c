/* The enums and structs of a header, as protobuf-c lays them out. */
#include "plugin/print.h"

static void print_enum_end(weir_buffer *out, const char *type)
{
    weir_print(out, "    %s__IS_INT_SIZE = INT_MAX\n} %s;\n\n", type, type);
}

static void print_descriptor_name(weir_buffer *out, const weir_model_type *type, const char *kind)
{
    weir_print(out, "extern const ProtobufC%sDescriptor %s__descriptor;\n", kind, type->symbol);
    if (strcmp(type->symbol, type->stem) != 0)
        weir_print(out, "#define %s__descriptor %s__descriptor\n", type->stem, type->symbol);
}

static void print_enum(weir_buffer *out, const weir_model_enum *values)
{
    weir_print_comment(out, "", values->type.comment);
    weir_print(out, "typedef enum %s {\n", values->type.name);
    for (size_t i = 0; i < values->source->n_values; i++) {
        weir_print_comment(out, "    ", values->constants[i].comment);
        weir_print(out, "    %s = %d,\n", values->constants[i].name,
                   values->source->values[i]->number);
    }
    print_enum_end(out, values->type.name);
}

static void print_cases(weir_buffer *out, const weir_model_message *message,
                        const weir_model_oneof *oneof)
{
    weir_print(out, "typedef enum %s {\n    %s = 0,\n", oneof->type, oneof->not_set);
    for (size_t i = 0; i < message->field_count; i++) {
        const weir_model_field *field = &message->fields[i];
        if (field->oneof == oneof)
            weir_print(out, "    %s = %u,\n", field->constant, field->descriptor->id);
    }
    print_enum_end(out, oneof->type);
}

static void print_members(weir_buffer *out, const weir_model_message *message,
                          const weir_model_oneof *oneof)
{
    const char *indent = oneof ? "        " : "    ";
    for (size_t i = 0; i < message->field_count; i++) {
        const weir_model_field *field = &message->fields[i];
        bool repeated = weir_field_is_repeated(field->descriptor);
        if (field->oneof != oneof)
            continue;
        weir_print_comment(out, indent, field->comment);
        if (field->quantifier && !oneof)
            weir_print(out, "    %s %s;\n", repeated ? "size_t" : "protobuf_c_boolean",
                       field->quantifier);
        weir_print(out, "%s%s%s%s;\n", indent, weir_c_type(field), repeated ? "*" : "",
                   field->member);
    }
}

static void print_initialiser(weir_buffer *out, const weir_model_message *message)
{
    weir_print(out, "#define %s__INIT \\\n    {PROTOBUF_C_MESSAGE_INIT(&%s__descriptor)",
               message->type.macro, message->type.symbol);
    for (size_t i = 0; i < message->field_count; i++) {
        const weir_model_field *field = &message->fields[i];
        if (weir_field_is_repeated(field->descriptor))
            weir_print(out, ", 0, NULL");
        else if (!field->oneof)
            weir_print(out, ", %s%s", field->quantifier ? "0, " : "",
                       weir_c_default(message, field));
    }
    for (size_t i = 0; i < message->oneof_count; i++) {
        const weir_model_oneof *oneof = &message->oneofs[i];
        if (oneof->first)
            weir_print(out, ", %s, {%s}", oneof->not_set, weir_c_default(message, oneof->first));
    }
    weir_print(out, "}\n\n");
}

static void print_struct(weir_buffer *out, const weir_model_message *message)
{
    for (size_t i = 0; i < message->oneof_count; i++) {
        if (message->oneofs[i].first)
            print_cases(out, message, &message->oneofs[i]);
    }
    weir_print_comment(out, "", message->type.comment);
    weir_print(out, "struct %s {\n    ProtobufCMessage base;\n", message->type.name);
    print_members(out, message, NULL);
    for (size_t i = 0; i < message->oneof_count; i++) {
        const weir_model_oneof *oneof = &message->oneofs[i];
        if (!oneof->first)
            continue;
        weir_print_comment(out, "    ", oneof->comment);
        weir_print(out, "    %s %s;\n    union {\n", oneof->type, oneof->member);
        print_members(out, message, oneof);
        weir_print(out, "    };\n");
    }
    weir_print(out, "};\n");
    for (size_t i = 0; i < message->field_count; i++) {
        const char *array = weir_c_default_array(message, &message->fields[i]);
        if (array)
            weir_print(out, "extern const char %s[];\n", array);
    }
    print_initialiser(out, message);
}

void weir_print_types(weir_buffer *out, const weir_model_file *file)
{
    for (const weir_model_message *message = file->messages; message; message = message->next)
        weir_print(out, "typedef struct %s %s;\n", message->type.name, message->type.name);
    weir_print(out, "\nextern weir_proto_file %s;\n", file->symbol);
    for (const weir_model_message *message = file->messages; message; message = message->next)
        print_descriptor_name(out, &message->type, "Message");
    for (const weir_model_enum *values = file->enums; values; values = values->next)
        print_descriptor_name(out, &values->type, "Enum");
    weir_print(out, "\n");

    for (const weir_model_enum *values = file->enums; values; values = values->next)
        print_enum(out, values);
    for (const weir_model_message *message = file->messages; message; message = message->next)
        print_struct(out, message);
}

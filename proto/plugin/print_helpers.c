/* What a header offers for each message: a literal, a checked accessor, getters, and streams of
 * its repeated fields. */
#include "message/map.h"
#include "plugin/print.h"

static bool is_pointer(const weir_model_field *field)
{
    ProtobufCType type = field->descriptor->type;
    return type == PROTOBUF_C_TYPE_MESSAGE || type == PROTOBUF_C_TYPE_STRING;
}

/* A condition: the member is not all zero. */
static const char *is_given(const weir_model_field *field)
{
    bool is_bytes = field->descriptor->type == PROTOBUF_C_TYPE_BYTES;
    return weir_text("message->%s%s != 0", field->member, is_bytes ? ".len" : "");
}

static const char *is_written(const char *member)
{
    return weir_text("weir_literal_sets(text, \"%s\")", member);
}

static void print_field_completion(weir_buffer *out, const weir_model_message *message,
                                   const weir_model_field *field)
{
    const weir_field *descriptor = field->descriptor;
    const char *member = field->member;
    if (field->oneof || weir_field_is_repeated(descriptor))
        return;
    if (descriptor->type == PROTOBUF_C_TYPE_STRING && descriptor->default_value)
        weir_print(out, "    if (!message->%s)\n        message->%s = %s;\n", member, member,
                   weir_c_default(message, field));
    if (!field->quantifier)
        return;
    weir_print(out, "    if ((%s || %s) && !%s)\n        message->%s = 1;\n", is_given(field),
               is_written(member), is_written(field->quantifier), field->quantifier);
    if (descriptor->default_value)
        weir_print(
            out,
            "    if (!message->%s)\n"
            "        message->%s = ((const %s *)weir_message_default(&%s__descriptor))->%s;\n",
            field->quantifier, member, message->type.name, message->type.symbol, member);
}

/* A pointer that is NULL chooses nothing, so that an absent value can be passed on. */
static void print_oneof_completion(weir_buffer *out, const weir_model_message *message,
                                   const weir_model_oneof *oneof)
{
    const char *any_is_given = NULL;

    weir_print(out, "    if (!message->%s && !%s) {\n        ", oneof->member,
               is_written(oneof->member));
    for (size_t i = 0; i < message->field_count; i++) {
        const weir_model_field *field = &message->fields[i];
        if (field->oneof != oneof)
            continue;
        weir_print(out, "if (%s%s)\n            message->%s = %s;\n        else ",
                   is_written(field->member),
                   is_pointer(field) ? weir_text(" && %s", is_given(field)) : "", oneof->member,
                   field->constant);
        any_is_given =
            any_is_given ? weir_text("%s || %s", any_is_given, is_given(field)) : is_given(field);
    }
    weir_print(out, "if (%s)\n            weir_literal_lacks_case(\"%s\", \"%s\");\n    }\n",
               any_is_given, message->descriptor->name, oneof->member);
}

/* A literal cannot list defaults before the user's values, as compilers warn of the override. So
 * an inline function fills in what was left out, and is folded away. A literal
 * whose name the system has taken, such as SEEK_SET, is left undefined. */
static void print_literal(weir_buffer *out, const weir_model_message *message)
{
    const weir_model_type *type = &message->type;
    weir_print(
        out, "static inline %s *%s__complete(%s *message, const char *text)\n{\n    (void)text;\n",
        type->name, type->stem, type->name);
    for (size_t i = 0; i < message->field_count; i++)
        print_field_completion(out, message, &message->fields[i]);
    for (size_t i = 0; i < message->oneof_count; i++) {
        if (message->oneofs[i].first)
            print_oneof_completion(out, message, &message->oneofs[i]);
    }
    weir_print(out,
               "    return message;\n}\n\n"
               "#ifndef %s\n#define %s(...) \\\n"
               "    (*%s__complete(&(%s){.base = PROTOBUF_C_MESSAGE_INIT(&%s__descriptor), "
               "__VA_ARGS__}, \\\n        #__VA_ARGS__))\n#endif\n\n",
               message->literal, message->literal, type->stem, type->name, type->symbol);
}

static void print_accessor(weir_buffer *out, const weir_model_message *message)
{
    weir_print(out,
               "static inline const %s *%s(weir_value value)\n{\n"
               "    return (const %s *)weir_as_message(value, &%s__descriptor);\n}\n\n",
               message->type.name, message->accessor, message->type.name, message->type.symbol);
}

static const char *helper_name(weir_model *model, const weir_model_message *message,
                               const char *before, const weir_model_field *field, const char *after)
{
    return weir_names_claim(&model->names,
                            weir_text("%s_%s%s%s", message->type.helpers, before,
                                      weir_snake_case(field->descriptor->name), after));
}

static const char *getter_fallback(const weir_model_message *message, const weir_model_field *field)
{
    if (field->descriptor->type == PROTOBUF_C_TYPE_MESSAGE)
        return weir_text("(%s)weir_message_default(&%s__descriptor)", weir_c_type(field),
                         field->target->symbol);
    if (field->descriptor->type == PROTOBUF_C_TYPE_STRING && !field->descriptor->default_value)
        return "\"\"";
    return weir_c_default(message, field);
}

static void print_getter(weir_buffer *out, weir_model *model, const weir_model_message *message,
                         const weir_model_field *field)
{
    const char *is_set = is_pointer(field) ? weir_text("message->%s", field->member) : NULL;
    if (field->oneof)
        is_set = weir_text("message->%s == %s%s%s", field->quantifier, field->constant,
                           is_set ? " && " : "", is_set ? is_set : "");
    else if (field->quantifier)
        is_set = weir_text("message->%s", field->quantifier);
    if (!is_set)
        return;
    weir_print(out,
               "static inline %s%s(const %s *message)\n{\n"
               "    if (%s)\n        return message->%s;\n"
               "    %sabsent = %s;\n    return absent;\n}\n\n",
               weir_c_type(field), helper_name(model, message, "get_", field, ""),
               message->type.name, is_set, field->member, weir_c_type(field),
               getter_fallback(message, field));
}

static void print_finder(weir_buffer *out, weir_model *model, const weir_model_message *message,
                         const weir_model_field *map)
{
    const weir_model_message *entry = weir_model_message_of(model, map->descriptor->descriptor);
    const weir_model_field *key = weir_model_field_of(entry, weir_map_key(map->descriptor));
    bool is_text = key->descriptor->type == PROTOBUF_C_TYPE_STRING;
    weir_print(out,
               "static inline const %s *%s(const %s *message, %skey)\n{\n"
               "    for (size_t i = message->%s; i-- > 0;) {\n"
               "        const %s *entry = message->%s[i];\n"
               "        if (%s)\n            return entry;\n    }\n    return NULL;\n}\n\n",
               entry->type.name, helper_name(model, message, "find_", map, ""), message->type.name,
               weir_c_type(key), map->quantifier, entry->type.name, map->member,
               is_text ? "strcmp(entry->key, key) == 0" : "entry->key == key");
}

static void print_streams(weir_buffer *out, weir_model *model, const weir_model_message *message,
                          const weir_model_field *field)
{
    weir_print(out,
               "static inline weir_flux *%s(const %s *message)\n{\n"
               "    return weir_flux_from_field(&message->base, %u);\n}\n\n",
               helper_name(model, message, "", field, "_flux"), message->type.name,
               field->descriptor->id);
    weir_print(out,
               "static inline weir_mono *%s(weir_flux *elements, const %s *rest)\n{\n"
               "    return weir_flux_collect_field(elements, &rest->base, %u);\n}\n\n",
               helper_name(model, message, "collect_", field, ""), message->type.name,
               field->descriptor->id);
}

void weir_print_helpers(weir_buffer *out, weir_model *model, const weir_model_message *message)
{
    weir_print(out, "/* ---- %s ---- */\n\n", message->descriptor->name);
    print_literal(out, message);
    print_accessor(out, message);
    for (size_t i = 0; i < message->field_count; i++) {
        const weir_model_field *field = &message->fields[i];
        if (weir_field_is_repeated(field->descriptor))
            print_streams(out, model, message, field);
        else
            print_getter(out, model, message, field);
        if (weir_field_is(field->descriptor, WEIR_FIELD_MAP))
            print_finder(out, model, message, field);
    }
    weir_print(out, "WEIR_PROTOBUF_C_FUNCTIONS(%s, %s)\n\n", message->type.name,
               message->type.stem);
}

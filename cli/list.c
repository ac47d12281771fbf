#include "remote.h"

#include "message/map.h"

#include <stdio.h>

/* The types to show, in the order in which they were first named. */
struct listing {
    const weir_cli_remote *remote;
    weir_words types;
};

static const char *mention(struct listing *self, const char *type)
{
    if (!weir_words_contain(&self->types, type))
        weir_words_add(&self->types, "%s", type);
    return type;
}

static const char *type_of(struct listing *self, const weir_field *field)
{
    static const char *const scalars[] = {
        "int32",  "sint32",  "sfixed32", "int64",  "sint64", "sfixed64", "uint32", "fixed32",
        "uint64", "fixed64", "float",    "double", "bool",   NULL,       "string", "bytes"};
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return mention(self, ((const ProtobufCMessageDescriptor *)field->descriptor)->name);
    if (field->type == PROTOBUF_C_TYPE_ENUM)
        return mention(self, ((const ProtobufCEnumDescriptor *)field->descriptor)->name);
    return scalars[field->type];
}

static void print_field(struct listing *self, const weir_field *field)
{
    static const char *const labels[] = {"required ", "optional ", "repeated ", ""};
    if (weir_field_is(field, WEIR_FIELD_MAP))
        printf("  map<%s, %s>", type_of(self, weir_map_key(field)),
               type_of(self, weir_map_value(field)));
    else
        printf("  %s%s", weir_field_is_in_oneof(field) ? "  " : labels[field->label],
               type_of(self, field));
    printf(" %s = %u;\n", field->name, field->id);
}

static bool share_oneof(const weir_field *first, const weir_field *second)
{
    return weir_field_is_in_oneof(second) && first->quantifier_offset == second->quantifier_offset;
}

/* All of it, at its first field. */
static void print_oneof(struct listing *self, const ProtobufCMessageDescriptor *type,
                        const weir_field *member)
{
    for (const weir_field *field = type->fields; field < member; field++) {
        if (share_oneof(member, field))
            return;
    }
    printf("  oneof {\n");
    for (const weir_field *field = member; field < type->fields + type->n_fields; field++) {
        if (share_oneof(member, field))
            print_field(self, field);
    }
    printf("  }\n");
}

/* The fields of such a type would mislead somebody who is about to write JSON. */
static const char *own_json_form(const ProtobufCMessageDescriptor *type)
{
    switch (weir_traits_of(type)->json_form) {
    case WEIR_JSON_UNWRAPPED:
        if (!weir_field_is_repeated(type->fields))
            return "the bare value";
        return weir_field_is(type->fields, WEIR_FIELD_MAP) ? "any object" : "any array";
    case WEIR_JSON_VALUE:
        return "any value";
    case WEIR_JSON_ANY:
        return "{\"@type\": \"type.googleapis.com/package.Message\", and its fields}";
    case WEIR_JSON_TIMESTAMP:
        return "\"2024-05-31T17:00:00Z\"";
    case WEIR_JSON_DURATION:
        return "\"1.5s\"";
    case WEIR_JSON_FIELD_MASK:
        return "\"user.displayName,photo\"";
    default:
        return NULL;
    }
}

static void print_message(struct listing *self, const ProtobufCMessageDescriptor *type)
{
    if (own_json_form(type)) {
        printf("\nmessage %s  // in JSON, %s\n", type->name, own_json_form(type));
        return;
    }
    printf("\nmessage %s {%s", type->name, type->n_fields ? "\n" : "");
    for (const weir_field *field = type->fields; field < type->fields + type->n_fields; field++) {
        if (weir_field_is_in_oneof(field))
            print_oneof(self, type, field);
        else
            print_field(self, field);
    }
    printf("}\n");
}

static void print_enum(const ProtobufCEnumDescriptor *type)
{
    printf("\nenum %s {\n", type->name);
    for (unsigned i = 0; i < type->n_values; i++)
        printf("  %s = %d;\n", type->values[i].name, type->values[i].value);
    printf("}\n");
}

/* Showing one type may add others. */
static void print_types(struct listing *self)
{
    for (size_t i = 0; i < self->types.count; i++) {
        const char *name = self->types.items[i];
        const ProtobufCMessageDescriptor *message = weir_schema_message(self->remote->schema, name);
        if (message)
            print_message(self, message);
        else
            print_enum(weir_schema_enum(self->remote->schema, name));
    }
}

static void print_method(struct listing *self, const weir_method *method)
{
    const Weir__Description *description = self->remote->description;
    weir_words unimplemented = {description->unimplemented, description->n_unimplemented};

    printf("%s(%s%s)", method->name, weir_shape_streams_requests(method->shape) ? "stream " : "",
           mention(self, method->request->name));
    if (method->shape == WEIR_FIRE_AND_FORGET)
        printf(" fire-and-forget");
    else
        printf(" returns (%s%s)", weir_shape_streams_replies(method->shape) ? "stream " : "",
               mention(self, method->reply->name));
    printf("%s\n", weir_words_contain(&unimplemented, method->name) ? "  // not implemented" : "");
}

static bool is_wanted(const weir_invocation *invocation, const weir_method *method)
{
    if (invocation->arguments.count == 1)
        return weir_cli_option(invocation, "all") || !weir_cli_is_built_in(method);
    const char *name = invocation->arguments.items[1];
    return weir_cli_names_method(name, method) ||
           weir_cli_names_method(name, &(weir_method){.name = method->interface->name});
}

static int print_listing(const weir_cli_remote *remote)
{
    const weir_invocation *invocation = remote->invocation;
    struct listing self = {.remote = remote};
    for (size_t i = 0; i < remote->method_count; i++) {
        if (is_wanted(invocation, remote->methods[i]))
            print_method(&self, remote->methods[i]);
    }
    const char *name = invocation->arguments.items[1];
    if (name &&
        (weir_schema_message(remote->schema, name) || weir_schema_enum(remote->schema, name)))
        mention(&self, name);
    if (self.types.count == 0 && name)
        return weir_cli_refuse_name(remote, name);
    if (self.types.count == 0)
        fprintf(stderr, "weir: it has only built-in methods, which --all shows\n");
    print_types(&self);
    weir_words_clear(&self.types);
    return WEIR_EXIT_OK;
}

static int list(const weir_invocation *invocation)
{
    weir_cli_remote remote;
    int status = weir_cli_connect(&remote, invocation);
    if (status == WEIR_EXIT_OK)
        status = print_listing(&remote);
    weir_cli_disconnect(&remote);
    return status;
}

const weir_command weir_list_command = {
    .name = "list",
    .usage = "URL-or-SERVICE [NAME]",
    .summary = "Show a running service's methods, and the messages that they use",
    .details = "NAME narrows it to one method, `service` or message of the .proto files.",
    .example = "weir list orders",
    .least_arguments = 1,
    .most_arguments = 2,
    .options = {WEIR_REMOTE_OPTIONS, {"all", 'a', NULL, "show the built-in methods too"}},
    .run = list,
};

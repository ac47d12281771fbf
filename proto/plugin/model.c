/* Gives everything its C name. Where names would collide, the later one gains underscores: within
 * a file, types come before services, and services before the helpers of messages. */
#include "plugin/model.h"

#include <ctype.h>
#include <uthash.h>

#include "plugin/comments.h"

/* The numbers of descriptor.proto's lists, for source paths. */
enum {
    FILE_MESSAGES = 4,
    FILE_ENUMS = 5,
    FILE_SERVICES = 6
};
enum {
    MESSAGE_FIELDS = 2,
    MESSAGE_MESSAGES = 3,
    MESSAGE_ENUMS = 4,
    MESSAGE_ONEOFS = 8
};
enum {
    ENUM_VALUES = 2,
    SERVICE_METHODS = 2
};

struct weir_model_entry {
    const void *descriptor;
    weir_model_type *type;
    UT_hash_handle hh;
};

/* One file, while its declarations are added. */
struct reader {
    weir_model *model;
    weir_model_file *file;
    weir_comments comments;
    const char *c_package;
    weir_model_enum **next_enum;
    weir_model_message **next_message;
};

static const char *join(const char *scope, const char *name)
{
    return *scope ? weir_text("%s.%s", scope, name) : name;
}

static const char *claim(struct reader *reader, const char *name)
{
    return weir_names_claim(&reader->model->names, name);
}

static const char *comment_at(const struct reader *reader, const weir_source_path *parent,
                              int32_t list, size_t index)
{
    weir_source_path path = weir_source_path_to(parent, list, index);
    return weir_comments_find(&reader->comments, &path);
}

/* With no package, short names could be the C library's: `service Clock`, say. */
static const char *helper_prefix(const struct reader *reader)
{
    return *reader->c_package ? weir_snake_case(reader->c_package) : "proto";
}

static const char *local_name(const struct reader *reader, const char *full_name)
{
    size_t length = strlen(reader->file->source->package);
    return full_name + length + (length > 0);
}

static void add_type(struct reader *reader, weir_model_type *type, const void *descriptor,
                     const char *full_name, const weir_source_path *path)
{
    const char *local = local_name(reader, full_name);
    const char *dotted = join(reader->c_package, local);
    type->name = claim(reader, weir_type_case(dotted));
    type->stem =
        weir_names_claim_stem(&reader->model->names, weir_symbol_case(dotted), "__descriptor");
    type->symbol = reader->file->in_library ? weir_text("weir_%s", type->stem) : type->stem;
    type->macro = weir_upper(type->stem);
    type->helpers = weir_text("%s_%s", helper_prefix(reader), weir_snake_case(local));
    type->comment = weir_comments_find(&reader->comments, path);

    struct weir_model_entry *entry = weir_lasting(1, sizeof *entry);
    entry->descriptor = descriptor;
    entry->type = type;
    HASH_ADD_PTR(reader->model->types, descriptor, entry);
}

static weir_model_type *find_type(const weir_model *model, const void *descriptor)
{
    struct weir_model_entry *entry;
    HASH_FIND_PTR(model->types, &descriptor, entry);
    return entry ? entry->type : NULL;
}

static void add_enum(struct reader *reader, const char *scope, const Weir__Descriptor__Enum *source,
                     weir_source_path path)
{
    weir_model_enum *added = weir_lasting(1, sizeof *added);
    *reader->next_enum = added;
    reader->next_enum = &added->next;
    added->source = source;
    added->descriptor = weir_schema_enum(reader->model->schema, join(scope, source->name));
    add_type(reader, &added->type, added->descriptor, added->descriptor->name, &path);
    added->constants = weir_lasting(source->n_values, sizeof *added->constants);
    for (size_t i = 0; i < source->n_values; i++) {
        const char *name = weir_text("%s__%s", added->type.macro, source->values[i]->name);
        added->constants[i].name = claim(reader, name);
        added->constants[i].comment = comment_at(reader, &path, ENUM_VALUES, i);
    }
}

static void join_oneof(struct reader *reader, weir_model_message *message, size_t index,
                       weir_names *members)
{
    weir_model_field *field = &message->fields[index];
    uint32_t which = message->source->fields[index]->oneof_index;
    const char *name = message->source->oneofs[which]->name;
    const char *macro =
        weir_text("%s__%s", message->type.macro, weir_upper(weir_symbol_case(name)));
    weir_model_oneof *oneof = &message->oneofs[which];
    if (!oneof->first) {
        oneof->first = field;
        oneof->member = weir_names_claim(members, weir_text("%s_case", weir_symbol_case(name)));
        oneof->type =
            claim(reader, weir_text("%s__%sCase", message->type.name, weir_type_case(name)));
        oneof->not_set = claim(reader, weir_text("%s__NOT_SET", macro));
    }
    field->oneof = oneof;
    field->quantifier = oneof->member;
    const char *own = weir_upper(weir_symbol_case(field->descriptor->name));
    field->constant = claim(reader, weir_text("%s_%s", macro, own));
}

/* Fields have the first pick of names, before the members that go with them. */
static void add_fields(struct reader *reader, weir_model_message *message,
                       const weir_source_path *path)
{
    weir_names members = {0};
    weir_names_claim(&members, "base");
    for (size_t i = 0; i < message->field_count; i++) {
        weir_model_field *field = &message->fields[i];
        field->descriptor = protobuf_c_message_descriptor_get_field(
            message->descriptor, message->source->fields[i]->number);
        field->member = weir_names_claim(&members, weir_lower(field->descriptor->name));
        field->comment = comment_at(reader, path, MESSAGE_FIELDS, i);
    }
    for (size_t i = 0; i < message->field_count; i++) {
        weir_model_field *field = &message->fields[i];
        if (weir_field_is_in_oneof(field->descriptor))
            join_oneof(reader, message, i, &members);
        else if (weir_field_is_repeated(field->descriptor))
            field->quantifier = weir_names_claim(&members, weir_text("n_%s", field->member));
        else if (weir_field_has_flag(field->descriptor))
            field->quantifier = weir_names_claim(&members, weir_text("has_%s", field->member));
    }
    for (size_t i = 0; i < message->oneof_count; i++)
        message->oneofs[i].comment = comment_at(reader, path, MESSAGE_ONEOFS, i);
    weir_names_clear(&members);
}

static void add_message(struct reader *reader, const char *scope,
                        const Weir__Descriptor__Message *source, weir_source_path path)
{
    weir_model_message *added = weir_lasting(1, sizeof *added);
    *reader->next_message = added;
    reader->next_message = &added->next;
    added->source = source;
    added->descriptor = weir_schema_message(reader->model->schema, join(scope, source->name));
    added->field_count = source->n_fields;
    added->fields = weir_lasting(source->n_fields, sizeof *added->fields);
    added->oneof_count = source->n_oneofs;
    added->oneofs = weir_lasting(source->n_oneofs, sizeof *added->oneofs);
    scope = added->descriptor->name;
    add_type(reader, &added->type, added->descriptor, scope, &path);
    claim(reader, weir_text("%s__INIT", added->type.macro));

    for (size_t i = 0; i < source->n_enums; i++)
        add_enum(reader, scope, source->enums[i], weir_source_path_to(&path, MESSAGE_ENUMS, i));
    for (size_t i = 0; i < source->n_messages; i++)
        add_message(reader, scope, source->messages[i],
                    weir_source_path_to(&path, MESSAGE_MESSAGES, i));
    add_fields(reader, added, &path);
}

static void add_methods(struct reader *reader, weir_model_service *service,
                        const weir_source_path *path)
{
    weir_names members = {0};
    service->method_count = service->descriptor->method_count;
    service->methods = weir_lasting(service->method_count, sizeof *service->methods);
    for (size_t i = 0; i < service->method_count; i++) {
        const weir_method *method = &service->descriptor->methods[i];
        const char *name = weir_snake_case(method->short_name);
        service->methods[i] = (weir_model_method){
            .descriptor = method,
            .request = weir_model_message_of(reader->model, method->request),
            .reply = weir_model_message_of(reader->model, method->reply),
            .member = weir_names_claim(&members, name),
            .stub = claim(reader, weir_text("%s_%s", service->name, name)),
            .comment = comment_at(reader, path, SERVICE_METHODS, i),
        };
    }
    weir_names_clear(&members);
}

/* Claims every name that is made from the service's, or none. */
static const char *claim_service_name(struct reader *reader, const char *name)
{
    static const char *const suffixes[] = {"",       "_interface", "_handlers",   "_connect",
                                           "_close", "_client",    "_from_client"};
    for (size_t i = 0; i < WEIR_COUNT(suffixes); i++) {
        const char *wanted = weir_text("%s%s", name, suffixes[i]);
        if (strcmp(claim(reader, wanted), wanted) != 0)
            return claim_service_name(reader, weir_text("%s_service", name));
    }
    return name;
}

static void add_services(struct reader *reader)
{
    weir_model_file *file = reader->file;
    file->service_count = file->source->n_services;
    file->services = weir_lasting(file->service_count, sizeof *file->services);
    for (size_t i = 0; i < file->service_count; i++) {
        const char *name = file->source->services[i]->name;
        weir_source_path path = weir_source_path_to(&(weir_source_path){0}, FILE_SERVICES, i);
        weir_model_service *service = &file->services[i];
        service->descriptor =
            weir_schema_interface(reader->model->schema, join(file->source->package, name));
        service->name = claim_service_name(
            reader, weir_text("%s_%s", helper_prefix(reader), weir_snake_case(name)));
        service->macro = claim(reader, weir_text("%s_ENDPOINTS", weir_upper(service->name)));
        service->comment = weir_comments_find(&reader->comments, &path);
        add_methods(reader, service, &path);
    }
}

static void finish_message(struct reader *reader, weir_model_message *message)
{
    const char *local = weir_snake_case(local_name(reader, message->descriptor->name));
    message->literal = claim(reader, weir_upper(message->type.helpers));
    message->accessor = claim(reader, weir_text("%s_as_%s", helper_prefix(reader), local));
    for (size_t i = 0; i < message->field_count; i++) {
        weir_model_field *field = &message->fields[i];
        field->target = find_type(reader->model, field->descriptor->descriptor);
    }
}

/* The files whose code is in the library. cmake/WeirGenerate.cmake has the same list. */
static bool is_in_library(const char *path)
{
    static const char paths[] =
        " weir/options google/protobuf/any google/protobuf/api google/protobuf/descriptor"
        " google/protobuf/duration google/protobuf/empty google/protobuf/field_mask"
        " google/protobuf/source_context google/protobuf/struct google/protobuf/timestamp"
        " google/protobuf/type google/protobuf/wrappers ";
    return strstr(paths, weir_text(" %s ", path)) != NULL;
}

static const char *identifier(const char *text)
{
    char *name = (char *)weir_text("%s", text);
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    return name;
}

static void name_file(struct reader *reader)
{
    weir_model_file *file = reader->file;
    const char *name = file->source->name;
    const char *dot = strrchr(name, '.');
    int length = (int)(dot && strcmp(dot, ".proto") == 0 ? (size_t)(dot - name) : strlen(name));
    file->path = weir_text("%.*s", length, name);
    file->in_library = is_in_library(file->path);
    file->include = weir_text("%s.weir.h", file->path);
    file->symbol =
        claim(reader, identifier(weir_text("weir_file_%s__%s", file->source->package, file->path)));
    file->imports = weir_lasting(file->source->n_imports, sizeof *file->imports);
    for (size_t i = 0; i < file->source->n_imports; i++)
        file->imports[i] = weir_model_find_file(reader->model, file->source->imports[i]);
}

static void add_file(weir_model *model, const Weir__Descriptor__File *source)
{
    weir_model_file *file = &model->files[model->file_count++];
    const Weir__Descriptor__CFileOptions *options =
        source->options ? source->options->protobuf_c : NULL;
    struct reader reader = {
        .model = model,
        .file = file,
        .comments = weir_comments_index(source->source),
        .c_package = options && options->c_package ? options->c_package : source->package,
        .next_enum = &file->enums,
        .next_message = &file->messages,
    };
    const weir_source_path root = {0};
    file->source = source;
    name_file(&reader);
    for (size_t i = 0; i < source->n_enums; i++)
        add_enum(&reader, source->package, source->enums[i],
                 weir_source_path_to(&root, FILE_ENUMS, i));
    for (size_t i = 0; i < source->n_messages; i++)
        add_message(&reader, source->package, source->messages[i],
                    weir_source_path_to(&root, FILE_MESSAGES, i));
    add_services(&reader);
    for (weir_model_message *message = file->messages; message; message = message->next)
        finish_message(&reader, message);
    weir_comments_clear(&reader.comments);
}

void weir_model_build(weir_model *model, const weir_schema *schema,
                      Weir__Descriptor__File *const *files, size_t count)
{
    *model = (weir_model){.schema = schema, .files = weir_lasting(count, sizeof *model->files)};
    for (size_t i = 0; i < count; i++)
        add_file(model, files[i]);
}

void weir_model_clear(weir_model *model)
{
    weir_names_clear(&model->names);
    HASH_CLEAR(hh, model->types);
}

const weir_model_file *weir_model_find_file(const weir_model *model, const char *name)
{
    for (size_t i = 0; i < model->file_count; i++) {
        if (strcmp(model->files[i].source->name, name) == 0)
            return &model->files[i];
    }
    return NULL;
}

const weir_model_message *weir_model_message_of(const weir_model *model,
                                                const ProtobufCMessageDescriptor *descriptor)
{
    weir_model_type *type = find_type(model, descriptor);
    return type ? WEIR_CONTAINER(type, weir_model_message, type) : NULL;
}

const weir_model_field *weir_model_field_of(const weir_model_message *message,
                                            const weir_field *descriptor)
{
    const weir_model_field *field = message->fields;
    while (field->descriptor != descriptor)
        field++;
    return field;
}

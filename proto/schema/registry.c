#include "schema/registry.h"

#include <stdatomic.h>

#include "codec/wire.h"

/* Newest first. The dynamic loader runs one constructor at a time, while any thread may read. */
static _Atomic(const weir_proto_file *) files;

void weir_proto_file_register(weir_proto_file *file)
{
    if (file->next || file == files) /* a shared library's copy resolves to the program's */
        return;
    file->next = files;
    files = file;
}

static const ProtobufCMessageDescriptor *find_in_file(const weir_proto_file *file, const char *name)
{
    for (const ProtobufCMessageDescriptor *const *type = file->messages; *type; type++) {
        if (strcmp((*type)->name, name) == 0)
            return *type;
    }
    return NULL;
}

const ProtobufCMessageDescriptor *
weir_find_message_type(const ProtobufCMessageDescriptor *neighbour, const char *name)
{
    const weir_schema *schema = weir_traits_of(neighbour)->schema;
    if (schema)
        return weir_schema_message(schema, name);
    const ProtobufCMessageDescriptor *type = NULL;
    for (const weir_proto_file *file = files; file && !type; file = file->next)
        type = find_in_file(file, name);
    return type;
}

struct description {
    weir_buffer *out;
    weir_buffer written; /* pointers to the files */
    bool has_any;
};

/* Writes a file once, after its imports. */
static void describe(struct description *description, const weir_proto_file *file)
{
    const weir_proto_file *const *written = (const void *)description->written.data;
    for (size_t i = 0; i < description->written.size / sizeof *written; i++) {
        if (written[i] == file)
            return;
    }
    weir_buffer_append(&description->written, &file, sizeof file);
    description->has_any |= find_in_file(file, "google.protobuf.Any") != NULL;
    for (const weir_proto_file *const *import = file->imports; *import; import++)
        describe(description, *import);

    uint8_t head[16];
    size_t size = weir_varint_write(head, weir_wire_tag(1, WEIR_WIRE_LENGTH));
    size += weir_varint_write(head + size, file->encoded_size);
    weir_buffer_append(description->out, head, size);
    weir_buffer_append(description->out, file->encoded, file->encoded_size);
}

void weir_interfaces_describe(const weir_interface *const *interfaces, size_t count,
                              weir_buffer *out)
{
    struct description description = {.out = out};
    for (size_t i = 0; i < count; i++) {
        if (interfaces[i]->file)
            describe(&description, interfaces[i]->file);
    }
    for (const weir_proto_file *file = files; file && description.has_any; file = file->next)
        describe(&description, file);
    weir_buffer_free(&description.written);
}

/* What generated code needs from the library. Programs do not use this header directly.
 *
 * protoc-gen-weir writes protobuf-c's structs and descriptors, and puts what those lack in the
 * members that protobuf-c leaves spare:
 *
 *     message  reserved1       its weir_message_traits
 *     field    reserved2       its JSON name
 *     field    reserved_flags  its weir_field_flags */
#pragma once

#include <weir/schema.h>

WEIR_BEGIN

enum weir_field_flags {
    WEIR_FIELD_MAP = 1,        /* its elements are entries of a key and a value */
    WEIR_FIELD_MAP_VALUE = 2,  /* the value of such an entry, which is never absent */
    WEIR_FIELD_GROUP = 4,      /* a message that ends with a tag, and has no length */
    WEIR_FIELD_TAKES_NULL = 8, /* JSON's null is a value here, and does not mean "absent" */
};

/* How the JSON mapping writes a message. All but the first are for well-known types. */
typedef enum weir_json_form {
    WEIR_JSON_OBJECT,
    WEIR_JSON_UNWRAPPED, /* as its only field: the wrappers, Struct and ListValue */
    WEIR_JSON_VALUE,
    WEIR_JSON_ANY,
    WEIR_JSON_TIMESTAMP,
    WEIR_JSON_DURATION,
    WEIR_JSON_FIELD_MASK,
} weir_json_form;

typedef struct weir_message_traits {
    const ProtobufCMessage *defaults;
    const weir_schema *schema; /* NULL for a type that was built into the program */
    weir_json_form json_form;
    bool has_required;
} weir_message_traits;

struct weir_proto_file {
    const unsigned char *encoded; /* its google.protobuf.FileDescriptorProto */
    size_t encoded_size;
    const weir_proto_file *const *imports;             /* ends with NULL */
    const ProtobufCMessageDescriptor *const *messages; /* ends with NULL */
    const weir_proto_file *next;                       /* among the program's files */
};

/* Makes a file's types known by name, for google.protobuf.Any. Runs as the program loads. */
void weir_proto_file_register(weir_proto_file *file);

/* Whether the initialisers in `text`, as a literal was written, set this member. The compiler
 * settles the common case, in which its name is nowhere in them. */
bool weir_literal_designates(const char *text, const char *member);
static inline bool weir_literal_sets(const char *text, const char *member)
{
    return __builtin_strstr(text, member) && weir_literal_designates(text, member);
}

/* Fails the current stream, as a literal set a oneof's member through a macro, which hid which. */
void weir_literal_lacks_case(const char *type, const char *case_member);

/* The elements of the repeated field with this number, copied now. */
weir_flux *weir_flux_from_field(const ProtobufCMessage *message, uint32_t number);

/* Consumes `elements`, and gives a copy of `message` (made now) in which they are that field. */
weir_mono *weir_flux_collect_field(weir_flux *elements, const ProtobufCMessage *message,
                                   uint32_t number);

/* protobuf-c's own functions for a message, so that code written for them still builds. Its unpack
 * is not safe on untrusted bytes: use weir_message_decode(). */
// NOLINTBEGIN(bugprone-macro-parentheses): Type is a type
#define WEIR_PROTOBUF_C_FUNCTIONS(Type, prefix)                                                 \
    static inline void prefix##__init(Type *message)                                            \
    {                                                                                           \
        protobuf_c_message_init(&prefix##__descriptor, message);                                \
    }                                                                                           \
    static inline size_t prefix##__get_packed_size(const Type *message)                         \
    {                                                                                           \
        return protobuf_c_message_get_packed_size(&message->base);                              \
    }                                                                                           \
    static inline size_t prefix##__pack(const Type *message, uint8_t *out)                      \
    {                                                                                           \
        return protobuf_c_message_pack(&message->base, out);                                    \
    }                                                                                           \
    static inline Type *prefix##__unpack(ProtobufCAllocator *allocator, size_t size,            \
                                         const uint8_t *data)                                   \
    {                                                                                           \
        return (Type *)protobuf_c_message_unpack(&prefix##__descriptor, allocator, size, data); \
    }                                                                                           \
    static inline void prefix##__free_unpacked(Type *message, ProtobufCAllocator *allocator)    \
    {                                                                                           \
        protobuf_c_message_free_unpacked((ProtobufCMessage *)message, allocator);               \
    }
// NOLINTEND(bugprone-macro-parentheses)

WEIR_END

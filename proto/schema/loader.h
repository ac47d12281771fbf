/* Turns descriptor protos into protobuf-c's descriptors. The input may come from a peer, and the
 * codec trusts a descriptor, so all that the codec relies on is checked here. */
#pragma once

#include "codec/arena.h"
#include "message/field.h"
#include "schema/descriptor.pb-c.h"

typedef enum weir_symbol_kind {
    WEIR_SYMBOL_MESSAGE,
    WEIR_SYMBOL_ENUM,
    WEIR_SYMBOL_SERVICE,
} weir_symbol_kind;

typedef struct weir_symbol {
    const char *name; /* in full */
    weir_symbol_kind kind;
    const Weir__Descriptor__File *file;
    union {
        const void *any;
        const Weir__Descriptor__Message *message;
        const Weir__Descriptor__Enum *enumeration;
        const Weir__Descriptor__Service *service;
    } source;
    union {
        ProtobufCMessageDescriptor message;
        ProtobufCEnumDescriptor enumeration;
        weir_interface interface;
    } built;
} weir_symbol;

struct weir_schema {
    weir_arena arena;
    weir_symbol *symbols; /* sorted by name */
    size_t symbol_count;
    bool has_weir_options; /* if not, the number of such an option may be another's */
};

#define weir_schema_refuse(...) weir_error_new(WEIR_INVALID_ARGUMENT, __VA_ARGS__)

/* Zeroed memory that lasts as long as the schema. */
void *weir_schema_take(weir_schema *schema, size_t count, size_t size);

/* `name` may start with a dot, as in a field's type. NULL if it is missing or of another kind. */
weir_symbol *weir_schema_find(const weir_schema *schema, const char *name, weir_symbol_kind kind);

/* Refuses what is not an identifier, or is absurdly long. */
weir_error *weir_schema_check_name(const char *name);

/* The runs of consecutive numbers that protobuf-c searches. The first of `count` ascending numbers
 * is at `first`, and they lie `stride` bytes apart. */
const ProtobufCIntRange *weir_schema_ranges(weir_schema *schema, const void *first, size_t stride,
                                            unsigned count, unsigned *range_count);

/* Each fills in `symbol->built`. */
weir_error *weir_build_enum(weir_schema *schema, weir_symbol *symbol);
weir_error *weir_build_message(weir_schema *schema, weir_symbol *symbol);
weir_error *weir_build_interface(weir_schema *schema, weir_symbol *symbol);

/* Describes a field of the message `owner`, all but its offsets. */
weir_error *weir_build_field(weir_schema *schema, const weir_symbol *owner,
                             const Weir__Descriptor__Field *source, weir_field *field);

static inline bool weir_symbol_is_map_entry(const weir_symbol *symbol)
{
    return symbol->source.message->options && symbol->source.message->options->map_entry;
}

/* Builds messages in an arena, for both decoders. A function that fails returns NULL or false,
 * having set the fault. */
#pragma once

#include "codec/arena.h"
#include "message/fault.h"
#include "message/text.h"

typedef struct weir_builder {
    weir_arena *arena;
    weir_fault *fault;
    unsigned depth; /* of the message being built; 0 for the outermost */
} weir_builder;

/* Fails with INVALID_ARGUMENT. */
#define weir_builder_refuse(builder, ...) \
    weir_fault_set((builder)->fault, WEIR_INVALID_ARGUMENT, __VA_ARGS__)

void weir_builder_exhausted(weir_builder *builder) __attribute__((cold));

static inline void *weir_builder_take(weir_builder *builder, size_t size)
{
    void *memory = weir_arena_take(builder->arena, size);
    if (!memory)
        weir_builder_exhausted(builder);
    return memory;
}

static inline ProtobufCMessage *weir_builder_message(weir_builder *builder,
                                                     const ProtobufCMessageDescriptor *type)
{
    ProtobufCMessage *message = weir_builder_take(builder, type->sizeof_message);
    if (message)
        weir_message_init(type, message);
    return message;
}

/* Goes one level down; the caller comes up again with `builder->depth--`. */
static inline bool weir_builder_descend(weir_builder *builder)
{
    return ++builder->depth <= WEIR_MAX_NESTING ||
           weir_fault_too_deep(builder->fault, WEIR_INVALID_ARGUMENT);
}

bool weir_builder_grow(weir_builder *builder, void **array, size_t count, size_t more,
                       size_t element_size);

/* Makes room for `more` elements after the `count` in `*array`, and returns the first of them. An
 * array's capacity is in the word before it. */
static inline void *weir_builder_extend(weir_builder *builder, void **array, size_t count,
                                        size_t more, size_t element_size)
{
    bool fits = count > 0 && count + more <= ((size_t *)*array)[-1];
    if (!fits && !weir_builder_grow(builder, array, count, more, element_size))
        return NULL;
    return (char *)*array + count * element_size;
}

/* Adds `more` elements, not yet written, to a repeated field, and returns the first. */
static inline void *weir_builder_append(weir_builder *builder, ProtobufCMessage *message,
                                        const weir_field *field, size_t more)
{
    size_t *count = weir_field_quantifier(message, field);
    void *added = weir_builder_extend(builder, weir_field_member(message, field), *count, more,
                                      weir_element_size(field));
    *count += more;
    return added;
}

/* Marks the field as set, and returns the element to write its next value to. */
static inline void *weir_builder_element(weir_builder *builder, ProtobufCMessage *message,
                                         const weir_field *field)
{
    if (weir_field_is_repeated(field))
        return weir_builder_append(builder, message, field, 1);
    if (field->quantifier_offset)
        *(uint32_t *)weir_field_quantifier(message, field) =
            weir_field_is_in_oneof(field) ? field->id : 1;
    return weir_field_member(message, field);
}

bool weir_builder_check_text(weir_builder *builder, const char *text, size_t size);

/* Checks the text, and points the element at a copy. */
WEIR_FOLDED bool weir_builder_string(weir_builder *builder, void *element, const char *text,
                                     size_t size)
{
    if (!weir_text_is_ascii(text, size) && !weir_builder_check_text(builder, text, size))
        return false;
    char *copy = weir_builder_take(builder, size + 1);
    if (!copy)
        return false;
    weir_copy_bytes(copy, text, size);
    copy[size] = '\0';
    *(void **)element = copy;
    return true;
}

/* A zeroed flag for each field of the type, for the caller to note which it has seen. */
bool *weir_builder_checklist(weir_builder *builder, const ProtobufCMessageDescriptor *type);

bool weir_builder_check_required(weir_builder *builder, const ProtobufCMessageDescriptor *type,
                                 const bool *seen);

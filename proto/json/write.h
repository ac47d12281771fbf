/* The parts of the JSON encoder. A function that fails returns false, having set the fault. */
#pragma once

#include "message/fault.h"

typedef struct weir_json_writer {
    weir_buffer *out;
    weir_fault *fault;
    unsigned depth; /* of the message being written */
    unsigned anys;  /* how many google.protobuf.Any lie around it */
} weir_json_writer;

#define weir_json_cannot_write(writer, ...) \
    weir_fault_set((writer)->fault, WEIR_INTERNAL, __VA_ARGS__)

/* Appends text as it is. Returns true. */
static inline bool weir_json_put(weir_json_writer *writer, const char *text)
{
    size_t size = strlen(text);
    uint8_t *room = weir_buffer_reserve(writer->out, size);
    writer->out->size = (size_t)((uint8_t *)mempcpy(room, text, size) - writer->out->data);
    return true;
}

/* Writes a message in its own form, which for most is an object. */
bool weir_json_write_message(weir_json_writer *writer, const ProtobufCMessageDescriptor *type,
                             const ProtobufCMessage *message);

/* Writes the fields that are set, without braces. `follows` puts a comma before the first. */
bool weir_json_write_fields(weir_json_writer *writer, const ProtobufCMessageDescriptor *type,
                            const ProtobufCMessage *message, bool follows);

bool weir_json_write_element(weir_json_writer *writer, const weir_field *field,
                             const void *element);
bool weir_json_write_string(weir_json_writer *writer, const char *text);

/* The forms of well-known types. */
typedef bool weir_json_form_writer(weir_json_writer *writer, const ProtobufCMessageDescriptor *type,
                                   const ProtobufCMessage *message);
weir_json_form_writer weir_json_write_any, weir_json_write_value, weir_json_write_timestamp,
    weir_json_write_duration, weir_json_write_field_mask;

/* Protobuf's canonical JSON mapping. */
#pragma once

#include "codec/builder.h"

/* Appends one line. An error leaves `out` as it was. */
weir_error *weir_json_write(const ProtobufCMessage *message, weir_buffer *out);

/* Decodes into a message that the builder has just made. */
bool weir_json_read(weir_builder *builder, ProtobufCMessage *message, const void *data,
                    size_t size);

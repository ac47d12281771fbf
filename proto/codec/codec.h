/* The codec's entry points for the hot path. weir/message.h has the general ones: encode into a
 * buffer, and decode into one kept block. */
#pragma once

#include <stdint.h>

#include <weir/message.h>

#include "codec/arena.h"

/* Checks that the message can be packed, and gives its size as protobuf. Fails with INTERNAL for a
 * count without an array, and for nesting that is too deep or circular. */
weir_error *weir_wire_measure(const ProtobufCMessage *message, size_t *size);

/* Writes exactly the `size` bytes that weir_wire_measure() has just given for this message. */
void weir_wire_pack(const ProtobufCMessage *message, uint8_t *out, size_t size);

/* Resets the arena and decodes untrusted bytes into it; fails as weir_message_decode() does.
 * `*borrowed` lasts until the arena's next use, and no longer than `data`, at which its bytes
 * fields point. */
weir_error *weir_arena_decode(weir_arena *arena, weir_encoding encoding,
                              const ProtobufCMessageDescriptor *type, const void *data, size_t size,
                              weir_value *borrowed);

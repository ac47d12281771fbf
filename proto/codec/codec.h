/* The codec's entry points for the hot path. weir/message.h has the general ones: encode into a
 * buffer, and decode into a kept value. */
#pragma once

#include <stdint.h>

#include <weir/message.h>

#include "codec/arena.h"

/* The kept request of the handler that is running, or none. weir_message() recognises it, so a
 * handler that passes its request on shares it, where otherwise it would be copied. */
extern WEIR_THREAD_LOCAL weir_value weir_message_in_hand;

/* Resets the arena and decodes untrusted bytes into it; fails as weir_message_decode() does.
 * `*borrowed` lasts until the arena's next use, and no longer than `data`, at which its bytes
 * fields point. */
weir_error *weir_arena_decode(weir_arena *arena, weir_encoding encoding,
                              const ProtobufCMessageDescriptor *type, const void *data, size_t size,
                              weir_value *borrowed);

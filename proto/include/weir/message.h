/* Protobuf messages as values.
 *
 * A message is a protobuf-c struct. Weir reads a NULL string as "" and a NULL element of a repeated
 * field as an empty one. Everything here works on any thread. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include <weir/flux.h>
#include <weir/value.h>

WEIR_BEGIN

/* How many levels of messages may lie inside a message. */
#define WEIR_MAX_NESTING 100

/* The type of every message value. Two are equal when their types and fields are, with maps
 * compared in any order. A message is formatted as JSON. */
extern const weir_type weir_message_type;

/* Borrows a message as a value; weir_keep() copies it, and all that it points at, into one block.
 * Anything but a pointer to a message is refused by the compiler. NULL, or a struct that was never
 * initialised, fails the current stream.
 *
 *     weir_emit(out, weir_message(&SHOP_ORDER(.id = 1))); */
#ifdef __cplusplus
#define weir_message(...) weir_message_value(&(__VA_ARGS__)->base)
#else
#define weir_message(...)                                             \
    weir_message_value(_Generic((__VA_ARGS__)->base, ProtobufCMessage \
                                : (const ProtobufCMessage *)(__VA_ARGS__)))
#endif

/* weir_message() for code that does not know the message's type. */
weir_value weir_message_value(const ProtobufCMessage *message);

/* The message in `value`, borrowed from it, or NULL if it holds something else. */
const ProtobufCMessage *weir_message_of(weir_value value);

/* NULL if `value` is a message of this type, or else a new error that names both types. */
weir_error *weir_message_expect(weir_value value, const ProtobufCMessageDescriptor *type);

/* The message in `value`, borrowed from it. A value of another type fails the current stream and
 * gives the default instance. Generated accessors, such as shop_as_order(), call this. */
const ProtobufCMessage *weir_as_message(weir_value value, const ProtobufCMessageDescriptor *type);

/* The instance of `type` with no field set. It lives as long as the type. */
const ProtobufCMessage *weir_message_default(const ProtobufCMessageDescriptor *type);

typedef enum weir_encoding {
    WEIR_PROTOBUF,
    WEIR_JSON, /* protobuf's canonical mapping, on one line */
} weir_encoding;

/* Appends the encoded message to `out`. An error names the field at fault, and leaves `out` as it
 * was. */
weir_error *weir_message_encode(weir_encoding encoding, const ProtobufCMessage *message,
                                weir_buffer *out);

/* Decodes untrusted bytes into a kept value, which the caller drops. Zero bytes, in either
 * encoding, are a message with no field set. An error names the field's path and leaves `*kept`
 * alone: INVALID_ARGUMENT for bad input, RESOURCE_EXHAUSTED if the message would need more memory
 * than 32 MiB plus 32 times its size, or than 512 MiB. */
weir_error *weir_message_decode(weir_encoding encoding, const ProtobufCMessageDescriptor *type,
                                const void *data, size_t size, weir_value *kept);

WEIR_END

#include "codec/codec.h"

#include "codec/wire.h"
#include "core/value.h"
#include "json/json.h"

weir_error *weir_message_encode(weir_encoding encoding, const ProtobufCMessage *message,
                                weir_buffer *out)
{
    return encoding == WEIR_JSON ? weir_json_write(message, out) : weir_wire_append(message, out);
}

weir_error *weir_arena_decode(weir_arena *arena, weir_encoding encoding,
                              const ProtobufCMessageDescriptor *type, const void *data, size_t size,
                              weir_value *borrowed)
{
    weir_fault fault;
    weir_builder builder = {.arena = arena, .fault = &fault};
    weir_arena_reset(arena, size);
    ProtobufCMessage *message = weir_builder_message(&builder, type);
    bool json = encoding == WEIR_JSON && size > 0;
    if (!message || !(json ? weir_json_read : weir_wire_read)(&builder, message, data, size))
        return weir_fault_error(&fault, "decode", type);
    *borrowed = weir_object(&weir_message_type, message);
    return NULL;
}

/* The message is built where it will stay: in the kept block, after which come the bytes that it
 * points at, and then in the arena's chunks, which the value takes over. */
weir_error *weir_message_decode(weir_encoding encoding, const ProtobufCMessageDescriptor *type,
                                const void *data, size_t size, weir_value *kept)
{
    const size_t small = 160;
    size_t room = type->sizeof_message + 3 * (size < small ? size : small) + 32;
    size_t pointed_at = encoding == WEIR_PROTOBUF ? size : 0;
    void *object;
    weir_value block = weir_value_create(&weir_message_type, room + pointed_at, &object);
    weir_arena arena = {.next = object, .end = (char *)object + room};
    weir_value borrowed;

    if (pointed_at > 0)
        data = memcpy(arena.end, data, size);
    weir_error *error = weir_arena_decode(&arena, encoding, type, data, size, &borrowed);
    weir_value_set_annex(block, arena.chunks);
    if (error)
        weir_drop(block);
    else
        *kept = block;
    return error;
}

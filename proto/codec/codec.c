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

enum {
    SMALL_INPUT = 160
};

/* A small message is decoded straight into a kept block, which also holds the bytes that it points
 * at. Only one that outgrows the block has to be copied. */
static weir_error *decode_small(const ProtobufCMessageDescriptor *type, const void *data,
                                size_t size, weir_value *kept)
{
    size_t room = type->sizeof_message + 3 * size + 32;
    void *object;
    weir_value block = weir_value_create(&weir_message_type, room + size, &object);
    weir_arena arena = {.next = object, .end = (char *)object + room};
    weir_value borrowed = weir_none();

    memcpy(arena.end, data, size);
    weir_error *error = weir_arena_decode(&arena, WEIR_PROTOBUF, type, arena.end, size, &borrowed);
    if (!error && !arena.chunks) {
        *kept = block;
        return NULL;
    }
    if (!error)
        *kept = weir_keep(borrowed);
    weir_arena_free(&arena);
    weir_drop(block);
    return error;
}

weir_error *weir_message_decode(weir_encoding encoding, const ProtobufCMessageDescriptor *type,
                                const void *data, size_t size, weir_value *kept)
{
    if (encoding == WEIR_PROTOBUF && size > 0 && size <= SMALL_INPUT)
        return decode_small(type, data, size, kept);

    uint64_t room[256]; /* most messages need no more */
    weir_arena arena = {.next = (char *)room, .end = (char *)room + sizeof room};
    weir_value borrowed = weir_none();
    weir_error *error = weir_arena_decode(&arena, encoding, type, data, size, &borrowed);
    if (!error)
        *kept = weir_keep(borrowed);
    weir_arena_free(&arena);
    return error;
}

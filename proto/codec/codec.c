#include "codec/codec.h"

#include "codec/wire.h"
#include "json/json.h"

weir_error *weir_message_encode(weir_encoding encoding, const ProtobufCMessage *message,
                                weir_buffer *out)
{
    if (encoding == WEIR_JSON)
        return weir_json_write(message, out);
    size_t size;
    weir_error *error = weir_wire_measure(message, &size);
    if (error)
        return error;
    weir_wire_pack(message, weir_buffer_reserve(out, size), size);
    out->size += size;
    return NULL;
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

weir_error *weir_message_decode(weir_encoding encoding, const ProtobufCMessageDescriptor *type,
                                const void *data, size_t size, weir_value *kept)
{
    uint64_t room[256]; /* most messages need no more */
    weir_arena arena = {.next = (char *)room, .end = (char *)room + sizeof room};
    weir_value borrowed = weir_none();
    weir_error *error = weir_arena_decode(&arena, encoding, type, data, size, &borrowed);
    if (!error)
        *kept = weir_keep(borrowed);
    weir_arena_free(&arena);
    return error;
}

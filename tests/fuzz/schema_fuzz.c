/* A description from a peer. Whatever loads must be safe to decode and encode with: the input is
 * the size of a FileDescriptorSet in two bytes, the set, and a message to try with every type. */
#include "message.h"

#include "schema/loader.h"

static void try_type(const ProtobufCMessageDescriptor *type, const uint8_t *data, size_t size)
{
    for (weir_encoding from = WEIR_PROTOBUF; from <= WEIR_JSON; from++) {
        weir_value message = weir_none();
        weir_buffer out = {0};
        weir_error_unref(weir_message_decode(from, type, data, size, &message));
        for (weir_encoding to = WEIR_PROTOBUF; to <= WEIR_JSON && !weir_is_none(message); to++)
            weir_error_unref(weir_message_encode(to, weir_message_of(message), &out));
        REQUIRE(!weir_raised);
        weir_buffer_free(&out);
        weir_drop(message);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t end = size < 2 ? 2 : 2 + (size_t)(data[0] | data[1] << 8);
    if (end > size)
        return 0;
    weir_schema *schema = NULL;
    weir_error_unref(weir_schema_load(data + 2, end - 2, &schema));
    for (size_t i = 0; schema && i < schema->symbol_count; i++) {
        if (schema->symbols[i].kind == WEIR_SYMBOL_MESSAGE)
            try_type(&schema->symbols[i].built.message, data + end, size - end);
    }
    weir_schema_free(schema);
    return 0;
}

/* What must hold of any message that a decoder accepts. */
#pragma once

#include "fuzz.h"

#include <weir/message.h>

static inline bool decode(weir_encoding encoding, const ProtobufCMessageDescriptor *type,
                          const void *data, size_t size, weir_value *message)
{
    weir_error *error = weir_message_decode(encoding, type, data, size, message);
    bool decoded = !error;
    REQUIRE(decoded || error->code == WEIR_INVALID_ARGUMENT ||
            error->code == WEIR_RESOURCE_EXHAUSTED);
    REQUIRE(!weir_raised);
    weir_error_unref(error);
    return decoded;
}

/* Encodes it and decodes that. Gives none if it cannot be encoded. */
static inline weir_value round_trip(weir_encoding encoding, weir_value message)
{
    const ProtobufCMessage *original = weir_message_of(message);
    weir_buffer bytes = {0};
    weir_value copy = weir_none();
    weir_error *error = weir_message_encode(encoding, original, &bytes);
    REQUIRE(error || decode(encoding, original->descriptor, bytes.data, bytes.size, &copy));
    weir_error_unref(error);
    weir_buffer_free(&bytes);
    return copy;
}

static inline void require_same(weir_value message, weir_value copy)
{
    REQUIRE(weir_value_equal(message, copy));
    REQUIRE(weir_value_hash(message) == weir_value_hash(copy));
    weir_drop(copy);
}

/* A binary message may hold what JSON cannot, so that trip need be exact only the second time. */
static inline void try_decoding(weir_encoding encoding, const ProtobufCMessageDescriptor *type,
                                const void *data, size_t size)
{
    weir_value message;
    if (!decode(encoding, type, data, size, &message))
        return;
    require_same(message, round_trip(WEIR_PROTOBUF, message));
    weir_value copy = round_trip(WEIR_JSON, message);
    REQUIRE(encoding == WEIR_PROTOBUF || !weir_is_none(copy));
    if (!weir_is_none(copy))
        require_same(copy, round_trip(WEIR_JSON, copy));
    weir_drop(copy);
    weir_drop(message);
}

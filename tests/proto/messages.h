/* Shorthand for the tests of the codec. */
#pragma once

#include "legacy.weir.h"
#include "modern.weir.h"
#include "support/process.h"

/* The message as JSON, or its error's message. It lasts as long as the case. */
static inline char *json_of(weir_value message)
{
    weir_buffer out = {0};
    weir_value_format(&out, message);
    char *json = text("%s", weir_buffer_text(&out));
    weir_buffer_free(&out);
    return json;
}

/* What the input decodes to, as JSON, or else "code: message". */
static inline char *decoded(weir_encoding encoding, const ProtobufCMessageDescriptor *type,
                            const void *data, size_t size)
{
    weir_value message = weir_none();
    weir_error *error = weir_message_decode(encoding, type, data, size, &message);
    char *outcome =
        error ? text("%s: %s", weir_code_name(error->code), error->message) : json_of(message);
    weir_error_unref(error);
    weir_drop(message);
    return outcome;
}

#define from_wire(type, literal) \
    decoded(WEIR_PROTOBUF, &type##__descriptor, literal, sizeof(literal) - 1)
#define from_json(type, json) decoded(WEIR_JSON, &type##__descriptor, json, strlen(json))

static inline char *repeated(const char *part, size_t times)
{
    char *whole = text("%*s", (int)(strlen(part) * times), "");
    for (char *at = whole; times > 0; times--)
        at = stpcpy(at, part);
    return whole;
}

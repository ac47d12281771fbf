/* The JSON mapping is not written yet. */
#include "json/json.h"
#include "json/number.h"

#include <stdlib.h>

double weir_strtod(const char *text)
{
    return strtod(text, NULL);
}

weir_error *weir_json_write(const ProtobufCMessage *message, weir_buffer *out)
{
    return weir_error_new(WEIR_UNIMPLEMENTED, "JSON is not written yet");
}

bool weir_json_read(weir_builder *builder, ProtobufCMessage *message, const void *data, size_t size)
{
    return weir_fault_set(builder->fault, WEIR_UNIMPLEMENTED, "JSON is not written yet");
}

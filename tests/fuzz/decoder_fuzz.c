/* The guarded decoder, for a proto3 type and a proto2 one. */
#include "message.h"

#include "legacy.weir.h"
#include "modern.weir.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_decoding(WEIR_PROTOBUF, &modern__tree__descriptor, data, size);
    try_decoding(WEIR_PROTOBUF, &record__descriptor, data, size);
    return 0;
}

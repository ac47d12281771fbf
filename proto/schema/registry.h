/* The .proto files that were built into the program. */
#pragma once

#include <weir/descriptor.h>

/* The type with this full name, in the same schema as `neighbour`; NULL if there is none. */
const ProtobufCMessageDescriptor *
weir_find_message_type(const ProtobufCMessageDescriptor *neighbour, const char *name);

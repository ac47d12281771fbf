/* A map is an array of entries, each a message whose fields are a key and a value. */
#pragma once

#include "message/field.h"

static inline const weir_field *weir_map_key(const weir_field *map)
{
    return &((const ProtobufCMessageDescriptor *)map->descriptor)->fields[0];
}

static inline const weir_field *weir_map_value(const weir_field *map)
{
    return &((const ProtobufCMessageDescriptor *)map->descriptor)->fields[1];
}

/* Sorts the entries by key, keeps the last of those that share one, and returns how many are left.
 * Sorting, unlike hashing, costs the same whatever keys a peer chooses. */
size_t weir_map_normalise(const weir_field *map, void **entries, size_t count);

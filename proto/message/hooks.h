/* The hooks of weir_message_type. */
#pragma once

#include "message/field.h"

/* A message that cannot be copied (it is circular, say) fails the current stream, and its copy has
 * no field set. */
size_t weir_message_measure_copy(const void *message);
void weir_message_copy(void *block, const void *message);

bool weir_message_equal(const void *left, const void *right);
uint64_t weir_message_hash(const void *message);

#pragma once

#include "endpoint/endpoint.h"

/* Gives a routed call its deadline, trace, metadata and token. Fails if text holds a NUL. */
weir_error *weir_call_read_header(weir_call *call, const weir_call_header *header);

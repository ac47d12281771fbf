/* The requests of `weir call`: JSON values, one after another, laid out in any way. */
#pragma once

#include <weir/message.h>

/* The messages in `text` or, if that is NULL, on standard input, which is read only as fast as they
 * are asked for. A mistake is WEIR_INVALID_ARGUMENT, and says which request has it. `type` and
 * `text` are borrowed for as long as the Flux lives. */
weir_flux *weir_cli_requests(const ProtobufCMessageDescriptor *type, const char *text);

/* Errors as ERROR frames, and back.
 *
 * A status code travels as 0x300 plus the code, and "not processed" as REJECTED. To a Weir peer the
 * message is followed by a NUL, the code in one byte, and the method where the error began. */
#pragma once

#include "rsocket/connection.h"

/* Ends an open stream with `error`, which is borrowed. Only a responder can say "not processed". */
void weir_status_send(weir_rsocket *connection, weir_rsocket_stream *stream,
                      const weir_error *error);

/* A new error. `origin`, which may be NULL, is for a frame that names none. REJECTED counts as
 * "not processed" only if the call `may_be_unseen` by a handler. */
weir_error *weir_status_parse(uint32_t code, weir_bytes reason, const char *origin,
                              bool may_be_unseen);

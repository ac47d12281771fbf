/* Turning encoded requests into the messages that a handler takes. */
#pragma once

#include "endpoint/endpoint.h"

/* Decodes a request into a value for the caller to drop. Any thread. */
weir_error *weir_request_decode(const weir_call *call, weir_bytes body, weir_value *request);

/* Copies `body`, and decodes it on the server's pool. */
weir_mono *weir_request_decode_on_pool(weir_call *call, weir_bytes body);

/* Consumes a Flux of bodies, and gives one of messages, which can be subscribed to once. */
weir_flux *weir_requests_new(weir_call *call, weir_flux *bodies);

/* The call has ended: fails a subscription that lives outside its scope, and any later one. */
void weir_requests_detach(weir_flux *requests);

/* Turning encoded requests into the messages that a handler takes. */
#pragma once

#include "endpoint/endpoint.h"

/* Decodes a call's only request into `call->request`. */
weir_error *weir_request_decode(weir_call *call, const uint8_t *body, size_t size);

/* Consumes a Flux of bodies, and gives one of messages, which can be subscribed to once. */
weir_flux *weir_requests_new(weir_call *call, weir_flux *bodies);

/* The call has ended: fails a subscription that lives outside its scope, and any later one. */
void weir_requests_detach(weir_flux *requests);

/* The carrier for ws:// and wss://. A link's owner speaks RSocket, with three bytes of length
 * before each frame. On the wire a frame is one binary message, and has no such length. */
#pragma once

#include "link/carrier.h"

/* Consumes `below`, a socket or TLS, and borrows `url` until the handshake is over. */
weir_carrier *weir_websocket_carrier_new(weir_carrier *below, const weir_url *url, bool serving);

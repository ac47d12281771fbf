/* A WebSocket on an HTTP route, as a pair of streams of messages:
 *
 *     static weir_mono *echo(void *context, weir_http_exchange *exchange)
 *     {
 *         return weir_websocket_accept(exchange, weir_websocket_receive(exchange));
 *     }
 *
 * For RSocket over WebSocket, a service needs no code: it listens on ws://. */
#pragma once

#include <weir/http.h>

WEIR_BEGIN

/* Consumes `output`, and gives the handler a Mono that upgrades the connection and sends it: bytes
 * as binary messages, and strings and protobuf messages (in JSON) as text. Its completion closes
 * the WebSocket with 1000, and its error with 1011 and the message. It is cancelled when the client
 * closes. A request that is no upgrade gets 426. To choose a subprotocol, set the header first. */
weir_mono *weir_websocket_accept(weir_http_exchange *exchange, weir_flux *output);

/* The client's messages, read only as fast as they are requested: text as strings, and binary, or
 * text that holds a NUL, as weir_bytes. It completes when the client closes normally. It allows one
 * subscriber. Messages that come before this function has been called are discarded. */
weir_flux *weir_websocket_receive(weir_http_exchange *exchange);

WEIR_END

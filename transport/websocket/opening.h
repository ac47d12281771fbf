/* WebSocket's opening handshake, as text. Nothing here does I/O. */
#pragma once

#include "http/syntax.h"
#include "link/url.h"

enum {
    WEIR_WEBSOCKET_LONGEST_HEAD = 16 * 1024
};

typedef struct weir_websocket_proof {
    char text[29]; /* a Sec-WebSocket-Accept */
} weir_websocket_proof;

/* Gives the proof that answers a request, or WEIR_FAILED_PRECONDITION if it asks for no WebSocket
 * that we speak, which is a 426. */
weir_error *weir_websocket_check_request(const char *method, weir_http_fields fields,
                                         weir_websocket_proof *proof);

/* ---- For ws:// and wss://, which have no HTTP server ---- */

/* How many bytes the head at the start of `bytes` has, with its blank line; or 0 if more must come.
 */
size_t weir_websocket_measure_head(weir_bytes bytes);

/* Appends the response to a request's head, and returns the reason if that is a refusal. */
weir_error *weir_websocket_answer(const weir_url *url, weir_bytes head, weir_buffer *out);

/* Appends a request, and says which proof to expect in the response. */
void weir_websocket_ask(const weir_url *url, weir_buffer *out, weir_websocket_proof *expected);
weir_error *weir_websocket_check_response(weir_bytes head, const weir_websocket_proof *expected);

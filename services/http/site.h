/* A service on HTTP: its probes and metrics, its methods, and its own routes, in that order. */
#pragma once

#include "endpoint/server.h"
#include "http/listener.h"

/* Consumes `arrival`, on the server's loop. */
void weir_http_site_serve(weir_server *server, weir_http_arrival *arrival);

/* Calls the method that the path names, which `route` is, or NULL, in the manner of Connect. */
weir_mono *weir_http_site_call(weir_connection *connection, const weir_route *route,
                               weir_http_exchange *exchange);

/* What a request's headers say of its call. It is borrowed from the exchange. `method` may be NULL.
 */
weir_error *weir_http_read_call_header(weir_http_exchange *exchange, const weir_method *method,
                                       weir_call_header *header);

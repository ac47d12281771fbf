/* From a request to its route. Segments are matched as they were sent, so %2F never splits one. */
#pragma once

#include <weir/http.h>

/* Both take WEIR_HTTP_ROUTES_MAX routes, or fewer that end with one that has no pattern. */

/* Names the first pattern that is malformed. */
weir_error *weir_http_routes_check(const weir_http_route *routes);

/* Runs the first handler that matches, or gives a 405. Returns false if no path matches. */
bool weir_http_routes_run(const weir_http_route *routes, void *context,
                          weir_http_exchange *exchange, weir_mono **response);

/* The 404 and 405 responses. `allowed` is a list of methods, and lasts as long as the exchange. */
weir_mono *weir_http_refuse_path(weir_http_exchange *exchange);
weir_mono *weir_http_refuse_method(weir_http_exchange *exchange, const char *allowed);

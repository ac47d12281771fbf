/* Keeps web pages out of a listener. Any page can make a browser send requests to any address, with
 * the page's Origin; and by making its own name resolve to loopback, with no Origin but its Host.
 */
#pragma once

#include "http/syntax.h"
#include "link/url.h"

/* WEIR_PERMISSION_DENIED, or NULL if a request with these headers may reach the listener at `url`.
 */
weir_error *weir_http_check_origin(const weir_url *url, weir_http_fields fields);

/* NULL unless `?origins=` has something that no browser would send. */
weir_error *weir_http_check_origins_setting(const weir_url *url);

/* The program that the HTTP and WebSocket tests run: site.proto, and routes beside it. */
#pragma once

#include "site.weir.h"

#include <weir/weir.h>

struct site {
    site_site *upstream;
    Site__Tally tally;
};

/* Items from upstream, or else its own, which are counted in the tally. */
weir_flux *site_items(struct site *self, const Site__Count *count);

void site_add_routes(weir_http_route *routes);

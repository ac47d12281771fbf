#pragma once

#include <weir/weir.h>

/* Consumes a stream of XML, and parses each piece as it comes. Gives a gateway.Quote, or fails with
 * WEIR_DATA_LOSS. Subscribe once, within `scope`, which also holds `market`. */
weir_mono *parse_quote(weir_flux *xml, char *market, weir_scope *scope);

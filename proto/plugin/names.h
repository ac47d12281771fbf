/* Names in generated code. Every string here lasts until the program ends. */
#pragma once

#include <weir/memory.h>

const char *weir_text(const char *format, ...) WEIR_PRINTF(1, 2);

/* Zeroed memory, with the same lifetime. */
void *weir_lasting(size_t count, size_t size);

void weir_lasting_free(void);

/* Each converts a dotted name, such as acme.marketData.HTTPRequest_v2. The first two follow
 * protobuf-c's generator. */
const char *weir_type_case(const char *name);   /* Acme__MarketData__HTTPRequestV2 */
const char *weir_symbol_case(const char *name); /* acme__market_data__httprequest_v2 */
const char *weir_snake_case(const char *name);  /* acme_market_data_http_request_v2 */

const char *weir_upper(const char *name);
const char *weir_lower(const char *name);

/* The names that are taken in one C scope. It starts zeroed. */
typedef struct weir_names {
    struct weir_name *taken;
} weir_names;

/* Takes `wanted`, with as many underscores after it as make it unique, and not a word that C, C++
 * or their headers reserve. */
const char *weir_names_claim(weir_names *names, const char *wanted);

/* The same for a stem that is used only with a suffix: claims stem + `suffix`, returns the stem. */
const char *weir_names_claim_stem(weir_names *names, const char *stem, const char *suffix);

void weir_names_clear(weir_names *names);

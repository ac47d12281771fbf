/* Fetches XML from slow backends, and answers in JSON. One thread serves thousands of requests at
 * once, since waiting takes no thread.
 *
 *     GET /quote/{symbol}      from the first market
 *     GET /compare/{symbol}    from all three at once; one that fails or is late shows as missing
 */
#include "gateway.weir.h"
#include "quote_xml.h"

#include <weir/http_client.h>

static char *const markets[] = {"north", "east", "west"}; /* each configured with a URL */

struct gateway {
    weir_http_client *http;
    int64_t patience_ms;
};

struct inquiry {
    struct gateway *gateway;
    const char *symbol;
};

static weir_mono *fetch_quote(struct inquiry inquiry, char *market, weir_scope *scope)
{
    const char *url = weir_scope_format(scope, "%s/quotes/%s", weir_config(market, ""),
                                        weir_url_escape(scope, inquiry.symbol));
    return parse_quote(weir_http_get(inquiry.gateway->http, url), market, scope);
}

static weir_mono *quote(void *state, weir_http_exchange *exchange)
{
    struct inquiry inquiry = {state, weir_http_parameter(exchange, "symbol")};
    return fetch_quote(inquiry, markets[0], weir_http_scope(exchange));
}

static weir_flux *quote_or_missing(void *context, weir_value index, weir_scope *scope)
{
    const struct inquiry *inquiry = context;
    char *market = markets[weir_as_int(index)];
    Gateway__Quote missing = GATEWAY_QUOTE(.market = market, .missing = true);

    weir_mono *in_time = weir_mono_timeout(fetch_quote(*inquiry, market, scope),
                                           WEIR_MS(inquiry->gateway->patience_ms));
    return weir_mono_as_flux(
        weir_mono_on_error_return(in_time, WEIR_ANY_CODE, weir_message(&missing)));
}

static weir_mono *compare(void *state, weir_http_exchange *exchange)
{
    struct inquiry *inquiry = weir_scope_alloc(weir_http_scope(exchange), sizeof *inquiry);
    *inquiry = (struct inquiry){state, weir_http_parameter(exchange, "symbol")};

    weir_flux *each = weir_flux_range(0, WEIR_COUNT(markets));
    weir_flux *quotes =
        weir_flux_flat_map_sequential(each, quote_or_missing, inquiry, WEIR_COUNT(markets));
    return gateway_comparison_collect_quotes(quotes, &GATEWAY_COMPARISON());
}

static weir_mono *start(void *state, weir_scope *scope)
{
    struct gateway *self = state;
    for (size_t i = 0; i < WEIR_COUNT(markets); i++)
        if (!weir_config(markets[i], NULL))
            return weir_mono_error(WEIR_INVALID_ARGUMENT, "configure the URL of '%s'", markets[i]);

    self->http = weir_http_client_new(scope, NULL);
    self->patience_ms = 2000;
    weir_error *error = weir_config_int("patience_ms", &self->patience_ms);
    return error ? weir_mono_error_with(error) : NULL;
}

int main(int argc, char **argv)
{
    const weir_service service = {
        .state_size = sizeof(struct gateway),
        .start = start,
        .routes = {{"GET /quote/{symbol}", quote}, {"GET /compare/{symbol}", compare}},
    };
    return weir_serve(argc, argv, &service);
}

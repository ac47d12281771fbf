/* Stands in for a slow XML backend. Its configuration value `delay_ms` says how slow. */
#include <weir/weir.h>

#include <ctype.h>

struct market {
    int64_t delay_ms;
};

static weir_mono *quote(void *state, weir_http_exchange *exchange)
{
    const struct market *self = state;
    const char *symbol = weir_http_parameter(exchange, "symbol");
    unsigned cents = 0;

    for (const char *letter = symbol; *letter; letter++) {
        if (!isupper((unsigned char)*letter))
            return weir_mono_error(WEIR_NOT_FOUND, "a symbol is in capitals");
        cents += 10 * (unsigned)*letter;
    }
    const char *xml =
        weir_scope_format(weir_http_scope(exchange),
                          "<quote><symbol>%s</symbol><cents>%u</cents></quote>", symbol, cents);
    weir_http_set_header(exchange, "Content-Type", "application/xml");
    return weir_mono_delay_element(weir_mono_just(weir_string(xml)), WEIR_MS(self->delay_ms));
}

static weir_mono *start(void *state, weir_scope *scope)
{
    struct market *self = state;
    self->delay_ms = 40;
    weir_error *error = weir_config_int("delay_ms", &self->delay_ms);
    return error ? weir_mono_error_with(error) : NULL;
}

int main(int argc, char **argv)
{
    const weir_service service = {
        .state_size = sizeof(struct market),
        .start = start,
        .routes = {{"GET /quotes/{symbol}", quote}},
    };
    return weir_serve(argc, argv, &service);
}

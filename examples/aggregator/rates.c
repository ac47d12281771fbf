#include "report.weir.h"

#include <weir/weir.h>

#include <string.h>

static const struct {
    const char *currency;
    double per_euro;
} rates[] = {{"", 1}, {"EUR", 1}, {"USD", 1.25}, {"GBP", 0.75}};

static weir_mono *get(void *state, weir_call *call, const Report__Query *query)
{
    for (size_t i = 0; i < WEIR_COUNT(rates); i++)
        if (strcmp(rates[i].currency, query->currency) == 0)
            return weir_mono_just(weir_message(&REPORT_RATE(.per_euro = rates[i].per_euro)));
    return weir_mono_error(WEIR_NOT_FOUND, "there is no rate for '%s'", query->currency);
}

int main(int argc, char **argv)
{
    const weir_service service = {.endpoints = {REPORT_RATES_ENDPOINTS(.get = get)}};
    return weir_serve(argc, argv, &service);
}

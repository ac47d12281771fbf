#include "report.weir.h"

#include <weir/weir.h>

static const char *const names[] = {NULL, "Corner Bakery", "Harbour Books", "Hill Farm"};

static weir_mono *get(void *state, weir_call *call, const Report__Query *query)
{
    if (query->customer_id < 1 || (size_t)query->customer_id >= WEIR_COUNT(names))
        return weir_mono_error(WEIR_NOT_FOUND, "there is no customer %d", query->customer_id);
    return weir_mono_just(weir_message(&REPORT_CUSTOMER(.name = names[query->customer_id])));
}

int main(int argc, char **argv)
{
    const weir_service service = {.endpoints = {REPORT_CUSTOMERS_ENDPOINTS(.get = get)}};
    return weir_serve(argc, argv, &service);
}

#include "builtin/builtin.h"
#include "weir/metrics.weir.h"

#include <weir/metrics.h>
#include <weir/operators.h>

static weir_mono *get(void *state, weir_call *call, const Weir__MetricsQuery *query)
{
    weir_value report = weir_metrics_report();
    weir_mono *reply = weir_mono_just(report);

    weir_drop(report);
    return reply;
}

static const weir_endpoints endpoints = WEIR_METRICS_ENDPOINTS(.get = get);

void weir_metrics_mount(weir_server *server)
{
    weir_routes_add(&server->routes, (weir_mount){endpoints, server, WEIR_ACCESS_OWNER});
}

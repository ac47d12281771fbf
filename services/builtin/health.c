#include "builtin/builtin.h"
#include "weir/health.weir.h"

#include <weir/operators.h>

static weir_mono *check(void *state, weir_call *call, const Weir__HealthQuery *query)
{
    static const Weir__HealthReport__Status statuses[] = {
        [WEIR_PHASE_STARTING] = WEIR__HEALTH_REPORT__STATUS__STARTING,
        [WEIR_PHASE_SERVING] = WEIR__HEALTH_REPORT__STATUS__SERVING,
        [WEIR_PHASE_DRAINING] = WEIR__HEALTH_REPORT__STATUS__DRAINING,
        [WEIR_PHASE_CLOSED] = WEIR__HEALTH_REPORT__STATUS__DRAINING,
    };
    const weir_server *server = state;

    return weir_mono_just(weir_message(&WEIR_HEALTH_REPORT(.status = statuses[server->phase])));
}

static const weir_endpoints endpoints = WEIR_HEALTH_ENDPOINTS(.check = check);

void weir_health_mount(weir_server *server)
{
    weir_routes_add(&server->routes, (weir_mount){endpoints, server, WEIR_ACCESS_OPEN});
}

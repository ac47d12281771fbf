#include "builtin/builtin.h"
#include "weir/reflection.weir.h"

#include <weir/operators.h>

static weir_mono *describe(void *state, weir_call *call, const Weir__DescriptionQuery *query)
{
    const weir_routes *routes = &((const weir_server *)state)->routes;
    weir_scope *scope = weir_call_scope(call);
    const weir_interface **interfaces = weir_scope_alloc(scope, routes->count * sizeof *interfaces);
    Weir__Description reply = WEIR__DESCRIPTION__INIT;
    reply.services = weir_scope_alloc(scope, routes->count * sizeof *reply.services);
    reply.unimplemented = weir_scope_alloc(scope, routes->count * sizeof *reply.unimplemented);

    for (const weir_route *route = routes->items; route < routes->items + routes->count; route++) {
        const weir_method *method = route->method;
        if (method->index == 0) {
            interfaces[reply.n_services] = method->interface;
            reply.services[reply.n_services++] = (char *)method->interface->name;
        }
        if (!weir_endpoints_implement(&route->mount.endpoints, method))
            reply.unimplemented[reply.n_unimplemented++] = (char *)method->name;
    }

    weir_buffer files = {0};
    weir_interfaces_describe(interfaces, reply.n_services, &files);
    reply.files = (ProtobufCBinaryData){files.size, files.data};
    weir_mono *result = weir_mono_just(weir_message(&reply));
    weir_buffer_free(&files);
    return result;
}

static const weir_endpoints endpoints = WEIR_REFLECTION_ENDPOINTS(.describe = describe);

void weir_reflection_mount(weir_server *server)
{
    weir_routes_add(&server->routes, (weir_mount){endpoints, server, WEIR_ACCESS_OWNER});
}

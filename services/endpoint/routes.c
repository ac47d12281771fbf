#include "endpoint/routes.h"

#include "metrics/registry.h"

#include <stdlib.h>

/* By length first, which settles most comparisons. A route begins with its name. */
static int compare_names(const void *left, const void *right)
{
    const weir_span *first = left, *second = right;
    if (first->size != second->size)
        return first->size < second->size ? -1 : 1;
    return memcmp(first->data, second->data, first->size);
}

static const weir_route *find_exactly(const weir_routes *routes, weir_span name)
{
    if (routes->count == 0)
        return NULL;
    return bsearch(&name, routes->items, routes->count, sizeof(weir_route), compare_names);
}

void weir_routes_add(weir_routes *routes, weir_mount mount)
{
    const weir_interface *interface = mount.endpoints.interface;

    for (size_t i = 0; i < interface->method_count; i++) {
        const weir_method *method = &interface->methods[i];
        weir_span name = {method->name, strlen(method->name)};
        if (find_exactly(routes, name))
            continue;
        routes->items = weir_realloc(routes->items, (routes->count + 1) * sizeof(weir_route));
        routes->items[routes->count++] =
            (weir_route){name, method, mount, weir_meter_find(routes->loop, NULL, method->name)};
        qsort(routes->items, routes->count, sizeof(weir_route), compare_names);
    }
}

const weir_route *weir_routes_find(const weir_routes *routes, weir_span name)
{
    const weir_route *route = find_exactly(routes, name);
    const char *slash = route || name.size == 0 ? NULL : memchr(name.data, '/', name.size);
    if (!slash)
        return route;

    char *dotted = memcpy(weir_alloc(name.size), name.data, name.size);
    dotted[slash - name.data] = '.';
    route = find_exactly(routes, (weir_span){dotted, name.size});
    weir_free(dotted);
    return route;
}

void weir_routes_free(weir_routes *routes)
{
    weir_free(routes->items);
    *routes = (weir_routes){0};
}

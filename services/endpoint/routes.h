/* From a method's name to its handler. */
#pragma once

#include "endpoint/endpoint.h"

/* Who is answered in any phase, under any load, and without interceptors. */
typedef enum weir_access {
    WEIR_ACCESS_GUARDED, /* nobody */
    WEIR_ACCESS_OWNER,   /* a local peer who is this process's user */
    WEIR_ACCESS_OPEN,    /* everybody */
} weir_access;

/* Endpoints, and how their calls are run. */
typedef struct weir_mount {
    weir_endpoints endpoints;
    void *state;
    weir_access access;
} weir_mount;

typedef struct weir_route {
    weir_span name;
    const weir_method *method;
    weir_mount mount;
    weir_meter *meter;
} weir_route;

/* Starts zeroed but for its loop. Adding moves the routes, so it comes before the first call. */
typedef struct weir_routes {
    weir_loop *loop;
    weir_route *items; /* sorted for searching */
    size_t count;
} weir_routes;

/* A method that already has a route keeps it. */
void weir_routes_add(weir_routes *routes, weir_mount mount);

/* NULL if there is none. The method may follow a slash in place of the last dot. */
const weir_route *weir_routes_find(const weir_routes *routes, weir_span name);

void weir_routes_free(weir_routes *routes);

/* The endpoints that every service has. Their handlers get the weir_server as their state. */
#pragma once

#include "endpoint/server.h"

/* Adds those that the service does not serve itself. */
void weir_builtins_mount(weir_server *server);

void weir_health_mount(weir_server *server);
void weir_metrics_mount(weir_server *server);
void weir_reflection_mount(weir_server *server);

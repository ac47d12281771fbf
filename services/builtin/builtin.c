#include "builtin/builtin.h"

void weir_builtins_mount(weir_server *server)
{
    weir_health_mount(server);
    weir_metrics_mount(server);
    weir_reflection_mount(server);
}

#include "builtin/builtin.h"

void weir_builtins_mount(weir_server *server)
{
}

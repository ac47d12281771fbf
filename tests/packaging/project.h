/* Running a project that `weir new` has written in the scratch folder. */
#pragma once

#include "support/process.h"

#include <stdlib.h>

/* Puts the `weir` of a prefix in the scratch folder first on the PATH. */
static inline void use_prefix(const char *prefix)
{
    setenv("PATH", text("%s/bin:%s", scratch(prefix), getenv("PATH")), 1);
    unsetenv("CMAKE_GENERATOR");
}

/* Builds and starts the project, and returns once `service` answers. */
static inline process *bring_up(const char *folder, const char *service)
{
    process *up = start("weir up %s", folder);
    await_output(up, "all services are ready");
    run(0, "cd %s && weir list %s", folder, service);
    return up;
}

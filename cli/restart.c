#include "deployment.h"

#include "process/build.h"
#include "process/home.h"
#include "weir/supervisor.weir.h"

#include <weir/loop.h>
#include <weir/memory.h>

static weir_error *build(const char *path, const char *name)
{
    weir_manifest *manifest = NULL;
    size_t index = 0;

    weir_error *error = weir_manifest_load(path, &manifest);
    if (!error)
        error = weir_manifest_find(manifest, name, &index);
    if (!error) {
        weir_loop *loop = weir_loop_new();
        error = weir_build(loop, manifest, &manifest->services[index]);
        weir_loop_free(loop);
    }
    weir_manifest_free(manifest);
    return error;
}

static weir_error *build_if_running(const weir_invocation *invocation, const char *name)
{
    char *path = weir_cli_manifest_path(invocation, NULL);

    weir_error *error = weir_home_find_supervisor(path, NULL);
    if (!error)
        error = build(path, name);
    weir_free(path);
    return error;
}

static weir_flux *ask(void *name, weir_client *supervisor)
{
    return weir_deploy_supervisor_restart(weir_deploy_supervisor_from_client(supervisor),
                                          &WEIR_DEPLOY_RESTART_REQUEST(.service = name));
}

static int restart(const weir_invocation *invocation)
{
    char *name = invocation->arguments.items[0];
    weir_error *error =
        weir_cli_option(invocation, "no-build") ? NULL : build_if_running(invocation, name);

    if (!error)
        error = weir_cli_ask(invocation, (weir_cli_request){ask, weir_cli_print_outcome, name});
    return weir_cli_finish(error);
}

const weir_command weir_restart_command = {
    .name = "restart",
    .usage = "SERVICE",
    .summary = "Rebuild a service and replace its processes, losing no call",
    .details = "It takes up edits to the service in the manifest, such as its `config`.\n"
               "Each old process serves until its successor is ready, and stays if it never is.\n"
               "A program that is not a Weir service is stopped first. It returns when it is done.",
    .example = "weir restart orders",
    .least_arguments = 1,
    .most_arguments = 1,
    .options = {WEIR_FILE_OPTION('f'), {"no-build", 0, NULL, "skip the build commands"}},
    .run = restart,
};

#include "deployment.h"

#include "weir/supervisor.weir.h"

#include <weir/memory.h>

#include <string.h>

static weir_flux *ask(void *request, weir_client *supervisor)
{
    return weir_deploy_supervisor_scale(weir_deploy_supervisor_from_client(supervisor), request);
}

static int scale(const weir_invocation *invocation)
{
    char *const *words = invocation->arguments.items;
    const char *equals = strchr(words[0], '=');
    const char *count = equals && !words[1] ? equals + 1 : words[1];
    Weir__Deploy__ScaleRequest request = WEIR_DEPLOY_SCALE_REQUEST();

    if (!count)
        return weir_cli_mistake(invocation, "COUNT is missing");
    if (!weir_cli_parse_count(count, &request.replicas))
        return weir_cli_mistake(invocation, "COUNT must be a whole number, not \"%s\"", count);

    char *service = weir_format("%.*s", (int)strcspn(words[0], "="), words[0]);
    request.service = service;
    weir_error *error =
        weir_cli_ask(invocation, (weir_cli_request){ask, weir_cli_print_outcome, &request});
    weir_free(service);
    return weir_cli_finish(error);
}

const weir_command weir_scale_command = {
    .name = "scale",
    .usage = "SERVICE COUNT",
    .summary = "Change how many replicas a service has",
    .details = "It returns when the new ones are ready, or the old ones have drained.\n"
               "The manifest is not changed. SERVICE=COUNT works too.",
    .example = "weir scale orders 3",
    .least_arguments = 1,
    .most_arguments = 2,
    .options = {WEIR_FILE_OPTION('f')},
    .run = scale,
};

#include "deployment.h"

#include "host/lifeline.h"
#include "process/home.h"

#include <weir/memory.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int run(const weir_invocation *invocation)
{
    char **words = invocation->arguments.items;
    char *path = weir_cli_manifest_path(invocation, NULL);
    char *url = NULL;

    weir_error *error = weir_home_find_supervisor(path, &url);
    if (!error) {
        setenv(WEIR_ENV_SUPERVISOR, url, 1);
        execvp(*words, words);
        error = weir_error_new(WEIR_NOT_FOUND, "cannot run %s: %s", *words, strerror(errno));
    }
    weir_free(url);
    weir_free(path);
    return weir_cli_finish(error);
}

const weir_command weir_run_command = {
    .name = "run",
    .usage = "PROGRAM [ARGUMENT...]",
    .summary = "Run a client, which can then connect to the deployment's services by name",
    .details = "All that follows PROGRAM is its own, and so is the exit status.",
    .example = "weir run build/bin/report --today",
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .takes_a_command_line = true,
    .options = {WEIR_FILE_OPTION('f')},
    .run = run,
};

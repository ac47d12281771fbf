#include "deployment.h"
#include "watch.h"

#include "process/home.h"
#include "supervisor/up.h"

#include <weir/memory.h>

static char *manifest_path(const weir_invocation *invocation)
{
    const weir_words *arguments = &invocation->arguments;
    return weir_cli_manifest_path(invocation, arguments->count ? arguments->items[0] : NULL);
}

static int up(const weir_invocation *invocation)
{
    char *path = manifest_path(invocation);
    weir_manifest *manifest = NULL;
    weir_up_options options = {.skips_build = weir_cli_option(invocation, "no-build") != NULL,
                               .is_quiet = weir_cli_option(invocation, "quiet") != NULL};
    int main_status = 0;
    pid_t watcher = 0;

    weir_error *error = weir_manifest_load(path, &manifest);
    if (!error && weir_cli_option(invocation, "watch"))
        error = weir_cli_start_watching(invocation, manifest, &watcher);
    if (!error)
        error = weir_up(manifest, options, &main_status);
    weir_cli_stop_watching(watcher);
    weir_manifest_free(manifest);
    weir_free(path);
    return error ? weir_cli_finish(error) : main_status;
}

const weir_command weir_up_command = {
    .name = "up",
    .usage = "[FILE]",
    .summary = "Build, start and supervise the services of a manifest",
    .details = "It stays in the foreground and shows their logs. Ctrl-C, SIGTERM or `weir down`\n"
               "stops them, dependants first.",
    .example = "weir up -f shop/weir.yaml",
    .most_arguments = 1,
    .options = {WEIR_FILE_OPTION('f'),
                {"no-build", 0, NULL, "skip the build commands"},
                {"watch", 'w', NULL, "rebuild and restart when a source file changes"},
                {"quiet", 'q', NULL, "show no logs; `weir logs` still has them"}},
    .run = up,
};

static int down(const weir_invocation *invocation)
{
    char *path = manifest_path(invocation);
    weir_error *error = weir_home_stop_supervisor(path);
    weir_free(path);
    return weir_cli_finish(error);
}

const weir_command weir_down_command = {
    .name = "down",
    .usage = "[FILE]",
    .summary = "Stop a running deployment",
    .details = "Each service drains, dependants first. It returns when nothing is left.",
    .example = "weir down",
    .most_arguments = 1,
    .options = {WEIR_FILE_OPTION('f')},
    .run = down,
};

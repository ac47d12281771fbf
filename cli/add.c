#include "deployment.h"
#include "scaffold/scaffold.h"

#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

static int add_to(const char *folder, const weir_invocation *invocation)
{
    const char *name = invocation->arguments.items[0];
    weir_plan plan = {.folder = folder};

    weir_error *error = weir_scaffold_service(&plan, name, invocation);
    if (!error)
        error = weir_plan_write(&plan);
    if (!error)
        printf("Wrote services/%s, and added it to weir.yaml. The next `weir up` runs it.\n", name);
    weir_plan_free(&plan);
    return weir_cli_finish(error);
}

static int add(const weir_invocation *invocation)
{
    char *manifest = weir_cli_nearest_manifest();
    bool has_manifest = access(manifest, F_OK) == 0;
    const char *folder = dirname(manifest);
    char *build = weir_format("%s/CMakeLists.txt", folder);

    int status = has_manifest && access(build, F_OK) == 0
                     ? add_to(folder, invocation)
                     : weir_cli_mistake(invocation, "this is not a project from `weir new`");
    weir_free(build);
    weir_free(manifest);
    return status;
}

const weir_command weir_add_command = {
    .name = "add",
    .usage = "NAME",
    .summary = "Add a service to the project in this folder",
    .details = "It never overwrites a file of yours.\n\n" WEIR_SCAFFOLD_TEMPLATES,
    .example = "weir add ticks --template source",
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .options = {WEIR_SCAFFOLD_OPTIONS},
    .run = add,
};

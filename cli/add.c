#include "scaffold/scaffold.h"

#include <stdio.h>
#include <unistd.h>

static int add(const weir_invocation *invocation)
{
    const char *name = invocation->arguments.items[0];
    if (access("weir.yaml", F_OK) != 0 || access("CMakeLists.txt", F_OK) != 0)
        return weir_cli_mistake(invocation,
                                "this is not the top folder of a project from `weir new`");

    weir_plan plan = {.folder = "."};
    weir_error *error = weir_scaffold_service(&plan, name, invocation);
    if (!error)
        error = weir_plan_write(&plan);
    if (!error)
        printf("Wrote services/%s, and added it to weir.yaml.\n", name);
    weir_plan_free(&plan);
    return weir_cli_finish(error);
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

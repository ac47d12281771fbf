#include "scaffold/scaffold.h"

#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Hidden entries do not count, so a fresh repository will do. */
static bool has_files(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    const struct dirent *entry = readdir(folder);
    while (entry && entry->d_name[0] == '.')
        entry = readdir(folder);
    closedir(folder);
    return entry;
}

static void print_next_step(const char *name, const char *folder)
{
    printf("Wrote the project %s. To build and run it:\n\n    ", name);
    if (strcmp(folder, ".") != 0) {
        char *quoted = weir_shell_word(folder);
        printf("cd %s && ", strpbrk(folder, " \t\n'\"\\$`&|;<>()*?[]#!") ? quoted : folder);
        weir_free(quoted);
    }
    puts("weir up");
}

static int new_project(const weir_invocation *invocation)
{
    weir_plan plan = {.folder = invocation->arguments.items[0]};
    char *path = weir_strdup(plan.folder);
    char here[PATH_MAX] = "";
    const char *name = basename(path);
    if (strcmp(name, ".") == 0 && realpath(plan.folder, here))
        name = basename(here);
    weir_error *error = weir_scaffold_project(&plan, name);

    if (!error && has_files(plan.folder))
        error = weir_error_new(WEIR_ALREADY_EXISTS,
                               "%s has files in it already; `weir add` "
                               "puts a service in a project",
                               plan.folder);
    if (!error)
        error = weir_scaffold_service(&plan, name, invocation);
    if (!error)
        error = weir_plan_write(&plan);
    if (!error)
        print_next_step(name, plan.folder);
    weir_plan_free(&plan);
    weir_free(path);
    return weir_cli_finish(error);
}

const weir_command weir_new_command = {
    .name = "new",
    .usage = "NAME",
    .summary = "Write a project with a service, its tests and a manifest",
    .details = "It goes in the folder NAME, which may be a path, and must be new or "
               "empty.\n\n" WEIR_SCAFFOLD_TEMPLATES,
    .example = "weir new shop --proto api/shop/orders.proto",
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .options = {WEIR_SCAFFOLD_OPTIONS},
    .run = new_project,
};

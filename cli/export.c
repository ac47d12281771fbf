#include "deployment.h"

#include "export/export.h"

#include <weir/memory.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* The options whose value is a name, and what else it may hold beside lower case and digits. */
static const struct name_rule {
    const char *option;
    weir_platform platform;
    const char *characters;
} name_rules[] = {
    {"image", WEIR_KUBERNETES, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-._/:@"},
    {"secret", WEIR_KUBERNETES, "-."},
    {"user", WEIR_SYSTEMD, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-._"},
};

static bool is_name(const char *text, const char *characters)
{
    const char *end = text;
    while (*end && (islower((unsigned char)*end) || isdigit((unsigned char)*end) ||
                    strchr(characters, *end)))
        end++;
    return !*end && end > text && !strchr("-.", *text) && !strchr("-.", end[-1]);
}

static int check_names(const weir_invocation *invocation, weir_platform platform)
{
    for (const struct name_rule *rule = name_rules; rule < name_rules + WEIR_COUNT(name_rules);
         rule++) {
        const char *value = weir_cli_option(invocation, rule->option);
        if (value && rule->platform != platform)
            return weir_cli_mistake(invocation, "--%s is not for %s", rule->option,
                                    invocation->arguments.items[0]);
        if (value && !is_name(value, rule->characters))
            return weir_cli_mistake(invocation, "\"%s\" is no name for --%s", value, rule->option);
    }
    return WEIR_EXIT_OK;
}

static weir_error *write_export(const weir_invocation *invocation,
                                const weir_export_options *options)
{
    char *path = weir_cli_manifest_path(invocation, NULL);
    weir_manifest *manifest = NULL;
    char *advice = NULL;

    weir_error *error = weir_manifest_load(path, &manifest);
    if (!error)
        error = weir_export(manifest, options, &advice);
    if (!error)
        printf("%s", advice);
    weir_free(advice);
    weir_manifest_free(manifest);
    weir_free(path);
    return error;
}

static int export(const weir_invocation *invocation)
{
    const char *platform = invocation->arguments.items[0];
    const weir_export_options options = {
        .platform = strcmp(platform, "systemd") == 0 ? WEIR_SYSTEMD : WEIR_KUBERNETES,
        .directory = weir_cli_option(invocation, "out"),
        .skipped = weir_cli_values(invocation, "skip"),
        .image = weir_cli_option(invocation, "image"),
        .secret = weir_cli_option(invocation, "secret"),
        .user = weir_cli_option(invocation, "user"),
    };

    if (options.platform != WEIR_SYSTEMD && strcmp(platform, "kubernetes") != 0)
        return weir_cli_mistake(invocation, "it exports to kubernetes or systemd, not \"%s\"",
                                platform);
    if (!options.directory || !*options.directory)
        return weir_cli_mistake(invocation, "--out DIR is missing");
    int status = check_names(invocation, options.platform);
    return status != WEIR_EXIT_OK ? status : weir_cli_finish(write_export(invocation, &options));
}

const weir_command weir_export_command = {
    .name = "export",
    .usage = "kubernetes|systemd --out DIR",
    .summary = "Write the files that run a manifest on Kubernetes or under systemd",
    .details =
        "It says what you must still supply. What cannot be exported faithfully is an error.",
    .example = "weir export kubernetes --out k8s --image registry.example.com/shop:1.0",
    .least_arguments = 1,
    .most_arguments = 1,
    .options = {WEIR_FILE_OPTION('f'),
                {"out", 'o', "DIR", "where the files go"},
                {"skip", 0, "SERVICE", "leave out one that you run yourself; may be repeated"},
                {"image", 0, "IMAGE", "kubernetes: the image [PROJECT:latest]"},
                {"secret", 0, "NAME", "kubernetes: the TLS Secret [PROJECT-tls]"},
                {"user", 0, "NAME", "systemd: who runs the services [you]"}},
    .run = export,
};

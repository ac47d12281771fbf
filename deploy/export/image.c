/* One image holds the whole project, as it was built on this machine, under /app. */
#include "export/pod.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define FILE_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-._"

static const char preamble[] =
    "#\n"
    "# It packs programs that are already built, so BASE must be the system that built them.\n"
    "ARG BASE=debian:12-slim\n"
    "FROM ${BASE}\n"
    "# Any further libraries that they load.\n"
    "ARG PACKAGES=\n"
    "RUN apt-get update \\\n"
    " && apt-get install -y --no-install-recommends ca-certificates libnng1 libuv1 libssl3 \\\n"
    "        libprotobuf-c1 libjansson4 libmicrohttpd12 libwslay1 libcurl4 ${PACKAGES} \\\n"
    " && rm -rf /var/lib/apt/lists/*\n"
    "COPY --chown=" WEIR_POD_USER ":" WEIR_POD_USER " . /app\n";

static const char check_programs[] =
    "for program; do test -x \"$program\" && ! ldd \"$program\" | grep 'not found' || exit 1; done";

static const char *real_path(weir_draft *draft, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? weir_draft_format(draft, "%s", resolved) : path;
}

/* What follows the project's folder in `path`, or NULL if it lies elsewhere. */
static const char *within_project(const weir_draft *draft, const char *path)
{
    const char *root = draft->manifest->directory;
    size_t length = strlen(root);
    if (strncmp(path, root, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return strstr(path + length, "/..") ? NULL : path + length;
}

static bool is_in_the_system(const char *path)
{
    return strncmp(path, "/usr/bin/", 9) == 0 || strncmp(path, "/bin/", 5) == 0;
}

weir_pod_files weir_pod_place_files(weir_draft *draft, const weir_manifest_service *service)
{
    const char *directory = within_project(draft, real_path(draft, service->directory));
    const char *program = real_path(draft, weir_draft_program(draft, service, &service->run));
    const char *name = basename(program);
    weir_pod_files files = {weir_draft_format(draft, "/app%s", directory ? directory : ""),
                            program};

    if (!directory)
        weir_draft_refuse(draft, service->directory_line,
                          "%s is outside the project's folder, which is what the image holds",
                          service->directory);
    if (within_project(draft, program)) {
        files.program = weir_draft_format(draft, "/app%s", within_project(draft, program));
    } else if (!is_in_the_system(program)) {
        files.outside = program;
        files.program =
            weir_draft_format(draft, "/opt/%s/%s", weir_dns_label(draft, service->name), name);
    }
    if (files.outside && name[strspn(name, FILE_NAME_CHARACTERS)])
        weir_draft_refuse(draft, service->run.line,
                          "a Dockerfile cannot name \"%s\"; move it into the project's folder",
                          name);
    return files;
}

/* A wildcard stands for each run of characters that might mean something in a pattern. */
static void ignore(weir_draft *draft, weir_buffer *out, const char *path)
{
    const char *rest = path ? within_project(draft, real_path(draft, path)) : NULL;
    if (!rest)
        return;
    for (; *rest; rest++) {
        if (strchr(FILE_NAME_CHARACTERS "/", *rest))
            weir_buffer_append(out, rest, 1);
        else if (out->data[out->size - 1] != '*')
            weir_buffer_printf(out, "*");
    }
    weir_buffer_printf(out, "\n");
}

/* Private keys belong in the Secret. A certificate's file may hold its key. */
static void add_ignore_file(weir_draft *draft)
{
    weir_buffer out = {0};

    weir_buffer_printf(&out, ".git\n**/CMakeFiles\n**/.env\n**/*.key\n");
    for (size_t i = 0; i < draft->manifest->service_count; i++) {
        const weir_manifest_service *service = &draft->manifest->services[i];
        const weir_manifest_settings *settings = &service->settings;
        ignore(draft, &out, settings->key ? settings->key : settings->certificate);
        for (size_t j = 0; j < service->listen_count; j++) {
            const weir_url *url = service->listen[j].url;
            ignore(draft, &out, url->key ? url->key : url->certificate);
        }
    }
    weir_draft_add_file(draft, "Dockerfile.dockerignore", &out);
}

static void bring_in(weir_draft *draft, weir_buffer *out, const char *label,
                     const weir_pod_files *files)
{
    const char *name = basename(files->outside);
    const char *context = weir_draft_format(draft, "program-%s=%.*s", label,
                                            (int)(name - files->outside), files->outside);

    weir_buffer_printf(out, "COPY --from=program-%s [\"%s\", \"%s\"]\n", label, name,
                       files->program);
    weir_buffer_printf(&draft->advice, " --build-context %s", weir_quote_shell(draft, context));
}

void weir_pod_draft_image(weir_draft *draft, const char *image, const weir_pod_files *files)
{
    const weir_manifest *manifest = draft->manifest;
    const char *dockerfile = weir_draft_format(draft, "%s/Dockerfile", draft->options->directory);
    weir_buffer out = {0};
    weir_buffer programs = {0};

    weir_buffer_printf(
        &draft->advice,
        "- the image %s, where the cluster can pull it:\n    docker build -t %s -f %s", image,
        weir_quote_shell(draft, image), weir_quote_shell(draft, dockerfile));
    weir_buffer_printf(&out, "%s", preamble);
    for (size_t i = 0; i < manifest->service_count; i++) {
        if (files[i].outside)
            bring_in(draft, &out, weir_dns_label(draft, manifest->services[i].name), &files[i]);
        if (files[i].program)
            weir_buffer_printf(&programs, ", \\\n     %s",
                               weir_quote_json(draft, files[i].program));
    }
    weir_buffer_printf(&draft->advice, " %s\n", weir_quote_shell(draft, manifest->directory));

    weir_buffer_printf(&out,
                       "USER " WEIR_POD_USER ":" WEIR_POD_USER "\n"
                       "WORKDIR /app\n"
                       "# A program or library that is missing fails the build, and not a pod.\n"
                       "RUN [\"/bin/sh\", \"-xc\", %s, \"sh\"%s]\n",
                       weir_quote_json(draft, check_programs), weir_buffer_text(&programs));
    weir_buffer_free(&programs);
    weir_draft_add_file(draft, "Dockerfile", &out);
    add_ignore_file(draft);
}

#include "manifest/check.h"

#include <weir/memory.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_search_path(weir_words *places, const weir_manifest_settings *settings,
                            const char *directory, const char *program)
{
    const char *search = weir_words_get(&settings->environment, "PATH");
    if (!search)
        search = getenv("PATH");
    if (!search)
        search = "/usr/local/bin:/usr/bin:/bin";

    while (*search) {
        int length = (int)strcspn(search, ":");
        if (*search == '/')
            weir_words_add(places, "%.*s/%s", length, search, program);
        else
            weir_words_add(places, "%s/%.*s/%s", directory, length, search, program);
        search += length + (search[length] == ':');
    }
}

static weir_words places_of(const weir_manifest *manifest, const weir_manifest_service *service,
                            const char *program)
{
    const char *directory = service ? service->directory : manifest->directory;
    weir_words places = {0};

    if (strchr(program, '/')) {
        weir_words_adopt(&places, weir_path_from(directory, program));
        weir_words_adopt(&places, weir_path_from(manifest->directory, program));
    } else {
        add_search_path(&places, service ? &service->settings : &manifest->defaults, directory,
                        program);
    }
    return places;
}

/* The kernel would look for an interpreter whose name ends with the carriage return. */
static bool is_a_windows_script(const char *path)
{
    char line[256] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool is_script = fgets(line, sizeof line, file) && strncmp(line, "#!", 2) == 0;
    (void)fclose(file);
    return is_script && strstr(line, "\r\n");
}

/* Gives NULL, and a path for the caller to free, or else what is wrong. */
static const char *find(const weir_manifest *manifest, const weir_manifest_service *service,
                        const char *program, char **path)
{
    weir_words places = places_of(manifest, service, program);
    const char *fault = strchr(program, '/') ? "does not exist"
                                             : "is not in PATH; one beside the manifest needs ./";

    for (size_t i = 0; i < places.count && fault; i++) {
        struct stat status;
        if (stat(places.items[i], &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode)) {
            fault = "is a directory";
        } else if (access(places.items[i], X_OK) != 0) {
            fault = "is not executable";
        } else if (S_ISREG(status.st_mode) && is_a_windows_script(places.items[i])) {
            fault = "is a script with CRLF line endings; save it with LF";
        } else {
            *path = weir_strdup(places.items[i]);
            fault = NULL;
        }
    }
    weir_words_clear(&places);
    return fault;
}

weir_error *weir_manifest_find_program(const weir_manifest *manifest,
                                       const weir_manifest_service *service,
                                       const weir_manifest_command *command, char **path)
{
    const char *first = command->words.items[0];
    *path = NULL;

    const char *fault = command->program ? find(manifest, service, command->program, path) : NULL;
    if (fault)
        return weir_manifest_mistake(manifest, command->line, "the program \"%s\" %s",
                                     command->program, fault);
    if (!command->program || strcmp(command->program, first) != 0) {
        weir_free(*path);
        *path = weir_strdup(first); /* the shell */
    }
    return NULL;
}

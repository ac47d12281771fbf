#include "export/draft.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *path_of(weir_draft *self, const char *name)
{
    return weir_draft_format(self, "%s/%s", self->options->directory, name);
}

static weir_error *cannot(const char *action, const char *path)
{
    return weir_error_new(WEIR_FAILED_PRECONDITION, "cannot %s %s: %s", action, path,
                          strerror(errno));
}

static bool is_from_an_export(const weir_draft *self, const char *path)
{
    struct stat status;
    FILE *file = lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;

    char line[256];
    bool is_ours = fgets(line, sizeof line, file) && strcmp(line, self->heading) == 0;
    (void)fclose(file);
    return is_ours;
}

static weir_error *refuse_to_overwrite(weir_draft *self)
{
    for (size_t i = 0; i < self->names.count; i++) {
        const char *path = path_of(self, self->names.items[i]);
        struct stat status;
        if (lstat(path, &status) == 0 && !is_from_an_export(self, path))
            return weir_error_new(WEIR_ALREADY_EXISTS,
                                  "%s is in the way, and is not from an export of this project",
                                  path);
    }
    return NULL;
}

static void make_directories(const char *path)
{
    for (size_t length = 1; length <= strlen(path); length++) {
        if (path[length] && path[length] != '/')
            continue;
        char *part = weir_format("%.*s", (int)length, path);
        mkdir(part, 0777);
        weir_free(part);
    }
}

/* A service that has left the manifest must not be deployed again from an old file. */
static weir_error *remove_last_export(weir_draft *self)
{
    DIR *directory = opendir(self->options->directory);
    if (!directory)
        return cannot("write to", self->options->directory);

    weir_error *error = NULL;
    for (const struct dirent *entry; !error && (entry = readdir(directory));) {
        const char *path = path_of(self, entry->d_name);
        if (is_from_an_export(self, path) && unlink(path) != 0)
            error = cannot("replace", path);
    }
    closedir(directory);
    return error;
}

static weir_error *write_file(const char *path, const char *contents)
{
    FILE *file = fopen(path, "wxe");
    if (!file)
        return cannot("write", path);
    bool is_written = fputs(contents, file) >= 0;
    return fclose(file) == 0 && is_written ? NULL : cannot("write", path);
}

weir_error *weir_draft_write(weir_draft *draft)
{
    weir_error *error = refuse_to_overwrite(draft);
    if (error)
        return error;

    make_directories(draft->options->directory);
    error = remove_last_export(draft);
    for (size_t i = 0; i < draft->names.count && !error; i++)
        error = write_file(path_of(draft, draft->names.items[i]), draft->contents.items[i]);
    return error;
}

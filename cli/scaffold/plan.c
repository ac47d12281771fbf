#include "scaffold/plan.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utlist.h>

static weir_error *failure(const char *verb, const char *path)
{
    return weir_error_new(WEIR_FAILED_PRECONDITION, "cannot %s %s: %s", verb, path,
                          strerror(errno));
}

weir_error *weir_read_whole(const char *path, weir_buffer *contents)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return failure("read", path);
    for (size_t got; (got = fread(weir_buffer_reserve(contents, BUFSIZ), 1, BUFSIZ, file));)
        contents->size += got;
    weir_error *error = ferror(file) ? failure("read", path) : NULL;
    fclose(file);
    return error;
}

static weir_planned_file *entry(weir_plan *plan, const char *path)
{
    weir_planned_file *file;
    LL_FOREACH (plan->files, file)
        if (strcmp(file->path, path) == 0)
            return file;
    file = weir_alloc(sizeof *file);
    file->path = weir_strdup(path);
    LL_PREPEND(plan->files, file);
    return file;
}

static bool read_existing(const weir_plan *plan, const char *path, weir_buffer *contents)
{
    char *full = weir_format("%s/%s", plan->folder, path);
    weir_error *error = weir_read_whole(full, contents);
    weir_free(full);
    weir_error_unref(error);
    return !error;
}

weir_buffer *weir_plan_file(weir_plan *plan, const char *path)
{
    return &entry(plan, path)->contents;
}

weir_buffer *weir_plan_edit(weir_plan *plan, const char *path)
{
    weir_buffer contents = {0};
    weir_planned_file *file;
    LL_FOREACH (plan->files, file)
        if (strcmp(file->path, path) == 0)
            return &file->contents;

    if (!read_existing(plan, path, &contents)) {
        weir_buffer_free(&contents);
        return NULL;
    }
    file = entry(plan, path);
    file->contents = contents;
    file->replaces = true;
    return &file->contents;
}

static bool clashes(const weir_plan *plan, const weir_planned_file *file)
{
    weir_buffer existing = {0};
    bool differs =
        !file->replaces && read_existing(plan, file->path, &existing) &&
        (existing.size != file->contents.size ||
         (existing.size && memcmp(existing.data, file->contents.data, existing.size) != 0));
    weir_buffer_free(&existing);
    return differs;
}

static void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777); /* a failure shows when the file is opened */
    }
}

/* By way of a draft, so that a full disk cannot cut a user's file short. */
static weir_error *write_file(char *path, const weir_buffer *contents)
{
    char *draft = weir_format("%s.new~", path);
    make_parents(path);

    FILE *file = fopen(draft, "we");
    bool written = file && fwrite(contents->data, 1, contents->size, file) == contents->size;
    written = file && fclose(file) == 0 && written && rename(draft, path) == 0;
    weir_error *error = written ? NULL : failure("write", path);
    unlink(draft);
    weir_free(draft);
    return error;
}

weir_error *weir_plan_write(const weir_plan *plan)
{
    const weir_planned_file *file;
    LL_FOREACH (plan->files, file)
        if (clashes(plan, file))
            return weir_error_new(WEIR_ALREADY_EXISTS, "%s/%s is there already, and differs",
                                  plan->folder, file->path);

    weir_error *error = NULL;
    for (file = plan->files; file && !error; file = file->next) {
        char *path = weir_format("%s/%s", plan->folder, file->path);
        error = write_file(path, &file->contents);
        weir_free(path);
    }
    return error;
}

void weir_plan_free(weir_plan *plan)
{
    weir_planned_file *file, *next;
    LL_FOREACH_SAFE (plan->files, file, next) {
        weir_buffer_free(&file->contents);
        weir_free(file->path);
        weir_free(file);
    }
    plan->files = NULL;
}

#include "scaffold/roots.h"

#include "scaffold/plan.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *weir_proto_set_locate(const weir_proto_set *set, const char *name)
{
    for (size_t i = 0; i < set->roots.count; i++) {
        char *path = weir_format("%s/%s", set->roots.items[i], name);
        if (access(path, F_OK) == 0)
            return path;
        weir_free(path);
    }
    return NULL;
}

static bool is_under(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}

static weir_error *add_real_path(weir_words *paths, const char *path)
{
    char *real = realpath(path, NULL);
    if (!real)
        return weir_error_new(WEIR_NOT_FOUND, "%s: %s", path, strerror(errno));
    weir_words_add(paths, "%s", real);
    free(real);
    return NULL;
}

/* ---- Files ---- */

static int by_name(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static weir_error *add_files(weir_proto_set *self, char *path)
{
    FTS *tree = fts_open((char *[]){path, NULL}, FTS_LOGICAL, by_name);
    bool is_found = false;

    for (FTSENT *entry; (entry = fts_read(tree));) {
        bool is_named = entry->fts_level == FTS_ROOTLEVEL;
        if (!is_named && entry->fts_name[0] == '.') {
            fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F &&
                   (is_named || fnmatch("*.proto", entry->fts_name, 0) == 0)) {
            is_found = true;
            if (!weir_words_contain(&self->files, entry->fts_path))
                weir_words_add(&self->files, "%s", entry->fts_path);
        }
    }
    fts_close(tree);
    return is_found ? NULL : weir_error_new(WEIR_NOT_FOUND, "%s holds no .proto file", path);
}

/* ---- Roots ---- */

/* Adds the nearest folder above `file` that has the import. */
static void add_root_of(weir_proto_set *self, const char *file, const char *import)
{
    for (int length = (int)strlen(file); length > 0; length--) {
        if (file[length] != '/')
            continue;
        char *path = weir_format("%.*s/%s", length, file, import);
        bool is_there = access(path, F_OK) == 0;
        weir_free(path);
        if (is_there) {
            weir_words_add(&self->roots, "%.*s", length, file);
            return;
        }
    }
}

static void add_roots_of_imports(weir_proto_set *self, const char *file)
{
    weir_buffer source = {0};
    regex_t statement;
    regmatch_t parts[3];

    weir_error_unref(weir_read_whole(file, &source)); /* protoc will say why */
    regcomp(&statement, "(^|;)[[:space:]]*import[a-z[:space:]]*[\"']([^\"']+)",
            REG_EXTENDED | REG_NEWLINE);
    for (const char *rest = weir_buffer_text(&source);
         regexec(&statement, rest, WEIR_COUNT(parts), parts, 0) == 0; rest += parts[0].rm_eo) {
        char *import = weir_format("%.*s", parts[2].rm_eo - parts[2].rm_so, rest + parts[2].rm_so);
        char *known = weir_proto_set_locate(self, import);
        if (!known)
            add_root_of(self, file, import);
        weir_free(known);
        weir_free(import);
    }
    regfree(&statement);
    weir_buffer_free(&source);
}

/* A file that is under no root has the folder that it was found in, or else its own. */
static void ensure_root(weir_proto_set *self, const char *file, const weir_words *named)
{
    for (size_t i = 0; i < self->roots.count; i++) {
        if (is_under(self->roots.items[i], file))
            return;
    }
    size_t length = (size_t)(strrchr(file, '/') - file);
    for (size_t i = 0; i < named->count; i++)
        length = is_under(named->items[i], file) ? strlen(named->items[i]) : length;
    weir_words_add(&self->roots, "%.*s", (int)length, file);
}

weir_error *weir_proto_set_gather(weir_proto_set *set, const weir_words *names,
                                  const weir_words *import_folders)
{
    weir_words named = {0};
    weir_error *error = NULL;

    for (size_t i = 0; i < import_folders->count && !error; i++)
        error = add_real_path(&set->roots, import_folders->items[i]);
    for (size_t i = 0; i < names->count && !error; i++) {
        const char *name = names->items[i];
        char *imported = access(name, F_OK) == 0 ? NULL : weir_proto_set_locate(set, name);
        error = add_real_path(&named, imported ? imported : name);
        weir_free(imported);
    }
    for (size_t i = 0; i < named.count && !error; i++)
        error = add_files(set, named.items[i]);
    for (size_t i = 0; i < set->files.count && import_folders->count == 0; i++)
        add_roots_of_imports(set, set->files.items[i]);
    for (size_t i = 0; i < set->files.count; i++)
        ensure_root(set, set->files.items[i], &named);
    weir_words_clear(&named);
    return error;
}

void weir_proto_set_clear(weir_proto_set *set)
{
    weir_words_clear(&set->files);
    weir_words_clear(&set->roots);
}

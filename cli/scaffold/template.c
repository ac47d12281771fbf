#include "prefix.h"
#include "scaffold/scaffold.h"

#include <ctype.h>
#include <fts.h>
#include <string.h>

enum {
    NAME_MAX_LENGTH = 40 /* leaves room for a template's suffixes in a manifest */
};

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static weir_error *check_name(const char *name)
{
    if (!isalpha((unsigned char)*name) || name[strspn(name, LETTERS "0123456789-_")] ||
        strlen(name) > NAME_MAX_LENGTH)
        return weir_error_new(WEIR_INVALID_ARGUMENT,
                              "\"%s\" cannot be a name, which is up to %d letters, digits, `-` and "
                              "`_`, and starts with a letter",
                              name, NAME_MAX_LENGTH);
    if (strcasecmp(name, "weir") == 0)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "the name \"weir\" is the supervisor's");
    return NULL;
}

/* ---- Renaming ---- */

typedef enum spelling {
    AS_GIVEN,
    SNAKE,
    UPPER,
    CAMEL,
    SPELLINGS
} spelling;

static const char *const placeholders[SPELLINGS] = {"my-app", "my_app", "MY_APP", "MyApp"};

static void spell(weir_buffer *out, const char *name, spelling style)
{
    for (const char *at = name; *at; at++) {
        bool starts_word = at == name || !isalnum((unsigned char)at[-1]);
        bool is_upper = style == UPPER || (style == CAMEL && starts_word);
        if (style == AS_GIVEN)
            weir_buffer_append(out, at, 1);
        else if (isalnum((unsigned char)*at))
            weir_buffer_printf(out, "%c", is_upper ? toupper(*at) : tolower(*at));
        else if (style != CAMEL)
            weir_buffer_append(out, "_", 1);
    }
}

static void append_renamed(weir_buffer *out, const char *text, const char *name)
{
    while (*text) {
        spelling style = AS_GIVEN;
        while (style < SPELLINGS &&
               strncmp(text, placeholders[style], strlen(placeholders[style])) != 0)
            style++;
        if (style == SPELLINGS) {
            weir_buffer_append(out, text++, 1);
        } else {
            spell(out, name, style);
            text += strlen(placeholders[style]);
        }
    }
}

/* ---- Copying ---- */

struct copy {
    weir_plan *plan;
    const char *name;
    const char *into; /* "", or a folder of the project with its slash */
    bool is_addition; /* to a project's README.md and weir.yaml */
};

static weir_error *plan_copy(const struct copy *copy, const char *path, const char *text)
{
    weir_buffer *readme, *manifest, renamed = {0};
    weir_error *error = NULL;

    if (copy->is_addition && strcmp(path, "README.md") == 0) {
        if ((readme = weir_plan_edit(copy->plan, path)))
            append_renamed(readme, text, copy->name);
    } else if (copy->is_addition && strcmp(path, "weir.yaml") == 0) {
        append_renamed(&renamed, text, copy->name);
        manifest = weir_plan_edit(copy->plan, path);
        error = manifest ? weir_scaffold_enlist(manifest, weir_buffer_text(&renamed))
                         : weir_error_new(WEIR_NOT_FOUND, "the project has no weir.yaml");
    } else {
        weir_buffer_printf(&renamed, "%s", copy->into);
        append_renamed(&renamed, path, copy->name);
        append_renamed(weir_plan_file(copy->plan, weir_buffer_text(&renamed)), text, copy->name);
    }
    weir_buffer_free(&renamed);
    return error;
}

static weir_error *copy_template(const struct copy *copy, const char *template)
{
    char *templates = weir_cli_installed("share/weir/templates");
    char *folder = weir_format("%s/%s", templates, template);
    FTS *tree = fts_open((char *[]){folder, NULL}, FTS_LOGICAL, NULL);
    weir_error *error = NULL;

    for (const FTSENT *entry; !error && (entry = fts_read(tree));) {
        weir_buffer text = {0};
        if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP)
            continue;
        error = weir_read_whole(entry->fts_path, &text);
        if (!error)
            error = plan_copy(copy, entry->fts_path + strlen(folder) + 1, weir_buffer_text(&text));
        weir_buffer_free(&text);
    }
    fts_close(tree);
    weir_free(folder);
    weir_free(templates);
    return error;
}

weir_error *weir_scaffold_project(weir_plan *plan, const char *name)
{
    weir_error *error = check_name(name);
    return error ? error : copy_template(&(struct copy){plan, name, ""}, "project");
}

/* ---- Services ---- */

static weir_error *check_template(const char *template)
{
    static char *names[] = {"service", "source", "processor", "actor", "deployment"};
    const weir_words known = {names, WEIR_COUNT(names)};

    for (size_t i = 0; i < known.count; i++)
        if (strcmp(names[i], template) == 0)
            return NULL;
    char *suggestion = weir_words_suggest(&known, template), *list = weir_words_join(&known, ", ");
    weir_error *error = weir_error_new(WEIR_INVALID_ARGUMENT, "no template is called \"%s\" (%s)%s",
                                       template, list, suggestion);
    weir_free(list);
    weir_free(suggestion);
    return error;
}

/* Gives each planned service the files that all have. */
static weir_error *complete_services(weir_plan *plan, const char *name)
{
    weir_error *error = NULL;
    for (const weir_planned_file *file = plan->files; file && !error; file = file->next) {
        const char *leaf = strrchr(file->path, '/');
        if (!leaf || strcmp(leaf, "/service.c") != 0)
            continue;
        char *folder = weir_format("%.*s/", (int)(leaf - file->path), file->path);
        error = copy_template(&(struct copy){plan, name, folder}, "each-service");
        weir_free(folder);
    }
    return error;
}

/* More arguments are more files, as from `--proto protos/x*.proto`. */
static weir_words proto_files(const weir_invocation *invocation)
{
    weir_words files = {0};
    weir_words_add_all(&files, weir_cli_values(invocation, "proto"));
    for (size_t i = 1; files.count && i < invocation->arguments.count; i++)
        weir_words_add(&files, "%s", invocation->arguments.items[i]);
    return files;
}

static weir_error *check_choices(const weir_invocation *invocation)
{
    const char *template = weir_cli_option(invocation, "template");
    bool has_protos = weir_cli_option(invocation, "proto");

    if (has_protos && template)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "give --template or --proto, not both");
    if (!has_protos && invocation->arguments.count > 1)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "\"%s\" needs --template or --proto before it",
                              invocation->arguments.items[1]);
    return template ? check_template(template) : NULL;
}

weir_error *weir_scaffold_service(weir_plan *plan, const char *name,
                                  const weir_invocation *invocation)
{
    const char *template = weir_cli_option(invocation, "template");
    weir_error *error = check_name(name);
    if (error || (error = check_choices(invocation)))
        return error;

    weir_words files = proto_files(invocation);
    if (files.count) {
        char *path = weir_format("services/%s/service.c", name);
        error = weir_scaffold_protos(plan, &files, weir_cli_values(invocation, "proto_path"),
                                     weir_plan_file(plan, path));
        template = "proto";
        weir_free(path);
    }
    weir_words_clear(&files);
    if (!error)
        error = copy_template(&(struct copy){plan, name, "", .is_addition = true},
                              template ? template : "service");
    return error ? error : complete_services(plan, name);
}

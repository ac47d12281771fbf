/* What the platforms share. */
#include "export/draft.h"

#include "manifest/check.h"
#include "message/text.h"

#include <ctype.h>
#include <string.h>

static const struct platform {
    const char *name;
    const char *title;
    void (*draft)(weir_draft *draft);
} platforms[] = {
    [WEIR_KUBERNETES] = {"kubernetes", "Kubernetes", weir_draft_kubernetes},
    [WEIR_SYSTEMD] = {"systemd", "systemd", weir_draft_systemd},
};

void weir_draft_refuse(weir_draft *draft, int line, const char *format, ...)
{
    weir_buffer_printf(&draft->refusals, "\n  %s:%d: ", draft->manifest->path, line);

    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(&draft->refusals, format, arguments);
    va_end(arguments);
}

void weir_draft_add_file(weir_draft *draft, const char *name, weir_buffer *text)
{
    if (weir_text_fault(weir_buffer_text(text), text->size))
        weir_draft_refuse(draft, 1, "%s would hold a path that is not UTF-8", name);
    weir_words_add(&draft->names, "%s", name);
    weir_words_add(&draft->contents, "%s%s", draft->heading, weir_buffer_text(text));
    weir_buffer_free(text);
}

bool weir_draft_includes(const weir_draft *draft, const weir_manifest_service *service)
{
    return !weir_words_contain(draft->options->skipped, service->name);
}

const char *weir_draft_program(weir_draft *draft, const weir_manifest_service *service,
                               const weir_manifest_command *command)
{
    const char *first = command->words.items[0];
    char *path = NULL;
    weir_error *missing = weir_manifest_find_program(draft->manifest, service, command, &path);
    if (!missing)
        return weir_draft_keep(draft, path);

    weir_error_unref(missing);
    if (strchr(first, '/'))
        weir_buffer_printf(&draft->advice, "- the program %s, which is not built yet\n",
                           command->program);
    else
        weir_draft_refuse(draft, command->line, "the program \"%s\" is not in PATH", first);
    return weir_draft_keep(draft, weir_path_from(service->directory, first));
}

void weir_draft_add_environment(weir_draft *draft, const weir_manifest_service *service,
                                const char *punctuation, weir_words *variables)
{
    weir_manifest_add_settings(service, variables);

    for (size_t i = 0; i < service->settings.environment.count; i++) {
        const char *entry = service->settings.environment.items[i], *end = entry;
        while (isalnum((unsigned char)*end) || strchr(punctuation, *end))
            end++;
        if (*end != '=' || isdigit((unsigned char)*entry))
            weir_draft_refuse(draft, service->line, "it allows no variable called \"%.*s\"",
                              (int)strcspn(entry, "="), entry);
        weir_words_put(variables, entry);
    }
}

static void refuse_what_no_platform_has(weir_draft *self)
{
    const weir_manifest *manifest = self->manifest;

    if (!*self->project)
        weir_draft_refuse(self, 1, "the folder's name cannot name the project; add `name: NAME`");
    if (manifest->policy.strategy != WEIR_ONE_FOR_ONE)
        weir_draft_refuse(
            self, manifest->lines.strategy,
            "it restarts each service by itself, so \"strategy\" must be one_for_one");
    for (size_t i = 0; i < manifest->service_count; i++) {
        const weir_manifest_service *service = &manifest->services[i];
        if (service->is_main && weir_draft_includes(self, service))
            weir_draft_refuse(self, service->line,
                              "it has no \"main\" program; leave it out with --skip %s",
                              service->name);
    }
}

static weir_error *check_skipped(const weir_manifest *manifest, const weir_words *skipped)
{
    weir_error *error = NULL;
    for (size_t i = 0, unused; i < skipped->count && !error; i++)
        error = weir_manifest_find(manifest, skipped->items[i], &unused);
    return error;
}

weir_error *weir_export(const weir_manifest *manifest, const weir_export_options *options,
                        char **advice)
{
    weir_error *error = check_skipped(manifest, options->skipped);
    if (error)
        return error;

    const struct platform *platform = &platforms[options->platform];
    weir_draft self = {.manifest = manifest, .options = options};
    self.project = weir_dns_label(&self, manifest->name);
    self.heading = weir_draft_format(
        &self, "# Written by `weir export %s` for %s. The next export replaces it.\n",
        platform->name, self.project);

    refuse_what_no_platform_has(&self);
    platform->draft(&self);
    error = self.refusals.size ? weir_error_new(WEIR_INVALID_ARGUMENT,
                                                "this cannot be exported to %s faithfully:%s",
                                                platform->title, weir_buffer_text(&self.refusals))
                               : weir_draft_write(&self);
    if (!error)
        *advice = weir_format("Wrote %zu files to %s. You must still supply:\n%s", self.names.count,
                              options->directory, weir_buffer_text(&self.advice));

    weir_words_clear(&self.names);
    weir_words_clear(&self.contents);
    weir_words_clear(&self.texts);
    weir_buffer_free(&self.refusals);
    weir_buffer_free(&self.advice);
    return error;
}

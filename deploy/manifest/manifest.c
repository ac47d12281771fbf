#include "manifest/keys.h"

#include "host/lifeline.h"
#include "supervision/policy.h"

#include <weir/memory.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const weir_manifest defaults = {
    .defaults = {.grace = WEIR_SECONDS(10),
                 .start_timeout = WEIR_SECONDS(30),
                 .hang_timeout = WEIR_SECONDS(15)},
};

weir_error *weir_manifest_mistake(const weir_manifest *manifest, int line, const char *format, ...)
{
    weir_buffer cause = {0};
    va_list arguments;
    va_start(arguments, format);
    weir_buffer_vprintf(&cause, format, arguments);
    va_end(arguments);

    weir_error *error = weir_error_new(WEIR_INVALID_ARGUMENT, "%s:%d: %s", manifest->path, line,
                                       weir_buffer_text(&cause));
    weir_buffer_free(&cause);
    return error;
}

weir_error *weir_manifest_find(const weir_manifest *manifest, const char *name, size_t *index)
{
    for (*index = 0; *index < manifest->service_count; ++*index) {
        if (strcmp(manifest->services[*index].name, name) == 0)
            return NULL;
    }

    weir_words names = {0};
    for (size_t i = 0; i < manifest->service_count; i++)
        weir_words_add(&names, "%s", manifest->services[i].name);
    char *suggestion = weir_words_suggest(&names, name);
    weir_error *error =
        weir_error_new(WEIR_NOT_FOUND, "there is no service \"%s\"%s", name, suggestion);
    weir_free(suggestion);
    weir_words_clear(&names);
    return error;
}

/* Names that differ only in case or punctuation would share an address variable. */
static void refuse_like_names(weir_document *document, const weir_manifest *manifest)
{
    weir_words seen = {0};
    for (size_t i = 0; i < manifest->service_count; i++) {
        const weir_manifest_service *service = &manifest->services[i];
        char *variable = weir_environment_name("", service->name);
        const char *other = weir_words_get(&seen, variable);
        if (other)
            weir_document_fail(document, service->line,
                               "\"%s\" and \"%s\" are too alike: both are %s in a variable's name",
                               other, service->name, variable);
        weir_words_add(&seen, "%s=%s", variable, service->name);
        weir_free(variable);
    }
    weir_words_clear(&seen);
}

static void refuse_second_main(weir_document *document, const weir_manifest *manifest)
{
    const char *first = NULL;
    for (size_t i = 0; i < manifest->service_count; i++) {
        const weir_manifest_service *service = &manifest->services[i];
        if (service->is_main && first)
            weir_document_fail(document, service->line,
                               "only one service can be \"main\", and \"%s\" is", first);
        if (service->is_main)
            first = service->name;
    }
}

static char *directory_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *given =
        slash ? weir_format("%.*s", (int)(slash - path) + (slash == path), path) : weir_strdup(".");
    char resolved[PATH_MAX];
    if (!realpath(given, resolved))
        return given;
    weir_free(given);
    return weir_strdup(resolved);
}

char *weir_path_from(const char *directory, const char *path)
{
    if (*path == '/')
        return weir_strdup(path);
    while (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    return weir_format("%s/%s", strcmp(directory, "/") == 0 ? "" : directory, path);
}

char *weir_manifest_absolute_path(const char *path)
{
    char *directory = directory_of(path);
    char *absolute = weir_format("%s/%s", directory, basename(path));
    weir_free(directory);
    return absolute;
}

weir_error *weir_manifest_load(const char *path, weir_manifest **manifest)
{
    weir_manifest *self = weir_alloc(sizeof *self);
    *self = defaults;
    self->path = weir_strdup(path);
    self->directory = directory_of(path);
    self->name = weir_strdup(basename(self->directory));

    weir_document document;
    weir_field root;
    if (weir_document_open(&document, path, &root))
        weir_manifest_read_keys(self, &root);
    if (!document.error) {
        self->policy = weir_policy_complete(self->policy);
        refuse_like_names(&document, self);
        refuse_second_main(&document, self);
        weir_manifest_refuse_shared_addresses(&document, self);
        weir_manifest_order(&document, self);
    }

    weir_error *error = weir_document_close(&document);
    if (error)
        weir_manifest_free(self);
    *manifest = error ? NULL : self;
    return error;
}

static void clear_command(weir_manifest_command *command)
{
    weir_words_clear(&command->words);
    weir_free(command->program);
}

static void clear_address(weir_manifest_address *address)
{
    weir_free(address->text);
    weir_url_free(address->url);
}

static void clear_settings(weir_manifest_settings *settings)
{
    weir_free(settings->certificate);
    weir_free(settings->key);
    weir_free(settings->authority);
    weir_words_clear(&settings->environment);
    weir_words_clear(&settings->config);
}

static void clear_service(weir_manifest_service *service)
{
    for (size_t i = 0; i < service->listen_count; i++)
        clear_address(&service->listen[i]);
    for (size_t i = 0; i < service->need_count; i++)
        weir_free(service->needs[i].name);
    weir_free(service->listen);
    weir_free(service->needs);
    weir_free(service->name);
    weir_free(service->directory);
    clear_command(&service->run);
    clear_command(&service->build);
    clear_command(&service->ready_command);
    clear_address(&service->ready_address);
    clear_settings(&service->settings);
}

void weir_manifest_free(weir_manifest *manifest)
{
    if (!manifest)
        return;
    for (size_t i = 0; i < manifest->service_count; i++)
        clear_service(&manifest->services[i]);
    weir_free(manifest->services);
    clear_settings(&manifest->defaults);
    clear_command(&manifest->build);
    weir_free(manifest->path);
    weir_free(manifest->directory);
    weir_free(manifest->name);
    weir_free(manifest);
}

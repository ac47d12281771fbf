/* Every key of weir.yaml: a table for each kind of mapping, and a reader for each key. */
#include "manifest/keys.h"

#include "manifest/compound.h"

#include <weir/memory.h>

#include <ctype.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

enum {
    RESTARTS_MAX = 100000,
    INSTANCES_MAX = 1024,
    LIST_MAX = 1000
};

struct weir_reader {
    weir_manifest *manifest;
    weir_manifest_service *service;   /* NULL at the top level */
    weir_manifest_settings *settings; /* the service's, or the top level's */
    weir_field services;              /* read last, as they inherit from the top level */
    bool has_readiness;
    bool has_restart;
};

/* ---- Values ---- */

static void read_path(struct weir_reader *reader, const weir_field *field, char **path)
{
    weir_free(*path);
    *path = weir_path_from(reader->manifest->directory, weir_field_text(field));
}

static weir_time read_wait(const weir_field *field)
{
    weir_time wait = weir_field_duration(field);
    if (wait < WEIR_MS(1))
        weir_field_expect(field, "at least 1ms");
    return wait;
}

static bool is_word(const weir_field *field, const char *word)
{
    return field->node->type == YAML_SCALAR_NODE && strcmp(weir_field_text(field), word) == 0;
}

static weir_time read_timeout(const weir_field *field)
{
    if (is_word(field, "never"))
        return 0;
    weir_time timeout = weir_field_duration(field);
    if (timeout < WEIR_MS(10))
        weir_field_expect(field, "at least 10ms, or `never`");
    return timeout;
}

/* ---- Keys of both the top level and a service ---- */

static void read_certificate(struct weir_reader *reader, const weir_field *field)
{
    read_path(reader, field, &reader->settings->certificate);
}

static void read_key(struct weir_reader *reader, const weir_field *field)
{
    read_path(reader, field, &reader->settings->key);
}

static void read_authority(struct weir_reader *reader, const weir_field *field)
{
    read_path(reader, field, &reader->settings->authority);
}

static void read_tls(struct weir_reader *reader, const weir_field *field)
{
    static const weir_key keys[] = {
        {"cert", read_certificate}, {"key", read_key}, {"ca", read_authority}, {0}};
    weir_field_read_keys(field, reader, keys, NULL);
}

static void read_plaintext(struct weir_reader *reader, const weir_field *field)
{
    reader->settings->plaintext = weir_field_boolean(field);
}

static void read_environment(struct weir_reader *reader, const weir_field *field)
{
    weir_field_read_values(field, &reader->settings->environment);
}

static void read_config(struct weir_reader *reader, const weir_field *field)
{
    weir_field_read_values(field, &reader->settings->config);
}

static void read_grace(struct weir_reader *reader, const weir_field *field)
{
    reader->settings->grace = weir_field_duration(field);
}

static void read_start_timeout(struct weir_reader *reader, const weir_field *field)
{
    reader->settings->start_timeout = read_timeout(field);
}

static void read_hang_timeout(struct weir_reader *reader, const weir_field *field)
{
    reader->settings->hang_timeout = read_timeout(field);
}

static void read_build(struct weir_reader *reader, const weir_field *field)
{
    weir_field_read_command(field,
                            reader->service ? &reader->service->build : &reader->manifest->build);
}

static const weir_key shared_keys[] = {
    {"build", read_build},
    {"env", read_environment},
    {"config", read_config},
    {"grace", read_grace},
    {"start_timeout", read_start_timeout},
    {"hang_timeout", read_hang_timeout},
    {"plaintext", read_plaintext},
    {"tls", read_tls},
    {0},
};

/* ---- Keys of a service ---- */

static void read_run(struct weir_reader *reader, const weir_field *field)
{
    weir_field_read_command(field, &reader->service->run);
}

static void read_directory(struct weir_reader *reader, const weir_field *field)
{
    read_path(reader, field, &reader->service->directory);
    reader->service->directory_line = field->line;
}

static void *grow(void *items, size_t count, size_t size, const weir_field *field)
{
    if (count == LIST_MAX)
        weir_document_fail(field->document, field->line, "\"%s\" is over the limit of %d items",
                           field->key, LIST_MAX);
    return weir_realloc(items, (count + 1) * size);
}

static void add_address(void *context, const weir_field *field)
{
    weir_manifest_service *service = context;
    service->listen = grow(service->listen, service->listen_count, sizeof *service->listen, field);
    service->listen[service->listen_count++] =
        (weir_manifest_address){.text = weir_strdup(weir_field_text(field)), .line = field->line};
}

static void read_listen(struct weir_reader *reader, const weir_field *field)
{
    weir_field_each_item(field, add_address, reader->service);
}

static void add_need(void *context, const weir_field *field)
{
    weir_manifest_service *service = context;
    service->needs = grow(service->needs, service->need_count, sizeof *service->needs, field);
    service->needs[service->need_count++] =
        (weir_manifest_need){.name = weir_strdup(weir_field_text(field)), .line = field->line};
}

static void read_needs(struct weir_reader *reader, const weir_field *field)
{
    weir_field_each_item(field, add_need, reader->service);
}

static void read_replicas(struct weir_reader *reader, const weir_field *field)
{
    reader->service->replicas = weir_field_count(field, 0, WEIR_MANIFEST_REPLICAS_MAX);
}

static void read_instances(struct weir_reader *reader, const weir_field *field)
{
    reader->service->instances = weir_field_count(field, 1, INSTANCES_MAX);
}

static void read_restart(struct weir_reader *reader, const weir_field *field)
{
    static const char *const names[] = {[WEIR_PERMANENT] = "permanent",
                                        [WEIR_TRANSIENT] = "transient",
                                        [WEIR_TEMPORARY] = "temporary",
                                        NULL};
    reader->service->restart = (weir_restart)weir_field_choice(field, names);
    reader->has_restart = true;
}

static void read_main(struct weir_reader *reader, const weir_field *field)
{
    reader->service->is_main = weir_field_boolean(field);
}

static void set_readiness(struct weir_reader *reader, const weir_field *field,
                          weir_readiness readiness)
{
    if (reader->has_readiness)
        weir_document_fail(field->document, field->line, "\"ready\" takes one check, not two");
    reader->has_readiness = true;
    reader->service->readiness = readiness;
}

static void read_ready_tcp(struct weir_reader *reader, const weir_field *field)
{
    const char *text = weir_field_text(field);
    const char *prefix = "tcp://";
    if (strncmp(text, prefix, strlen(prefix)) == 0)
        prefix = "";
    else if (!text[strspn(text, "0123456789")])
        prefix = "tcp://127.0.0.1:";

    set_readiness(reader, field, WEIR_READY_TCP);
    reader->service->ready_address =
        (weir_manifest_address){.text = weir_format("%s%s", prefix, text), .line = field->line};
}

static void read_ready_command(struct weir_reader *reader, const weir_field *field)
{
    set_readiness(reader, field, WEIR_READY_COMMAND);
    weir_field_read_command(field, &reader->service->ready_command);
}

static void read_ready(struct weir_reader *reader, const weir_field *field)
{
    static const weir_key keys[] = {{"tcp", read_ready_tcp}, {"command", read_ready_command}, {0}};

    if (field->node->type == YAML_MAPPING_NODE)
        weir_field_read_keys(field, reader, keys, NULL);
    else if (is_word(field, "started"))
        set_readiness(reader, field, WEIR_READY_STARTED);
    else if (is_word(field, "finished"))
        set_readiness(reader, field, WEIR_READY_FINISHED);
    if (!reader->has_readiness)
        weir_field_expect(field,
                          "`started`, `finished`, `{tcp: HOST:PORT}` or `{command: COMMAND}`");
}

static const weir_key service_keys[] = {
    {"run", read_run},
    {"listen", read_listen},
    {"needs", read_needs},
    {"replicas", read_replicas},
    {"instances", read_instances},
    {"dir", read_directory},
    {"ready", read_ready},
    {"restart", read_restart},
    {"main", read_main},
    {0},
};

/* ---- Keys of the top level ---- */

static char *copy_or_null(const char *text)
{
    return text ? weir_strdup(text) : NULL;
}

static weir_manifest_settings inherit(const weir_manifest_settings *top)
{
    weir_manifest_settings settings = *top;
    settings.certificate = copy_or_null(top->certificate);
    settings.key = copy_or_null(top->key);
    settings.authority = copy_or_null(top->authority);
    settings.environment = settings.config = (weir_words){0};
    weir_words_add_all(&settings.environment, &top->environment);
    weir_words_add_all(&settings.config, &top->config);
    return settings;
}

static void check_name(const weir_field *field, const char *name)
{
    if (!isalnum((unsigned char)*name) || name[strspn(name, NAME_CHARACTERS)] ||
        strlen(name) > WEIR_MANIFEST_NAME_MAX)
        weir_document_fail(field->document, field->line,
                           "\"%s\" cannot be a name, which is up to %d letters, digits, `-` and "
                           "`_`, and starts with a letter or digit",
                           name, WEIR_MANIFEST_NAME_MAX);
}

/* The main program runs once, and is most often a client, with no readiness to report. */
static void apply_main_defaults(const struct weir_reader *reader)
{
    if (!reader->has_restart)
        reader->service->restart = WEIR_TEMPORARY;
    if (!reader->has_readiness && !reader->service->listen_count)
        reader->service->readiness = WEIR_READY_STARTED;
}

static void read_service(void *context, const weir_field *field)
{
    const struct weir_reader *top = context;
    weir_manifest *manifest = top->manifest;

    check_name(field, field->key);
    manifest->services = grow(manifest->services, manifest->service_count,
                              sizeof *manifest->services, &top->services);
    weir_manifest_service *service = &manifest->services[manifest->service_count++];
    *service = (weir_manifest_service){.name = weir_strdup(field->key),
                                       .line = field->line,
                                       .directory = weir_strdup(manifest->directory),
                                       .replicas = 1,
                                       .restart = WEIR_PERMANENT,
                                       .settings = inherit(top->settings)};

    struct weir_reader reader = {
        .manifest = manifest, .service = service, .settings = &service->settings};
    if (!weir_field_is_null(field))
        weir_field_read_keys(field, &reader, service_keys, shared_keys);
    if (service->readiness == WEIR_READY_FINISHED && !reader.has_restart)
        service->restart = WEIR_TRANSIENT;
    if (service->is_main)
        apply_main_defaults(&reader);
    if (!field->document->error)
        weir_manifest_settle(field->document, manifest, service);
}

static void read_services(struct weir_reader *reader, const weir_field *field)
{
    reader->services = *field;
}

static void read_name(struct weir_reader *reader, const weir_field *field)
{
    check_name(field, weir_field_text(field));
    weir_free(reader->manifest->name);
    reader->manifest->name = weir_strdup(weir_field_text(field));
}

static void read_strategy(struct weir_reader *reader, const weir_field *field)
{
    static const char *const names[] = {[WEIR_ONE_FOR_ONE] = "one_for_one",
                                        [WEIR_ONE_FOR_ALL] = "one_for_all",
                                        [WEIR_REST_FOR_ONE] = "rest_for_one",
                                        NULL};
    reader->manifest->lines.strategy = field->line;
    reader->manifest->policy.strategy = (weir_strategy)weir_field_choice(field, names);
}

static void read_max_restarts(struct weir_reader *reader, const weir_field *field)
{
    reader->manifest->lines.limit = field->line;
    reader->manifest->policy.max_restarts = weir_field_count(field, 1, RESTARTS_MAX);
}

static void read_restart_window(struct weir_reader *reader, const weir_field *field)
{
    reader->manifest->lines.limit = field->line;
    reader->manifest->policy.window = read_wait(field);
}

static void read_backoff(struct weir_reader *reader, const weir_field *field)
{
    reader->manifest->lines.backoff = field->line;
    reader->manifest->policy.backoff = read_wait(field);
}

static void read_max_backoff(struct weir_reader *reader, const weir_field *field)
{
    reader->manifest->lines.max_backoff = field->line;
    reader->manifest->policy.max_backoff = read_wait(field);
}

static const weir_key top_keys[] = {
    {"services", read_services},
    {"name", read_name},
    {"strategy", read_strategy},
    {"max_restarts", read_max_restarts},
    {"restart_window", read_restart_window},
    {"backoff", read_backoff},
    {"max_backoff", read_max_backoff},
    {0},
};

void weir_manifest_read_keys(weir_manifest *manifest, const weir_field *root)
{
    struct weir_reader reader = {.manifest = manifest, .settings = &manifest->defaults};

    weir_field_read_keys(root, &reader, top_keys, shared_keys);
    if (reader.services.node)
        weir_field_each_entry(&reader.services, read_service, &reader);
    if (!manifest->service_count)
        weir_document_fail(root->document, root->line,
                           "there are no services; list them under \"services\"");
}

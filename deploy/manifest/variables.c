#include "manifest/manifest.h"

#include "host/lifeline.h"

#include <weir/memory.h>

#include <inttypes.h>
#include <string.h>

void weir_add_variable(weir_words *variables, const char *prefix, const char *name,
                       const char *value)
{
    char *variable = weir_environment_name(prefix, name);
    weir_words_add(variables, "%s=%s", variable, value);
    weir_free(variable);
}

static void add_config(weir_words *variables, const char *entry)
{
    const char *equals = strchr(entry, '=');
    char *key = weir_format("%.*s", (int)(equals - entry), entry);

    weir_add_variable(variables, WEIR_ENV_CONFIG, key, equals + 1);
    weir_free(key);
}

void weir_manifest_add_settings(const weir_manifest_service *service, weir_words *variables)
{
    const weir_manifest_settings *settings = &service->settings;

    weir_words_add(variables, WEIR_ENV_SERVICE "=%s", service->name);
    weir_words_add(variables, WEIR_ENV_GRACE_MS "=%" PRId64, settings->grace / WEIR_MS(1));
    if (settings->plaintext)
        weir_words_add(variables, WEIR_ENV_PLAINTEXT "=1");
    if (service->instances)
        weir_words_add(variables, WEIR_ENV_INSTANCES "=%u", service->instances);
    for (size_t i = 0; i < settings->config.count; i++)
        add_config(variables, settings->config.items[i]);
}

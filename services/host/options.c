#include "host/options.h"

#include "host/lifeline.h"
#include "link/url.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

/* ---- Values ---- */

static weir_error *read_count(const char *text, long least, long most, long *count)
{
    char *end;
    *count = strtol(text, &end, 10);
    if (end != text && *end == '\0' && *count >= least && *count <= most)
        return NULL;
    return weir_error_new(WEIR_INVALID_ARGUMENT, "'%s' is not a whole number from %ld to %ld", text,
                          least, most);
}

/* Zero would mean the default in a weir_limits, so it becomes the least time there is. */
static weir_error *read_duration(const char *text, weir_time unit, weir_time *duration)
{
    char *end;
    double units = strtod(text, &end);
    if (end == text || *end != '\0' || !(units >= 0 && units <= 1e9))
        return weir_error_new(WEIR_INVALID_ARGUMENT, "'%s' is not a number from 0 up", text);
    *duration = units > 0 ? (weir_time)(units * (double)unit) : 1;
    return NULL;
}

/* ---- Settings ---- */

static weir_error *set_listen(weir_options *options, const char *url)
{
    weir_url *parsed;
    weir_error *error = weir_url_parse(url, &parsed);
    if (error)
        return error;
    weir_url_free(parsed);

    if (options->url_count == WEIR_LISTEN_MAX)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "the limit is %d addresses", WEIR_LISTEN_MAX);
    options->urls[options->url_count++] = weir_strdup(url);
    return NULL;
}

static weir_error *set_listen_list(weir_options *options, const char *urls)
{
    char *copy = weir_strdup(urls), *rest;
    weir_error *error = NULL;

    for (char *url = strtok_r(copy, ",", &rest); url && !error; url = strtok_r(NULL, ",", &rest))
        error = set_listen(options, url);
    weir_free(copy);
    return error;
}

static weir_error *set_instances(weir_options *options, const char *text)
{
    long count;
    weir_error *error = read_count(text, 1, 1024, &count);
    options->service.instances = (unsigned)count;
    return error;
}

static weir_error *set_grace(weir_options *options, const char *seconds)
{
    return read_duration(seconds, WEIR_SECONDS(1), &options->service.limits.grace);
}

static weir_error *set_grace_ms(weir_options *options, const char *milliseconds)
{
    return read_duration(milliseconds, WEIR_MS(1), &options->service.limits.grace);
}

static weir_error *set_heartbeat_ms(weir_options *options, const char *milliseconds)
{
    return read_duration(milliseconds, WEIR_MS(1), &options->heartbeat);
}

static weir_error *set_plaintext(weir_options *options, const char *text)
{
    long truth;
    weir_error *error = read_count(text, 0, 1, &truth);
    options->plaintext = truth == 1;
    return error;
}

static weir_error *set_lifeline(weir_options *options, const char *text)
{
    long socket;
    weir_error *error = read_count(text, 0, INT32_MAX, &socket);
    if (error)
        return error;
    if (fcntl((int)socket, F_SETFD, FD_CLOEXEC) != 0)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "descriptor %ld was not inherited", socket);
    options->lifeline = (int)socket;
    return NULL;
}

static weir_error *set_config(weir_options *options, const char *assignment)
{
    const char *equals = strchr(assignment, '=');
    if (!equals || equals == assignment)
        return weir_error_new(WEIR_INVALID_ARGUMENT, "'%s' is not KEY=VALUE", assignment);

    char *key = weir_format("%.*s", (int)(equals - assignment), assignment);
    char *variable = weir_environment_name(WEIR_ENV_CONFIG, key);
    setenv(variable, equals + 1, 1);
    weir_free(variable);
    weir_free(key);
    return NULL;
}

typedef struct setting {
    const char *name;
    weir_error *(*set)(weir_options *options, const char *value);
} setting;

static const setting flags[] = {
    {"--listen", set_listen},
    {"--instances", set_instances},
    {"--grace", set_grace},
    {"--config", set_config},
};

static const setting variables[] = {
    {WEIR_ENV_LISTEN, set_listen_list}, {WEIR_ENV_INSTANCES, set_instances},
    {WEIR_ENV_GRACE_MS, set_grace_ms},  {WEIR_ENV_HEARTBEAT_MS, set_heartbeat_ms},
    {WEIR_ENV_LIFELINE, set_lifeline},  {WEIR_ENV_PLAINTEXT, set_plaintext},
};

static weir_error *apply(const setting *what, weir_options *options, const char *value)
{
    weir_error *error = what->set(options, value);
    return error ? weir_error_wrap(error, "%s", what->name) : NULL;
}

/* ---- Reading ---- */

static weir_error *read_environment(weir_options *options)
{
    weir_error *error = NULL;

    for (size_t i = 0; !error && i < WEIR_COUNT(variables); i++) {
        const char *value = getenv(variables[i].name);
        char *line =
            weir_format("%.*s", value ? (int)strcspn(value, "\r\n") : 0, value ? value : "");

        if (*line)
            error = apply(&variables[i], options, line);
        weir_free(line);
        unsetenv(variables[i].name);
    }
    return error;
}

/* Reads `--name value` or `--name=value`, and moves `*cursor` past it. */
static weir_error *read_flag(weir_options *options, char ***cursor, char **end)
{
    const char *word = *(*cursor)++;
    size_t length = strcspn(word, "=");

    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        options->help = true;
        return NULL;
    }
    for (size_t i = 0; i < WEIR_COUNT(flags); i++) {
        if (strlen(flags[i].name) != length || strncmp(word, flags[i].name, length) != 0)
            continue;
        if (word[length] == '=')
            return apply(&flags[i], options, word + length + 1);
        if (*cursor == end)
            return weir_error_new(WEIR_INVALID_ARGUMENT, "%s needs a value", word);
        return apply(&flags[i], options, *(*cursor)++);
    }
    return weir_error_new(WEIR_INVALID_ARGUMENT, "unknown argument '%s'", word);
}

static bool is_unreachable(const weir_options *options)
{
    return options->service.endpoints[0].interface && options->url_count == 0 &&
           options->lifeline < 0;
}

weir_error *weir_options_read(weir_options *options, int argc, char **argv,
                              const weir_service *service)
{
    *options = (weir_options){.service = *service, .lifeline = -1, .heartbeat = WEIR_SECONDS(3)};

    weir_error *error = read_environment(options);
    for (char **cursor = argv + 1; !error && cursor < argv + argc;)
        error = read_flag(options, &cursor, argv + argc);
    if (!error && !options->help && is_unreachable(options)) {
        error = weir_error_new(WEIR_INVALID_ARGUMENT,
                               "nowhere to listen: give --listen URL, or run it with `weir up`");
    }
    return error;
}

void weir_options_free(weir_options *options)
{
    while (options->url_count > 0)
        weir_free(options->urls[--options->url_count]);
}

void weir_options_print_help(const char *program, const weir_service *service, FILE *out)
{
    fprintf(
        out,
        "Usage: %s --listen URL [OPTION]...\n"
        "\n"
        "  --listen URL        serve at this address; may be repeated\n"
        "                        ipc:///path, shm:///path, tcp://127.0.0.1:PORT,\n"
        "                        tcp://HOST:PORT?plaintext, tls://HOST:PORT?cert=FILE&key=FILE,\n"
        "                        and likewise http://, https://, ws:// and wss://\n"
        "  --config KEY=VALUE  set a configuration value; may be repeated\n"
        "  --instances N       run N instances, each with its own state and thread\n"
        "  --grace SECONDS     how long calls may go on after SIGTERM\n"
        "  --help              show this\n"
        "\n"
        "Example: %s --listen tcp://127.0.0.1:7000\n",
        program, program);

    if (service->endpoints[0].interface)
        fputs("\nMethods:\n", out);
    for (size_t i = 0; i < WEIR_SERVICE_ENDPOINTS_MAX; i++) {
        const weir_interface *interface = service->endpoints[i].interface;
        for (size_t j = 0; interface && j < interface->method_count; j++)
            fprintf(out, "  %s\n", interface->methods[j].name);
    }
}

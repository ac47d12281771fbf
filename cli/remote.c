#include "remote.h"

#include "deployment.h"
#include "link/url.h"

#include <weir/blocking.h>

#include <stdio.h>
#include <stdlib.h>

/* Long enough for a restart, and short enough for somebody who mistyped an address. */
#define CONNECT_WAIT WEIR_SECONDS(2)

int weir_cli_finish_call(weir_error *error)
{
    if (!error)
        return WEIR_EXIT_OK;
    fprintf(stderr, "weir: %s: %s\n", weir_code_name(error->code), error->message);
    int status = error->code == WEIR_UNAVAILABLE ? WEIR_EXIT_UNREACHABLE : WEIR_EXIT_FAILED;
    weir_error_unref(error);
    return status;
}

/* ---- Options ---- */

static weir_flux *with_header(weir_flux *call, const char *header)
{
    size_t length = strcspn(header, ":=");
    const char *value = header + length + 1;
    char *key = weir_format("%.*s", (int)length, header);
    call = weir_flux_with_metadata(call, key, value + strspn(value, " "));
    weir_free(key);
    return call;
}

static weir_flux *with_options(void *context, const weir_method *method, weir_flux *call)
{
    const weir_cli_remote *self = context;
    const weir_words *headers = weir_cli_values(self->invocation, "header");
    const char *token = weir_cli_token(self->invocation);

    for (size_t i = 0; i < headers->count; i++)
        call = with_header(call, headers->items[i]);
    if (token)
        call = weir_flux_with_bearer(call, token);
    return self->timeout ? weir_flux_with_deadline(call, self->timeout) : call;
}

static int check_options(weir_cli_remote *self)
{
    const weir_words *headers = weir_cli_values(self->invocation, "header");
    for (size_t i = 0; i < headers->count; i++) {
        size_t length = strcspn(headers->items[i], ":=");
        if (length == 0 || headers->items[i][length] == '\0')
            return weir_cli_mistake(self->invocation, "--header needs KEY:VALUE, not \"%s\"",
                                    headers->items[i]);
    }
    const char *timeout = weir_cli_option(self->invocation, "timeout");
    if (timeout && !weir_cli_parse_seconds(timeout, &self->timeout))
        return weir_cli_mistake(self->invocation, "--timeout needs seconds, not \"%s\"", timeout);
    return WEIR_EXIT_OK;
}

static weir_error *add_url(weir_words *urls, const weir_invocation *invocation, const char *text)
{
    weir_url *parsed;
    weir_error *error = weir_url_parse(text, &parsed);
    if (error)
        return error;
    if (strncmp(text, "http", strlen("http")) == 0)
        error = weir_error_new(WEIR_INVALID_ARGUMENT,
                               "%s is for HTTP clients, such as curl; give another of the "
                               "service's addresses, or its name",
                               text);
    weir_url url = *parsed;
    const char **settings[] = {&url.authority, &url.certificate, &url.key};
    static const char *const options[] = {"ca", "cert", "key"};
    for (size_t i = 0; i < WEIR_COUNT(options) && !error; i++) {
        const char *file = weir_cli_option(invocation, options[i]);
        if (file && !weir_url_is_secure(&url))
            error = weir_error_new(WEIR_INVALID_ARGUMENT, "--%s is for TLS, which %s does not use",
                                   options[i], text);
        *settings[i] = file ? file : *settings[i];
    }
    char *formatted = weir_url_format(&url);
    weir_words_add(urls, "%s", formatted);
    weir_free(formatted);
    weir_url_free(parsed);
    return error;
}

/* ---- Connecting ---- */

static weir_error *open_client(weir_cli_remote *self)
{
    char *list = NULL;
    weir_words urls = {0};
    weir_error *error = weir_cli_resolve(self->invocation, self->invocation->arguments.items[0],
                                         self->timeout, &list);
    for (char *rest = list; !error && rest;)
        error = add_url(&urls, self->invocation, strsep(&rest, ","));
    if (!error) {
        char *target = weir_words_join(&urls, ",");
        weir_client_options options = {
            .connect_wait = self->timeout ? self->timeout : CONNECT_WAIT,
            .interceptor = with_options,
            .context = self,
        };
        self->client = weir_client_connect_with(NULL, target, &options);
        weir_free(target);
    }
    weir_words_clear(&urls);
    weir_free(list);
    return error;
}

static int by_service(const void *left, const void *right)
{
    const weir_method *first = *(const weir_method *const *)left;
    const weir_method *second = *(const weir_method *const *)right;
    int order = strcmp(first->interface->name, second->interface->name);
    return order ? order : (first->index > second->index) - (first->index < second->index);
}

static void gather_methods(weir_cli_remote *self)
{
    weir_buffer methods = {0};
    weir_buffer_reserve(&methods, 1);
    for (size_t i = 0; i < self->description->n_services; i++) {
        const weir_interface *service =
            weir_schema_interface(self->schema, self->description->services[i]);
        for (size_t j = 0; service && j < service->method_count; j++)
            weir_buffer_append(&methods, &(const weir_method *){&service->methods[j]},
                               sizeof *self->methods);
    }
    self->methods = (void *)methods.data;
    self->method_count = methods.size / sizeof *self->methods;
    qsort(self->methods, self->method_count, sizeof *self->methods, by_service);
}

static weir_error *describe(weir_cli_remote *self)
{
    weir_mono *call = weir_reflection_describe(weir_reflection_from_client(self->client),
                                               &WEIR_DESCRIPTION_QUERY());
    weir_error *error = weir_mono_block(call, WEIR_FOREVER, &self->reply);
    if (error)
        return error;
    self->description = weir_as_description(self->reply);
    error = weir_schema_load(self->description->files.data, self->description->files.len,
                             &self->schema);
    if (error)
        return weir_error_wrap(error, "the service's description");
    gather_methods(self);
    return NULL;
}

int weir_cli_connect(weir_cli_remote *remote, const weir_invocation *invocation)
{
    *remote = (weir_cli_remote){.invocation = invocation};
    int status = check_options(remote);
    if (status == WEIR_EXIT_OK)
        status = weir_cli_finish(open_client(remote));
    return status == WEIR_EXIT_OK ? weir_cli_finish_call(describe(remote)) : status;
}

void weir_cli_disconnect(weir_cli_remote *remote)
{
    weir_client_close(remote->client);
    weir_free(remote->methods);
    weir_schema_free(remote->schema);
    weir_drop(remote->reply);
}

/* ---- Names ---- */

bool weir_cli_names_method(const char *name, const weir_method *method)
{
    name += *name == '/';
    size_t length = strlen(name);
    if (length > strlen(method->name))
        return false;
    const char *end = method->name + strlen(method->name) - length;
    for (size_t i = 0; i < length; i++) {
        if (end[i] != (name[i] == '/' ? '.' : name[i]))
            return false;
    }
    return end == method->name || end[-1] == '.';
}

int weir_cli_refuse_name(const weir_cli_remote *remote, const char *name)
{
    weir_words names = {0};
    for (size_t i = 0; i < remote->method_count; i++) {
        const weir_method *method = remote->methods[i];
        weir_words_add(&names, "%s", strpbrk(name, "./") ? method->name : method->short_name);
    }
    const char *target = remote->invocation->arguments.items[0];
    char *suggestion = weir_words_suggest(&names, name);
    fprintf(stderr, "weir: %s has no method \"%s\"%s\n", target, name,
            *suggestion ? suggestion : "; `weir list` shows those that it has");
    weir_free(suggestion);
    weir_words_clear(&names);
    return WEIR_EXIT_MISTAKE;
}

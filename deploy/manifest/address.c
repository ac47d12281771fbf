/* What a service's keys must agree on, which is mostly about its addresses. */
#include "manifest/keys.h"

#include <weir/memory.h>

#include <ctype.h>
#include <string.h>

bool weir_manifest_address_is_fixed(const weir_manifest_address *address)
{
    return address->url && (!address->url->host || address->url->port != 0);
}

bool weir_is_loopback_host(const char *host)
{
    return strncmp(host, "127.", 4) == 0 || !strcmp(host, "localhost") || !strcmp(host, "::1");
}

/* Other addresses are for the outside world, and may need credentials. */
static bool suits_dependants(const weir_url *url)
{
    return !url->host || (url->scheme == WEIR_SCHEME_TCP && weir_is_loopback_host(url->host));
}

const weir_manifest_address *weir_manifest_advertised(const weir_manifest_service *service)
{
    for (size_t i = 0; i < service->listen_count; i++) {
        if (!weir_manifest_is_native(service) || suits_dependants(service->listen[i].url))
            return &service->listen[i];
    }
    return service->ready_address.url ? &service->ready_address : NULL;
}

char *weir_manifest_refuse_replicas(const weir_manifest_service *service, unsigned replicas)
{
    if (replicas > WEIR_MANIFEST_REPLICAS_MAX)
        return weir_format("replicas are over the limit of %d", WEIR_MANIFEST_REPLICAS_MAX);
    if (service->is_main && replicas != 1)
        return weir_format("\"%s\" is the main program, so there is exactly one", service->name);

    const weir_manifest_address *fixed =
        service->ready_address.url ? &service->ready_address : NULL;
    for (size_t i = 0; i < service->listen_count && !fixed; i++)
        fixed = weir_manifest_address_is_fixed(&service->listen[i]) ? &service->listen[i] : NULL;
    if (!fixed || replicas <= 1)
        return NULL;
    return weir_format("%u replicas of \"%s\" cannot share %s; without a fixed address, each gets "
                       "one of its own",
                       replicas, service->name, fixed->text);
}

static bool parse(weir_document *document, weir_manifest_address *address)
{
    weir_error *error = weir_url_parse(address->text, &address->url);
    const char *text = address->text;
    const char *host = strchr(text, ':') ? "" : "127.0.0.1:";
    if (error && !strchr(text, '/') && (!*host || isdigit((unsigned char)*text)))
        weir_document_fail(document, address->line,
                           "\"%s\" is not a URL; did you mean \"tcp://%s%s\"?", text,
                           *text == ':' ? "127.0.0.1" : host, text);
    else if (error)
        weir_document_fail(document, address->line, "%s", error->message);
    weir_error_unref(error);
    return !error;
}

/* What the URL says itself wins. */
static void apply_settings(weir_url *url, const weir_manifest_settings *settings)
{
    if (!weir_url_is_secure(url)) {
        url->plaintext |= url->host && settings->plaintext;
        return;
    }
    if (!url->certificate) {
        url->certificate = settings->certificate;
        url->key = settings->key;
    }
    if (!url->authority)
        url->authority = settings->authority;
}

/* Processes in several directories use one address, so its paths must be absolute. */
static char *format_absolutely(const weir_manifest *manifest, weir_url url)
{
    const char *no_file = NULL;
    const char **paths[] = {url.host ? &no_file : &url.path, &url.certificate, &url.key,
                            &url.authority};
    char *absolute[WEIR_COUNT(paths)];

    for (size_t i = 0; i < WEIR_COUNT(paths); i++)
        *paths[i] = absolute[i] = *paths[i] ? weir_path_from(manifest->directory, *paths[i]) : NULL;
    char *text = weir_url_format(&url);
    for (size_t i = 0; i < WEIR_COUNT(paths); i++)
        weir_free(absolute[i]);
    return text;
}

static void complete(weir_document *document, const weir_manifest *manifest,
                     const weir_manifest_service *service, weir_manifest_address *address)
{
    weir_url url = *address->url;
    if (weir_manifest_is_native(service))
        apply_settings(&url, &service->settings);

    weir_free(address->text);
    address->text = format_absolutely(manifest, url);
    weir_url_free(address->url);
    parse(document, address);
}

void weir_manifest_settle(weir_document *document, const weir_manifest *manifest,
                          weir_manifest_service *service)
{
    if (!service->run.words.count)
        weir_document_fail(document, service->line, "\"%s\" has no \"run\", its program to start",
                           service->name);
    if (service->is_main && service->restart != WEIR_TEMPORARY)
        weir_document_fail(document, service->line,
                           "\"%s\" is the main program, so its \"restart\" must be temporary",
                           service->name);
    if (service->readiness == WEIR_READY_FINISHED && service->restart == WEIR_PERMANENT)
        weir_document_fail(document, service->line,
                           "\"%s\" is ready once it has finished, so it cannot be permanent",
                           service->name);

    for (size_t i = 0; i < service->listen_count; i++) {
        if (parse(document, &service->listen[i]))
            complete(document, manifest, service, &service->listen[i]);
    }
    if (service->ready_address.text)
        parse(document, &service->ready_address);

    char *refusal = weir_manifest_refuse_replicas(service, service->replicas);
    if (refusal)
        weir_document_fail(document, service->listen_count ? service->listen->line : service->line,
                           "%s", refusal);
    weir_free(refusal);
}

static bool is_every_interface(const char *host)
{
    return strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0;
}

static const char *numeric(const char *host)
{
    return strcmp(host, "localhost") == 0 ? "127.0.0.1" : host;
}

static bool collide(const weir_url *a, const weir_url *b)
{
    if (!a->host || !b->host)
        return !a->host && !b->host && strcmp(a->path, b->path) == 0;
    return a->port == b->port && (strcmp(numeric(a->host), numeric(b->host)) == 0 ||
                                  is_every_interface(a->host) || is_every_interface(b->host));
}

static void refuse_if_shared(weir_document *document, const weir_manifest *manifest,
                             const weir_manifest_address *address)
{
    for (const weir_manifest_service *service = manifest->services;; service++) {
        for (size_t i = 0; i < service->listen_count; i++) {
            const weir_manifest_address *earlier = &service->listen[i];
            if (earlier == address)
                return;
            if (collide(earlier->url, address->url))
                weir_document_fail(document, address->line,
                                   "%s is already taken by \"%s\", on line %d", address->text,
                                   service->name, earlier->line);
        }
    }
}

void weir_manifest_refuse_shared_addresses(weir_document *document, const weir_manifest *manifest)
{
    for (size_t i = 0; i < manifest->service_count; i++) {
        const weir_manifest_service *service = &manifest->services[i];
        for (size_t j = 0; j < service->listen_count && !document->error; j++) {
            if (weir_manifest_address_is_fixed(&service->listen[j]))
                refuse_if_shared(document, manifest, &service->listen[j]);
        }
    }
}

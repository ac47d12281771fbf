#include "export/pod.h"

enum {
    FIRST_PORT = 7000,
    FIRST_PROBE_PORT = 9090
};

static bool speaks_rsocket(const weir_url *url)
{
    return url->scheme == WEIR_SCHEME_TCP || url->scheme == WEIR_SCHEME_TLS;
}

static weir_scheme with_tls(weir_scheme scheme)
{
    if (scheme == WEIR_SCHEME_HTTP)
        return WEIR_SCHEME_HTTPS;
    if (scheme == WEIR_SCHEME_WS)
        return WEIR_SCHEME_WSS;
    return scheme == WEIR_SCHEME_TCP ? WEIR_SCHEME_TLS : scheme;
}

static weir_url with_secret(weir_url url, bool trusts_authority)
{
    url.scheme = with_tls(url.scheme);
    url.certificate = WEIR_POD_SECRET "/tls.crt";
    url.key = WEIR_POD_SECRET "/tls.key";
    url.authority = trusts_authority ? WEIR_POD_SECRET "/ca.crt" : NULL;
    return url;
}

/* What only this machine could call, only holders of the Secret can call in the cluster. */
static weir_url on_every_interface(weir_url url)
{
    bool was_private = url.scheme == WEIR_SCHEME_TCP && weir_is_loopback_host(url.host);
    url.host = "0.0.0.0";
    return url.plaintext ? url : with_secret(url, was_private || url.authority);
}

static size_t count_uses(const weir_pod_ports *ports, uint16_t port)
{
    size_t uses = 0;
    for (size_t i = 0; i < ports->count; i++)
        uses += ports->urls[i].port == port;
    return uses;
}

static uint16_t free_port(const weir_pod_ports *ports, uint16_t port)
{
    while (count_uses(ports, port))
        port++;
    return port;
}

weir_pod_ports weir_pod_plan_ports(const weir_manifest_service *service)
{
    weir_pod_ports ports = {0};
    for (size_t i = 0; i < service->listen_count && ports.count < WEIR_POD_LISTEN_MAX; i++) {
        if (service->listen[i].url->host)
            ports.urls[ports.count++] = on_every_interface(*service->listen[i].url);
    }

    while (ports.for_dependants < ports.count && !speaks_rsocket(&ports.urls[ports.for_dependants]))
        ports.for_dependants++;
    if (ports.for_dependants == ports.count)
        ports.urls[ports.count++] =
            on_every_interface((weir_url){.scheme = WEIR_SCHEME_TCP,
                                          .host = "localhost",
                                          .plaintext = service->settings.plaintext});

    for (size_t i = 0; i < ports.count; i++) {
        if (!ports.urls[i].port)
            ports.urls[i].port = free_port(&ports, FIRST_PORT);
    }
    ports.urls[ports.count] = (weir_url){.scheme = WEIR_SCHEME_HTTP,
                                         .host = "0.0.0.0",
                                         .port = free_port(&ports, FIRST_PROBE_PORT),
                                         .admin = true};
    ports.for_probes = ports.count++;
    return ports;
}

void weir_pod_refuse_ports(weir_draft *draft, const weir_manifest_service *service)
{
    weir_pod_ports ports = weir_pod_plan_ports(service);

    if (service->listen_count > WEIR_POD_LISTEN_MAX)
        weir_draft_refuse(draft, service->listen->line, "addresses are over the limit of %d",
                          WEIR_POD_LISTEN_MAX);
    for (size_t i = 0; i < service->listen_count; i++) {
        const weir_manifest_address *address = &service->listen[i];
        if (!address->url->host)
            weir_draft_refuse(draft, address->line,
                              "%s is a file, which other pods cannot reach; use tcp://, or no "
                              "\"listen\"",
                              address->text);
        else if (count_uses(&ports, address->url->port) > 1)
            weir_draft_refuse(draft, address->line, "a pod has one address, and so one port %u",
                              address->url->port);
    }
}

const char *weir_pod_address(weir_draft *draft, const weir_manifest_service *service)
{
    const weir_manifest_address *advertised = weir_manifest_advertised(service);
    weir_pod_ports ports = weir_pod_plan_ports(service);
    weir_url url = ports.urls[ports.for_dependants];

    if (weir_manifest_is_native(service))
        url = url.plaintext ? url : with_secret(url, true);
    else if (advertised && advertised->url->host)
        url = *advertised->url;
    else
        return NULL;
    url.host = weir_dns_label(draft, service->name);
    url.plaintext = false;
    return weir_draft_keep(draft, weir_url_format(&url));
}

/* Each service becomes a Deployment and a headless Service, whose name resolves to every ready
 * pod. A client balances over those itself, as it does under `weir up`. */
#include "export/pod.h"

#include "host/lifeline.h"
#include "process/child.h"

#include <ctype.h>
#include <string.h>

enum {
    /* A pod serves on for this long after it has left DNS. Clients look a name up every 5 s, and
     * by then must know its successor. */
    SECONDS_TO_BE_FORGOTTEN = 10,
    SECONDS_IN_A_YEAR = 365 * 24 * 3600,
    FIRST_UNPRIVILEGED_PORT = 1024,
};

struct pod {
    weir_draft *draft;
    const weir_manifest_service *service;
    const char *name;
    const char *image;
    const char *secret;
    weir_pod_ports ports;
    weir_pod_files files;
    bool needs_secret;
    weir_buffer out;
};

#define PRINT(...) weir_buffer_printf(&self->out, __VA_ARGS__)

static const char *quoted(const struct pod *self, const char *text)
{
    return weir_quote_json(self->draft, text);
}

/* Kubernetes expands $(NAME) in commands, arguments and variables. */
static const char *unexpanded(const struct pod *self, const char *text)
{
    return quoted(self, weir_quote_by_doubling(self->draft, text, '$'));
}

static const char *labels(const struct pod *self)
{
    return weir_draft_format(self->draft,
                             "{app.kubernetes.io/name: \"%s\", app.kubernetes.io/part-of: \"%s\"}",
                             self->name, self->draft->project);
}

static const char *port_name(const struct pod *self, size_t place)
{
    if (place == self->ports.for_probes)
        return "probes";
    return place == self->ports.for_dependants
               ? "rsocket"
               : weir_draft_format(self->draft, "port-%u", self->ports.urls[place].port);
}

/* ---- The container ---- */

static void print_command(struct pod *self)
{
    const weir_words *words = &self->service->run.words;

    PRINT("          workingDir: %s\n", quoted(self, self->files.directory));
    PRINT("          command: [%s]\n", unexpanded(self, self->files.program));
    PRINT("          args:\n");
    for (size_t i = 1; i < words->count; i++)
        PRINT("            - %s\n", unexpanded(self, words->items[i]));
    for (size_t i = 0; i < self->ports.count; i++) {
        const char *url = weir_draft_keep(self->draft, weir_url_format(&self->ports.urls[i]));
        PRINT("            - \"--listen\"\n            - %s\n", unexpanded(self, url));
        self->needs_secret |= weir_url_is_secure(&self->ports.urls[i]);
    }
}

static void print_environment(struct pod *self)
{
    weir_words variables = {0};

    for (size_t i = 0; i < self->service->need_count; i++) {
        const weir_manifest_service *need =
            &self->draft->manifest->services[self->service->needs[i].index];
        const char *address = weir_pod_address(self->draft, need);
        if (address)
            weir_add_variable(&variables, WEIR_ENV_ADDRESS, need->name, address);
        self->needs_secret |= address && strstr(address, WEIR_POD_SECRET);
    }
    weir_draft_add_environment(self->draft, self->service, "_.-", &variables);

    PRINT("          env:\n");
    for (size_t i = 0; i < variables.count; i++) {
        char *value = variables.items[i];
        const char *name = strsep(&value, "=");
        PRINT("            - {name: %s, value: %s}\n", quoted(self, name), unexpanded(self, value));
    }
    weir_words_clear(&variables);
}

static void print_probe(struct pod *self, const char *kind, const char *path, long long period,
                        long long failures)
{
    PRINT("          %sProbe:\n"
          "            httpGet: {path: %s, port: probes}\n"
          "            periodSeconds: %lld\n"
          "            timeoutSeconds: %lld\n"
          "            failureThreshold: %lld\n",
          kind, path, period, period, failures);
}

static void print_probes(struct pod *self)
{
    const weir_manifest_settings *settings = &self->service->settings;
    long long beat = weir_whole_seconds(settings->hang_timeout / WEIR_BEATS_TO_HANG);

    print_probe(self, "startup", "/readyz", 1,
                settings->start_timeout ? weir_whole_seconds(settings->start_timeout) + 1
                                        : SECONDS_IN_A_YEAR);
    print_probe(self, "readiness", "/readyz", 2, 2);
    if (beat)
        print_probe(self, "liveness", "/livez", beat,
                    (weir_whole_seconds(settings->hang_timeout) + beat - 1) / beat);
}

static void print_container(struct pod *self)
{
    PRINT("      containers:\n"
          "        - name: \"%s\"\n"
          "          image: %s\n",
          self->name, quoted(self, self->image));
    print_command(self);
    print_environment(self);
    PRINT("          ports:\n");
    for (size_t i = 0; i < self->ports.count; i++)
        PRINT("            - {name: %s, containerPort: %u}\n", port_name(self, i),
              self->ports.urls[i].port);
    print_probes(self);
    PRINT("          lifecycle:\n"
          "            preStop: # serve on until clients have seen DNS change\n"
          "              exec: {command: [sleep, \"%d\"]}\n"
          "          terminationMessagePolicy: FallbackToLogsOnError\n"
          "          securityContext:\n"
          "            allowPrivilegeEscalation: false\n"
          "            readOnlyRootFilesystem: true\n"
          "            capabilities: {drop: [ALL]}\n"
          "          volumeMounts:\n"
          "            - {name: tmp, mountPath: /tmp}\n",
          SECONDS_TO_BE_FORGOTTEN);
    if (self->needs_secret)
        PRINT("            - {name: tls, mountPath: " WEIR_POD_SECRET ", readOnly: true}\n");
}

/* ---- The objects ---- */

static void print_identity(struct pod *self, const char *version, const char *kind)
{
    PRINT("apiVersion: %s\nkind: %s\nmetadata:\n  name: \"%s\"\n  labels: %s\nspec:\n", version,
          kind, self->name, labels(self));
}

static void print_security(struct pod *self)
{
    bool has_low_port = false;
    for (size_t i = 0; i < self->ports.count; i++)
        has_low_port |= self->ports.urls[i].port < FIRST_UNPRIVILEGED_PORT;

    PRINT("      automountServiceAccountToken: false\n"
          "      enableServiceLinks: false\n"
          "      securityContext:\n"
          "        runAsNonRoot: true\n"
          "        runAsUser: " WEIR_POD_USER "\n"
          "        runAsGroup: " WEIR_POD_USER "\n"
          "        fsGroup: " WEIR_POD_USER "\n"
          "        seccompProfile: {type: RuntimeDefault}\n");
    if (has_low_port)
        PRINT("        sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: \"0\"}]\n");
}

static void print_deployment(struct pod *self)
{
    print_identity(self, "apps/v1", "Deployment");
    PRINT("  replicas: %u\n"
          "  strategy: # an old pod serves until a new one is ready\n"
          "    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}\n"
          "  selector:\n"
          "    matchLabels: %s\n"
          "  template:\n"
          "    metadata:\n"
          "      labels: %s\n"
          "      annotations: {prometheus.io/scrape: \"true\", prometheus.io/port: \"%u\"}\n"
          "    spec:\n"
          "      terminationGracePeriodSeconds: %lld # preStop, and then the drain\n",
          self->service->replicas, labels(self), labels(self),
          self->ports.urls[self->ports.for_probes].port,
          SECONDS_TO_BE_FORGOTTEN + weir_whole_seconds(weir_time_to_stop(self->service)));
    print_security(self);
    print_container(self);
    PRINT("      volumes:\n"
          "        - {name: tmp, emptyDir: {}}\n");
    if (self->needs_secret)
        PRINT("        - {name: tls, secret: {secretName: %s, defaultMode: 288}} # 0440\n",
              quoted(self, self->secret));
}

static void print_service(struct pod *self)
{
    print_identity(self, "v1", "Service");
    PRINT("  clusterIP: None\n  selector: %s\n  ports:\n", labels(self));
    for (size_t i = 0; i < self->ports.for_probes; i++)
        PRINT("    - {name: %s, port: %u}\n", port_name(self, i), self->ports.urls[i].port);
}

/* ---- What has no equivalent ---- */

static void refuse_service(const struct pod *self)
{
    const weir_manifest_service *service = self->service;
    const weir_manifest_command *run = &service->run;

    if (!weir_manifest_is_native(service))
        weir_draft_refuse(self->draft, service->line,
                          "\"%s\" is not a Weir service, so its image and storage are unknown; "
                          "deploy it yourself, and give --skip %s",
                          service->name, service->name);
    else if (service->restart != WEIR_PERMANENT)
        weir_draft_refuse(
            self->draft, service->line,
            "a Deployment always restarts its pods, so \"restart\" must be permanent");
    else if (!run->program || strcmp(run->program, run->words.items[0]) != 0)
        weir_draft_refuse(self->draft, run->line,
                          "this \"run\" needs a shell, which would keep arguments and SIGTERM from "
                          "the service; write it as a list");
    if (!isalpha((unsigned char)*service->name) || strlen(self->name) != strlen(service->name))
        weir_draft_refuse(
            self->draft, service->line,
            "the name \"%s\" must start with a letter, and end with a letter or digit",
            service->name);
}

static void refuse_policy(weir_draft *draft)
{
    const weir_manifest *manifest = draft->manifest;
    int backoff = manifest->lines.backoff ? manifest->lines.backoff : manifest->lines.max_backoff;

    if (manifest->lines.limit)
        weir_draft_refuse(draft, manifest->lines.limit, "it has no limit on restarts to set");
    if (backoff)
        weir_draft_refuse(draft, backoff, "it has a backoff of its own, which a pod cannot set");
}

/* ---- The whole ---- */

static void draft_pod(struct pod *self)
{
    refuse_service(self);
    if (!weir_manifest_is_native(self->service))
        return;
    weir_pod_refuse_ports(self->draft, self->service);
    self->ports = weir_pod_plan_ports(self->service);
    self->files = weir_pod_place_files(self->draft, self->service);

    print_deployment(self);
    PRINT("---\n");
    print_service(self);
    weir_draft_add_file(self->draft, weir_draft_format(self->draft, "%s.yaml", self->name),
                        &self->out);
}

static void advise_on_secret(weir_draft *draft, const char *secret, const weir_words *names)
{
    weir_buffer_printf(
        &draft->advice,
        "- the Secret %s, with a certificate for both servers and clients, its key, and its\n"
        "  authority's certificate. It must bear the DNS names %s:\n"
        "    kubectl create secret generic %s --from-file=tls.crt --from-file=tls.key "
        "--from-file=ca.crt\n",
        secret, weir_draft_keep(draft, weir_words_join(names, ", ")),
        weir_quote_shell(draft, secret));
}

void weir_draft_kubernetes(weir_draft *draft)
{
    const weir_export_options *options = draft->options;
    const struct pod common = {
        .draft = draft,
        .image =
            options->image ? options->image : weir_draft_format(draft, "%s:latest", draft->project),
        .secret =
            options->secret ? options->secret : weir_draft_format(draft, "%s-tls", draft->project),
    };
    weir_pod_files *files = weir_alloc(draft->manifest->service_count * sizeof *files);
    weir_words secret_holders = {0};

    refuse_policy(draft);
    for (size_t i = 0; i < draft->manifest->service_count; i++) {
        struct pod pod = common;
        pod.service = &draft->manifest->services[i];
        pod.name = weir_dns_label(draft, pod.service->name);
        if (!weir_draft_includes(draft, pod.service))
            weir_buffer_printf(&draft->advice,
                               "- %s, behind a Service of that name if it is called\n", pod.name);
        else if (!pod.service->is_main)
            draft_pod(&pod);
        files[i] = pod.files;
        if (pod.needs_secret)
            weir_words_add(&secret_holders, "%s", pod.name);
    }

    weir_pod_draft_image(draft, common.image, files);
    if (secret_holders.count)
        advise_on_secret(draft, common.secret, &secret_holders);
    weir_buffer_printf(&draft->advice, "Then:\n    kubectl apply -f %s\n",
                       weir_quote_shell(draft, options->directory));
    weir_words_clear(&secret_holders);
    weir_free(files);
}

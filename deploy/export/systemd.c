/* Each service becomes a unit, or a template with an instance for each replica, and a target
 * gathers them. Programs run where they are, as one user, since sockets are private to theirs. */
#include "export/draft.h"

#include "host/lifeline.h"
#include "process/child.h"

#include <ctype.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

struct unit {
    weir_draft *draft;
    const weir_manifest_service *service;
    const char *user;
    weir_buffer out;
};

#define PRINT(...) weir_buffer_printf(&self->out, __VA_ARGS__)

/* ---- Names and addresses. A replica is a number, or %i in a template. ---- */

static bool is_template(const weir_manifest_service *service)
{
    return service->replicas != 1;
}

static const char *unit_name(weir_draft *draft, const weir_manifest_service *service,
                             const char *replica)
{
    return is_template(service)
               ? weir_draft_format(draft, "%s-%s@%s.service", draft->project, service->name,
                                   replica)
               : weir_draft_format(draft, "%s-%s.service", draft->project, service->name);
}

static const char *runtime_directory(weir_draft *draft, const weir_manifest_service *service,
                                     const char *replica)
{
    return weir_draft_format(draft, "%s-%s.%s", draft->project, service->name, replica);
}

static const char *socket_url(weir_draft *draft, const weir_manifest_service *service,
                              const char *replica)
{
    return weir_draft_format(draft, "ipc:///run/%s/sock",
                             runtime_directory(draft, service, replica));
}

typedef const char *replica_fn(weir_draft *draft, const weir_manifest_service *service,
                               const char *replica);

static const char *for_each_replica(weir_draft *draft, const weir_manifest_service *service,
                                    replica_fn *describe, const char *separator)
{
    weir_buffer all = {0};
    for (unsigned i = 1; i <= service->replicas; i++)
        weir_buffer_printf(&all, "%s%s", i > 1 ? separator : "",
                           describe(draft, service, weir_draft_format(draft, "%u", i)));
    return weir_draft_keep(draft, weir_buffer_text(&all));
}

static const char *address_of(weir_draft *draft, const weir_manifest_service *need)
{
    const weir_manifest_address *advertised = weir_manifest_advertised(need);
    if (advertised && weir_manifest_address_is_fixed(advertised))
        return advertised->text;
    return weir_manifest_is_native(need) ? for_each_replica(draft, need, socket_url, ",") : NULL;
}

static const weir_manifest_service *need_of(const struct unit *self, size_t which)
{
    return &self->draft->manifest->services[self->service->needs[which].index];
}

/* ---- Commands ---- */

static const char *word(const struct unit *self, const char *text)
{
    return weir_quote_unit(self->draft, weir_quote_by_doubling(self->draft, text, '$'));
}

/* systemd refuses some characters in a program's path, and a directory's cannot be quoted. */
static void check_path(const struct unit *self, const char *path, int line)
{
    const char *end = path;
    while (*end && !iscntrl((unsigned char)*end) && !strchr("\"'\\$", *end))
        end++;
    if (*end || end[-1] == ' ')
        weir_draft_refuse(self->draft, line ? line : self->service->line,
                          "a unit cannot name the path %s", weir_quote_json(self->draft, path));
}

static void print_command(struct unit *self, const weir_manifest_command *command)
{
    const char *program = weir_draft_program(self->draft, self->service, command);

    check_path(self, program, command->line);
    PRINT("%s", word(self, program));
    for (size_t i = 1; i < command->words.count; i++)
        PRINT(" %s", word(self, command->words.items[i]));
    PRINT("\n");
}

/* A unit has started, for those that come after it, once its ExecStartPost has ended. */
static void print_check(struct unit *self)
{
    const weir_url *url = self->service->ready_address.url;

    if (url) {
        PRINT("ExecStartPost=/bin/bash -c %s %s %u\n",
              word(self, "until (: </dev/tcp/\"$0\"/\"$1\") 2>/dev/null; do sleep 0.1; done"),
              word(self, url->host), url->port);
    } else if (self->service->readiness == WEIR_READY_COMMAND) {
        PRINT("ExecStartPost=/bin/sh -c %s sh ", word(self, "until \"$@\"; do sleep 0.25; done"));
        print_command(self, &self->service->ready_command);
    }
}

/* ---- The environment ---- */

static void print_listen(struct unit *self, const char *replica)
{
    const weir_manifest_service *service = self->service;
    weir_url *longest = NULL;
    weir_error *error = weir_url_parse(socket_url(self->draft, service, "256"), &longest);
    if (error)
        weir_draft_refuse(self->draft, service->line, "%s; give a shorter \"name\"",
                          error->message);
    weir_error_unref(error);
    weir_url_free(longest);

    PRINT("RuntimeDirectory=%s\nRuntimeDirectoryMode=0700\n",
          runtime_directory(self->draft, service, replica));
    PRINT("Environment=\"" WEIR_ENV_LISTEN "=%s", socket_url(self->draft, service, replica));
    for (size_t i = 0; i < service->listen_count; i++) {
        const weir_manifest_address *address = &service->listen[i];
        PRINT(",%s", weir_escape_unit(self->draft, address->text));
        if (strchr(address->text, ','))
            weir_draft_refuse(self->draft, address->line,
                              "a comma would split this address in two");
    }
    PRINT("\"\n");
}

static void print_environment(struct unit *self, const char *replica)
{
    weir_words variables = {0};

    for (size_t i = 0; i < self->service->need_count; i++) {
        const char *address = address_of(self->draft, need_of(self, i));
        if (address)
            weir_add_variable(&variables, WEIR_ENV_ADDRESS, need_of(self, i)->name, address);
    }
    weir_draft_add_environment(self->draft, self->service, "_", &variables);

    PRINT("Environment=" WEIR_ENV_REPLICA "=%s\n", replica);
    for (size_t i = 0; i < variables.count; i++)
        PRINT("Environment=%s\n", weir_quote_unit(self->draft, variables.items[i]));
    weir_words_clear(&variables);
}

/* ---- Units ---- */

static const char *duration(const struct unit *self, weir_time time)
{
    long long milliseconds = time / WEIR_MS(1);
    if (!milliseconds)
        return "infinity";
    return milliseconds % 1000 ? weir_draft_format(self->draft, "%lldms", milliseconds)
                               : weir_draft_format(self->draft, "%llds", milliseconds / 1000);
}

/* Requires= would stop a dependant whenever its dependency stops, so it is only for jobs. */
static void print_unit_section(struct unit *self)
{
    weir_draft *draft = self->draft;
    const weir_policy *policy = &draft->manifest->policy;

    PRINT("[Unit]\nDescription=%s of %s\nPartOf=%s.target\nAfter=network.target\n",
          self->service->name, draft->project, draft->project);
    for (size_t i = 0; i < self->service->need_count; i++) {
        const weir_manifest_service *need = need_of(self, i);
        const char *units = for_each_replica(draft, need, unit_name, " ");
        if (weir_draft_includes(draft, need) && need->replicas)
            PRINT("%s=%s\nAfter=%s\n",
                  need->readiness == WEIR_READY_FINISHED ? "Requires" : "Wants", units, units);
    }
    PRINT("StartLimitIntervalSec=%s\nStartLimitBurst=%u\n", duration(self, policy->window),
          policy->max_restarts + 1);
}

static void print_supervision(struct unit *self)
{
    static const char *const restarts[] = {
        [WEIR_PERMANENT] = "always", [WEIR_TRANSIENT] = "on-failure", [WEIR_TEMPORARY] = "no"};
    const weir_manifest_service *service = self->service;
    weir_time time_to_stop = weir_time_to_stop(service);

    if (weir_manifest_is_native(service)) /* which may be the child of a script */
        PRINT("Type=notify\nNotifyAccess=all\nUnsetEnvironment=WATCHDOG_PID\n");
    else if (service->readiness == WEIR_READY_FINISHED)
        PRINT("Type=oneshot\nRemainAfterExit=yes\n");
    else
        PRINT("Type=exec\n");
    if (weir_manifest_is_native(service) && service->settings.hang_timeout)
        PRINT("WatchdogSec=%s\n", duration(self, service->settings.hang_timeout));
    PRINT("TimeoutStartSec=%s\nTimeoutStopSec=%s\nRestart=%s\nRestartSec=%s\n",
          duration(self, service->settings.start_timeout),
          duration(self, time_to_stop > WEIR_MS(1) ? time_to_stop : WEIR_MS(1)),
          restarts[service->restart], duration(self, self->draft->manifest->policy.backoff));
}

static void draft_unit(struct unit *self)
{
    const weir_manifest_service *service = self->service;
    const char *replica = is_template(service) ? "%i" : "1";

    print_unit_section(self);
    PRINT("\n[Service]\nExecStart=");
    print_command(self, &service->run);
    print_check(self);
    check_path(self, service->directory, service->directory_line);
    PRINT("WorkingDirectory=%s\nUser=%s\n",
          weir_quote_by_doubling(self->draft, service->directory, '%'), self->user);
    print_supervision(self);
    if (weir_manifest_is_native(service))
        print_listen(self, replica);
    print_environment(self, replica);
    weir_draft_add_file(self->draft, unit_name(self->draft, service, ""), &self->out);
}

static const char *choose_user(weir_draft *draft)
{
    const struct passwd *account = getpwuid(geteuid());
    if (draft->options->user)
        return draft->options->user;
    return account ? weir_draft_format(draft, "%s", account->pw_name)
                   : weir_draft_format(draft, "%u", geteuid());
}

void weir_draft_systemd(weir_draft *draft)
{
    const weir_manifest *manifest = draft->manifest;
    const char *user = choose_user(draft);
    const char *directory = weir_quote_shell(draft, draft->options->directory);
    weir_buffer target = {0};

    if (manifest->lines.max_backoff)
        weir_draft_refuse(draft, manifest->lines.max_backoff,
                          "its wait before a restart does not grow, so it has no \"max_backoff\"");
    weir_buffer_printf(&target, "[Unit]\nDescription=%s\n", draft->project);
    for (size_t i = 0; i < manifest->service_count; i++) {
        const weir_manifest_service *service = &manifest->services[i];
        if (!weir_draft_includes(draft, service)) {
            weir_buffer_printf(&draft->advice, "- %s, which was skipped\n", service->name);
            continue;
        }
        draft_unit(&(struct unit){draft, service, user});
        if (service->replicas)
            weir_buffer_printf(&target, "Wants=%s\n",
                               for_each_replica(draft, service, unit_name, " "));
    }
    weir_buffer_printf(&target, "\n[Install]\nWantedBy=multi-user.target\n");
    weir_draft_add_file(draft, weir_draft_format(draft, "%s.target", draft->project), &target);

    weir_buffer_printf(&draft->advice,
                       "- the project, built, at %s, and the user %s to run it\n"
                       "Then, as root:\n"
                       "    cp %s/%s-*.service %s/%s.target /etc/systemd/system/\n"
                       "    systemctl daemon-reload && systemctl enable --now %s.target\n",
                       manifest->directory, user, directory, draft->project, directory,
                       draft->project, draft->project);
}

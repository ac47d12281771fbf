#include "deployment.h"

#include "weir/supervisor.weir.h"

#include <jansson.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static weir_flux *ask(void *context, weir_client *supervisor)
{
    return weir_mono_as_flux(weir_deploy_supervisor_status(
        weir_deploy_supervisor_from_client(supervisor), &WEIR_DEPLOY_STATUS_REQUEST()));
}

/* ---- For people ---- */

static void print_uptime(uint64_t milliseconds)
{
    uint64_t seconds = milliseconds / 1000;
    char text[32];

    if (seconds < 120)
        snprintf(text, sizeof text, "%" PRIu64 "s", seconds);
    else if (seconds < 2 * 3600)
        snprintf(text, sizeof text, "%" PRIu64 "m", seconds / 60);
    else if (seconds < 48 * 3600)
        snprintf(text, sizeof text, "%" PRIu64 "h", seconds / 3600);
    else
        snprintf(text, sizeof text, "%" PRIu64 "d", seconds / 86400);
    printf("  %6s", text);
}

static void print_process(const Weir__Deploy__Process *process)
{
    printf("  %7d", process->pid);
    print_uptime(process->uptime_ms);
    if (strcmp(process->state, "ready") != 0)
        printf("  (%s)", process->state);
    else if (*process->address)
        printf("  %s", process->address);
}

static void print_service(const Weir__Deploy__Service *service, int width)
{
    char ready[32];
    snprintf(ready, sizeof ready, "%u/%u", service->ready, service->replicas);
    int used = printf("%-*s  %-10s  %5s  %8u", width, service->name, service->state, ready,
                      service->restarts);

    for (size_t i = 0; i < service->n_processes; i++) {
        if (i > 0)
            printf("\n%*s", used, "");
        print_process(service->processes[i]);
    }
    printf("\n");
}

static void print_table(void *context, weir_value reply)
{
    const Weir__Deploy__Deployment *deployment = weir_deploy_as_deployment(reply);
    int width = (int)strlen("SERVICE");

    for (size_t i = 0; i < deployment->n_services; i++) {
        if ((int)strlen(deployment->services[i]->name) > width)
            width = (int)strlen(deployment->services[i]->name);
    }
    printf("%-*s  STATE       READY  RESTARTS      PID  UPTIME  ADDRESS\n", width, "SERVICE");
    for (size_t i = 0; i < deployment->n_services; i++)
        print_service(deployment->services[i], width);

    const char *heading = "\nLast failures:\n";
    for (size_t i = 0; i < deployment->n_services; i++) {
        const char *failure = deployment->services[i]->last_failure;
        if (!*failure)
            continue;
        printf("%s  %.*s\n", heading, (int)strcspn(failure, "\n"), failure);
        heading = "";
    }
}

/* ---- For scripts: unlike protobuf's own mapping, this always has every key ---- */

static json_t *text_or_null(const char *text)
{
    return *text ? json_string(text) : json_null();
}

static json_t *process_as_json(const Weir__Deploy__Process *process)
{
    return json_pack("{si si ss so so sI}", "replica", (int)process->replica, "pid", process->pid,
                     "state", process->state, "address", text_or_null(process->address),
                     "private_address", text_or_null(process->private_address), "uptime_ms",
                     (json_int_t)process->uptime_ms);
}

static json_t *service_as_json(const Weir__Deploy__Service *service)
{
    json_t *needs = json_array();
    json_t *processes = json_array();

    for (size_t i = 0; i < service->n_needs; i++)
        json_array_append_new(needs, json_string(service->needs[i]));
    for (size_t i = 0; i < service->n_processes; i++)
        json_array_append_new(processes, process_as_json(service->processes[i]));
    return json_pack("{ss ss si si sI so so so}", "name", service->name, "state", service->state,
                     "replicas", (int)service->replicas, "ready", (int)service->ready, "restarts",
                     (json_int_t)service->restarts, "needs", needs, "processes", processes,
                     "last_failure", text_or_null(service->last_failure));
}

static void print_json(void *context, weir_value reply)
{
    const Weir__Deploy__Deployment *deployment = weir_deploy_as_deployment(reply);
    json_t *services = json_array();

    for (size_t i = 0; i < deployment->n_services; i++)
        json_array_append_new(services, service_as_json(deployment->services[i]));
    json_t *root = json_pack("{si ss so}", "pid", deployment->pid, "address", deployment->address,
                             "services", services);
    json_dumpf(root, stdout, JSON_COMPACT);
    printf("\n");
    json_decref(root);
}

static int status(const weir_invocation *invocation)
{
    weir_cli_request request = {ask,
                                weir_cli_option(invocation, "json") ? print_json : print_table};
    return weir_cli_finish(weir_cli_ask(invocation, request));
}

const weir_command weir_status_command = {
    .name = "status",
    .summary = "Show each service's state, restarts, processes and addresses",
    .example = "weir status --json",
    .options = {WEIR_FILE_OPTION('f'), {"json", 0, NULL, "print one line of JSON"}},
    .run = status,
};

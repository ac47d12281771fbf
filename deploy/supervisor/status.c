#include "supervisor/supervisor.h"

#include "weir/supervisor.weir.h"

#include <weir/operators.h>

#include <unistd.h>

struct census {
    unsigned ready;
    unsigned running;
    unsigned finished;
    unsigned failed;
    unsigned replacing;
};

static struct census count_replicas(const weir_group *group)
{
    struct census census = {0};
    for (unsigned i = 0; i < group->replica_count; i++) {
        const weir_replica *replica = &group->replicas[i];
        census.ready += replica->current && replica->current->is_published;
        census.running += replica->current != NULL;
        census.finished += replica->is_finished;
        census.failed += replica->has_failed;
        census.replacing += replica->is_stale || replica->successor;
    }
    return census;
}

static const char *state_of_group(const weir_group *group, struct census census)
{
    if (group->supervisor->is_stopping || !group->replica_count)
        return group->processes ? "stopping" : "stopped";
    if (census.finished == group->replica_count)
        return census.failed ? "failed" : "finished";
    if (census.replacing)
        return "restarting";
    if (census.ready + census.finished - census.failed == group->replica_count)
        return "ready";
    if (census.ready)
        return "degraded";
    if (!census.running && weir_group_awaited(group))
        return "waiting";
    return group->restarts ? "restarting" : "starting";
}

static const char *state_of_process(const weir_process *process)
{
    if (process->is_retired || process->phase >= WEIR_PHASE_STOPPING)
        return "stopping";
    return process->is_published ? "ready" : "starting";
}

static Weir__Deploy__Process *describe_process(const weir_process *process, weir_scope *scope)
{
    Weir__Deploy__Process *message = weir_scope_alloc(scope, sizeof *message);
    weir_time uptime = weir_now(weir_scope_loop(scope)) - process->started_at;

    *message = WEIR_DEPLOY_PROCESS(.replica = process->replica, .pid = process->child.pid,
                                   .state = state_of_process(process),
                                   .uptime_ms = (uint64_t)(uptime / WEIR_MS(1)));
    if (process->address)
        message->address = process->address;
    if (process->socket)
        message->private_address = weir_scope_format(scope, "ipc://%s", process->socket);
    return message;
}

static void add_processes(Weir__Deploy__Service *message, const weir_group *group,
                          weir_scope *scope)
{
    size_t count = 0;
    for (const weir_process *process = group->processes; process; process = process->next)
        count++;
    message->processes = weir_scope_alloc(scope, count * sizeof *message->processes);
    for (const weir_process *process = group->processes; process; process = process->next)
        message->processes[message->n_processes++] = describe_process(process, scope);
}

static Weir__Deploy__Service *describe_group(const weir_group *group, weir_scope *scope)
{
    const weir_manifest_service *service = group->service;
    Weir__Deploy__Service *message = weir_scope_alloc(scope, sizeof *message);
    struct census census = count_replicas(group);

    *message = WEIR_DEPLOY_SERVICE(.name = service->name, .state = state_of_group(group, census),
                                   .replicas = group->replica_count, .ready = census.ready,
                                   .restarts = group->restarts);
    if (group->last_failure)
        message->last_failure = group->last_failure;
    message->needs = weir_scope_alloc(scope, service->need_count * sizeof *message->needs);
    for (size_t i = 0; i < service->need_count; i++)
        message->needs[message->n_needs++] = service->needs[i].name;
    add_processes(message, group, scope);
    return message;
}

weir_mono *weir_supervisor_status(const weir_supervisor *supervisor, weir_scope *scope)
{
    Weir__Deploy__Deployment message =
        WEIR_DEPLOY_DEPLOYMENT(.pid = getpid(), .address = supervisor->home.url);

    message.services = weir_scope_alloc(scope, supervisor->group_count * sizeof *message.services);
    for (size_t i = 0; i < supervisor->group_count; i++)
        message.services[message.n_services++] = describe_group(&supervisor->groups[i], scope);
    return weir_mono_just(weir_message(&message));
}

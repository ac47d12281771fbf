/* The supervisor is itself a Weir service, on a private socket. */
#include "supervisor/supervisor.h"

#include "weir/discovery.weir.h"
#include "weir/supervisor.weir.h"

#include <weir/operators.h>

/* What one call has seen of a group. It lives in the call's scope. */
struct cursor {
    weir_group *group;
    uint64_t seen;
};

static weir_error *open_cursor(weir_supervisor *self, weir_call *call, const char *name,
                               struct cursor **cursor)
{
    size_t index = 0;
    weir_error *error = weir_manifest_find(self->manifest, name, &index);

    *cursor = weir_scope_alloc(weir_call_scope(call), sizeof **cursor);
    (*cursor)->group = &self->groups[index]; /* unused after an error */
    return error ? weir_error_wrap(error, "as of the last `weir up`") : NULL;
}

/* ---- Discovery ---- */

static void read_addresses(void *context, weir_sink *out)
{
    struct cursor *cursor = context;
    const weir_group *group = cursor->group;

    if (cursor->seen != group->edition) {
        cursor->seen = group->edition;
        weir_emit(out, weir_message(&WEIR_ADDRESSES(.urls = group->addresses.items,
                                                    .n_urls = group->addresses.count)));
    } else if (group->supervisor->is_over) {
        weir_complete(out);
    }
}

static weir_flux *watch(void *state, weir_call *call, const Weir__ServiceName *request)
{
    weir_supervisor *self = state;
    struct cursor *cursor = NULL;
    weir_error *error = open_cursor(self, call, request->name, &cursor);
    if (error)
        return weir_flux_error_with(error);

    cursor->seen = cursor->group->edition - 1;
    return weir_feeds_open(&self->state_feeds, read_addresses, cursor);
}

/* ---- Restarting and scaling ---- */

static void conclude(weir_sink *out, char *text)
{
    weir_emit(out, weir_message(&WEIR_DEPLOY_OUTCOME(.text = text)));
    weir_complete(out);
    weir_free(text);
}

static bool has_no_replica_running(const weir_group *group)
{
    for (unsigned i = 0; i < group->replica_count; i++) {
        if (group->replicas[i].current)
            return false;
    }
    return true;
}

static void read_outcome(void *context, weir_sink *out)
{
    const struct cursor *cursor = context;
    const weir_group *group = cursor->group;
    const weir_group *awaited = weir_group_awaited(group);
    const char *name = group->service->name;

    if (cursor->seen != group->failed_starts)
        weir_fail(WEIR_FAILED_PRECONDITION, "the new process failed: %s", group->last_failure);
    else if (group->supervisor->is_stopping)
        weir_fail(WEIR_UNAVAILABLE, "the deployment is stopping");
    else if (weir_group_is_settled(group) && group->replica_count == 1)
        conclude(out, weir_format("%s is %s", name, group->replicas->current ? "ready" : "done"));
    else if (weir_group_is_settled(group))
        conclude(out, weir_format("%s has %u replicas ready", name, group->replica_count));
    else if (awaited && group->replica_count && has_no_replica_running(group))
        conclude(out, weir_format("%s will start when %s is ready", name, awaited->service->name));
}

static weir_flux *await_outcome(weir_supervisor *self, struct cursor *cursor)
{
    cursor->seen = cursor->group->failed_starts;
    return weir_feeds_open(&self->state_feeds, read_outcome, cursor);
}

static weir_flux *restart(void *state, weir_call *call, const Weir__Deploy__RestartRequest *request)
{
    struct cursor *cursor = NULL;
    weir_error *error = open_cursor(state, call, request->service, &cursor);
    if (error)
        return weir_flux_error_with(error);
    if (cursor->group->service->is_main)
        return weir_flux_error(WEIR_INVALID_ARGUMENT, "\"%s\" is the main program, which runs once",
                               request->service);
    error = weir_group_revise(cursor->group);
    if (error)
        return weir_flux_error_with(error);

    weir_group_say(cursor->group, "restarting %s, as asked", request->service);
    weir_group_restart(cursor->group);
    return await_outcome(state, cursor);
}

static weir_flux *scale(void *state, weir_call *call, const Weir__Deploy__ScaleRequest *request)
{
    struct cursor *cursor = NULL;
    weir_error *error = open_cursor(state, call, request->service, &cursor);
    char *refusal =
        error ? NULL : weir_manifest_refuse_replicas(cursor->group->service, request->replicas);
    if (refusal)
        error = weir_error_new(WEIR_INVALID_ARGUMENT, "%s", refusal);
    weir_free(refusal);
    if (error)
        return weir_flux_error_with(error);

    weir_group_say(cursor->group, "scaling %s to %u", request->service, request->replicas);
    weir_group_scale(cursor->group, request->replicas);
    return await_outcome(state, cursor);
}

/* ---- The service ---- */

static weir_mono *status(void *state, weir_call *call, const Weir__Deploy__StatusRequest *request)
{
    return weir_supervisor_status(state, weir_call_scope(call));
}

static weir_flux *logs(void *state, weir_call *call, const Weir__Deploy__LogsRequest *request)
{
    return weir_supervisor_logs(state, weir_call_scope(call), request->services,
                                request->n_services, request->lines, request->follow);
}

static const weir_endpoints discovery = WEIR_DISCOVERY_ENDPOINTS(.watch = watch);
static const weir_endpoints control =
    WEIR_DEPLOY_SUPERVISOR_ENDPOINTS(.status = status, .logs = logs, .restart = restart,
                                     .scale = scale);

static void on_stopped(void *context, const weir_error *error)
{
    weir_supervisor *self = context;

    self->host = NULL;
    weir_supervisor_stop(self, error ? weir_error_ref(error) : NULL);
}

weir_error *weir_supervisor_serve(weir_supervisor *supervisor)
{
    weir_service service = {
        .state = supervisor,
        .endpoints = {discovery, control},
        .limits = {.grace = WEIR_MS(500)},
    };
    supervisor->host =
        weir_host_start(supervisor->loop, &service,
                        (weir_host_events){.stopped = on_stopped, .context = supervisor});

    return weir_host_listen(supervisor->host, supervisor->home.url, NULL);
}

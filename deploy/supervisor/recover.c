/* The restart policy decides; this carries its decisions out. Each replica has a
 * limit of its own, so a hundred services that crash once each are no crash loop. */
#include "supervisor/supervisor.h"

#include "core/random.h"

#include <sys/wait.h>

static weir_replica *replica_of(const weir_process *process)
{
    return &process->group->replicas[process->replica - 1];
}

static void restart_siblings(weir_group *origin, weir_time start_at)
{
    weir_supervisor *supervisor = origin->supervisor;
    weir_strategy strategy = supervisor->manifest->policy.strategy;
    size_t ended = (size_t)(origin - supervisor->groups);

    for (size_t place = 0; place < supervisor->group_count; place++) {
        weir_group *group = &supervisor->groups[place];
        bool is_affected = place == ended ? strategy == WEIR_ONE_FOR_ALL
                                          : weir_policy_affects(strategy, ended, place);
        if (!is_affected || group->service->is_main)
            continue;
        weir_group_doom(group);
        for (unsigned i = 0; i < group->replica_count; i++)
            group->replicas[i].start_at = start_at;
    }
}

static void restart(weir_process *process, weir_time delay)
{
    weir_group *group = process->group;
    weir_replica *replica = replica_of(process);
    char *sequel = delay ? weir_format("restarting it in %.2f s", (double)delay / 1e9)
                         : weir_strdup("restarting it");

    weir_process_report_end(process, true, sequel);
    weir_free(sequel);
    group->restarts++;
    replica->start_at = weir_now(group->supervisor->loop) + delay;
    restart_siblings(group, replica->start_at);
}

static void give_up(const weir_process *process)
{
    weir_group *group = process->group;
    unsigned limit = group->supervisor->manifest->policy.max_restarts;

    weir_process_report_end(process, true, "that is a crash loop, so everything stops");
    weir_supervisor_stop(
        group->supervisor,
        weir_error_new(WEIR_ABORTED, "%s is in a crash loop: after %u restart%s, %s",
                       group->service->name, limit, limit == 1 ? "" : "s", group->last_failure));
}

static void end_with_main(const weir_process *process)
{
    weir_supervisor *supervisor = process->group->supervisor;
    int status = process->child.wait_status;

    supervisor->main_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    weir_supervisor_stop(supervisor, process->fault ? weir_error_new(WEIR_FAILED_PRECONDITION, "%s",
                                                                     process->group->last_failure)
                                                    : NULL);
}

static const weir_group *first_dependant(const weir_group *need)
{
    const weir_supervisor *supervisor = need->supervisor;

    for (const weir_group *group = need; group < supervisor->groups + supervisor->group_count;
         group++) {
        for (size_t i = 0; i < group->service->need_count; i++) {
            if (weir_group_need(group, i) == need)
                return group;
        }
    }
    return NULL;
}

static void leave(const weir_process *process, bool has_failed)
{
    weir_group *group = process->group;
    const weir_group *stranded = has_failed && !group->has_been_up ? first_dependant(group) : NULL;

    replica_of(process)->is_finished = true;
    replica_of(process)->has_failed = has_failed;
    weir_process_report_end(process, has_failed, "");
    if (group->service->is_main)
        end_with_main(process);
    if (stranded)
        weir_supervisor_stop(group->supervisor,
                             weir_error_new(WEIR_FAILED_PRECONDITION, "%s can never start, as %s",
                                            stranded->service->name, group->last_failure));
}

static void apply_policy(weir_process *process)
{
    weir_group *group = process->group;
    weir_replica *replica = replica_of(process);
    const weir_policy *policy = &group->supervisor->manifest->policy;
    bool has_failed = weir_process_has_failed(process);
    weir_decision decision =
        weir_policy_decide(policy, &replica->intensity, &replica->streak,
                           (weir_exit){.restart = group->service->restart,
                                       .failed = has_failed,
                                       .started = process->started_at,
                                       .now = weir_now(group->supervisor->loop),
                                       .luck = weir_random_fraction()});

    replica->current = NULL;
    process->is_retired = true;
    if (!process->has_served && (has_failed || decision.action != WEIR_LEAVE)) {
        group->failed_starts++;
        replica->failed_starts++;
        weir_group_abandon_restart(group);
    }

    /* Starts that time out are too slow to fill the window, but are a crash loop all the same. */
    if (decision.action == WEIR_LEAVE)
        leave(process, has_failed);
    else if (decision.action == WEIR_GIVE_UP || replica->failed_starts > policy->max_restarts)
        give_up(process);
    else
        restart(process, decision.delay);
}

static void fail_succession(weir_process *process)
{
    replica_of(process)->successor = NULL;
    process->group->failed_starts++;
    weir_group_abandon_restart(process->group);
    weir_process_report_end(process, true,
                            replica_of(process)->current ? "the old one serves on" : "");
}

static void bury(weir_process *process)
{
    if (process->is_retired && weir_process_has_failed(process))
        weir_process_report_end(process, true, "");
    else if (!process->is_retired && process == replica_of(process)->successor)
        fail_succession(process);
    else if (!process->is_retired)
        apply_policy(process);
    weir_process_free(process);
}

/* One that is draining for somebody else's SIGTERM is replaced without waiting for its end. */
static bool is_leaving(const weir_process *process)
{
    return process->is_draining && process->has_served && !process->fault && !process->is_retired &&
           process == replica_of(process)->current &&
           process->group->service->restart == WEIR_PERMANENT;
}

void weir_group_collect(weir_group *group)
{
    weir_process *next = NULL;

    for (weir_process *process = group->processes; process; process = next) {
        next = process->next;
        if (weir_process_is_gone(process))
            bury(process);
        else if (is_leaving(process))
            apply_policy(process);
    }
}

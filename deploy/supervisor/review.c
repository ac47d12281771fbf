#include "supervisor/supervisor.h"

#include <weir/loop.h>

/* A start blocks the loop for a moment, so hundreds of them leave room for other events. */
enum {
    STARTS_IN_A_REVIEW = 8
};

static bool has_doomed(const weir_group *group)
{
    for (const weir_process *process = group->processes; process; process = process->next) {
        if (process->is_doomed)
            return true;
    }
    return false;
}

/* Stops the doomed processes that no other doomed one still needs, however
 * indirectly. False if there are none at all. */
static bool stop_doomed(const weir_supervisor *self)
{
    bool found = false;

    for (size_t i = self->group_count; i-- > 0;) {
        weir_group *group = &self->groups[i];
        for (weir_process *process = group->processes; process; process = process->next) {
            if (process->is_doomed && !group->is_still_needed)
                weir_process_stop(process);
        }
        bool holds_needs = has_doomed(group) || group->is_still_needed;
        for (size_t need = 0; need < group->service->need_count; need++)
            weir_group_need(group, need)->is_still_needed |= holds_needs;
        group->is_still_needed = false;
        found |= holds_needs;
    }
    return found;
}

void weir_supervisor_stop(weir_supervisor *supervisor, weir_error *error)
{
    if (supervisor->is_stopping) {
        weir_error_unref(error);
        return;
    }
    supervisor->is_stopping = true;
    supervisor->error = error;
    weir_systemd_notify(&supervisor->systemd, "STOPPING=1");
    for (size_t i = 0; i < supervisor->group_count; i++)
        weir_group_doom(&supervisor->groups[i]);
}

static void announce_readiness(weir_supervisor *self)
{
    for (size_t i = 0; i < self->group_count; i++) {
        const weir_group *group = &self->groups[i];
        if (!group->has_been_up && !weir_group_is_settled(group))
            return;
    }
    self->has_been_ready = true;
    weir_systemd_notify(&self->systemd, "READY=1");
    weir_supervisor_say(self, "all services are ready, after %.2f s",
                        (double)(weir_now(self->loop) - self->started_at) / 1e9);
}

/* A service that was scaled to nothing has not finished: it may be wanted again. */
static bool has_finished(const weir_group *group, bool *has_failed)
{
    bool is_finished = group->replica_count > 0;
    for (unsigned i = 0; i < group->replica_count; i++) {
        is_finished &= group->replicas[i].is_finished;
        *has_failed |= group->replicas[i].has_failed;
    }
    return is_finished;
}

static void stop_if_all_finished(weir_supervisor *self)
{
    const weir_group *failed = NULL;

    for (size_t i = 0; i < self->group_count; i++) {
        bool has_failed = false;
        if (!has_finished(&self->groups[i], &has_failed))
            return;
        if (has_failed)
            failed = &self->groups[i];
    }
    weir_supervisor_say(self, "every service has finished");
    weir_supervisor_stop(
        self, failed ? weir_error_new(WEIR_FAILED_PRECONDITION, "%s", failed->last_failure) : NULL);
}

static bool has_no_children(const weir_supervisor *self)
{
    for (size_t i = 0; i < self->group_count; i++) {
        if (self->groups[i].processes || self->groups[i].symbolizer.keeper)
            return false;
    }
    return true;
}

static void review(weir_timer *timer)
{
    weir_supervisor *self = WEIR_CONTAINER(timer, weir_supervisor, review);

    self->starts_left = STARTS_IN_A_REVIEW;
    for (size_t i = 0; i < self->group_count; i++)
        weir_group_collect(&self->groups[i]);
    bool may_start = !stop_doomed(self) && !self->is_stopping;
    for (size_t i = 0; i < self->group_count; i++)
        weir_group_advance(&self->groups[i], may_start);

    if (!self->is_stopping && !self->has_been_ready)
        announce_readiness(self);
    if (!self->is_stopping)
        stop_if_all_finished(self);
    self->is_over = self->is_stopping && has_no_children(self);
    weir_feeds_wake(&self->state_feeds);
    weir_feeds_wake(&self->log_feeds);
}

void weir_supervisor_review_at(weir_supervisor *supervisor, weir_time when)
{
    if (!weir_timer_running(&supervisor->review) || when < supervisor->review.due)
        weir_timer_start_at(supervisor->loop, &supervisor->review, when, review);
}

void weir_supervisor_review(weir_supervisor *supervisor)
{
    weir_supervisor_review_at(supervisor, weir_now(supervisor->loop));
}

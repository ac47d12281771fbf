/* A rolling restart replaces one replica at a time. The successor gets ready on
 * its private socket; the old process gives up any fixed address; the successor
 * takes it, and is published; only then is the old one drained. If the successor
 * fails at any point, the old one takes the address back and serves on. */
#include "supervisor/supervisor.h"

/* Lets news of a withdrawn address reach clients before its process refuses their calls. */
static const weir_time time_to_hear = WEIR_MS(10);

static unsigned number_of(const weir_group *group, const weir_replica *replica)
{
    return (unsigned)(replica - group->replicas) + 1;
}

static bool is_in(const weir_process *process, weir_phase phase)
{
    return process && process->phase == phase;
}

static void retire(weir_process **place)
{
    weir_process *process = *place;
    if (!process)
        return;

    weir_supervisor *supervisor = process->group->supervisor;
    process->is_retired = true;
    process->stop_at = weir_now(supervisor->loop) + time_to_hear;
    process->is_published = false;
    weir_supervisor_review(supervisor);
    *place = NULL;
}

static void stop_retired(const weir_group *group)
{
    weir_time now = weir_now(group->supervisor->loop);

    for (weir_process *process = group->processes; process; process = process->next) {
        if (!process->is_retired || process->is_doomed)
            continue;
        if (process->stop_at <= now)
            weir_process_stop(process);
        else
            weir_supervisor_review_at(group->supervisor, process->stop_at);
    }
}

/* ---- Questions ---- */

static bool is_settled(const weir_replica *replica)
{
    return !replica->successor &&
           (replica->is_finished || is_in(replica->current, WEIR_PHASE_SERVING));
}

bool weir_group_is_settled(const weir_group *group)
{
    for (unsigned i = 0; i < group->replica_count; i++) {
        if (!is_settled(&group->replicas[i]) || group->replicas[i].is_stale)
            return false;
    }
    for (const weir_process *process = group->processes; process; process = process->next) {
        if (process->is_retired)
            return false;
    }
    return true;
}

static bool is_available(const weir_group *group)
{
    bool has_ended = true;
    for (unsigned i = 0; i < group->replica_count; i++) {
        const weir_replica *replica = &group->replicas[i];
        if (replica->current && replica->current->is_published)
            return true;
        has_ended &= replica->is_finished;
    }
    return has_ended; /* there is nothing to wait for */
}

const weir_group *weir_group_awaited(const weir_group *group)
{
    for (size_t i = 0; i < group->service->need_count; i++) {
        const weir_group *need = weir_group_need(group, i);
        if (!need->has_been_up || !is_available(need))
            return need;
    }
    return NULL;
}

/* ---- Starting ---- */

/* Only a Weir service that has served is known to bear a second copy beside it. */
static bool can_overlap(const weir_process *process)
{
    return process->has_served && weir_group_is_native(process->group);
}

static bool is_vacant(const weir_group *group, const weir_replica *replica)
{
    if (replica->current || replica->successor || replica->is_finished)
        return false;
    for (const weir_process *process = group->processes; process; process = process->next) {
        if (process->replica == number_of(group, replica) && !can_overlap(process))
            return false;
    }
    return true;
}

static void fill(weir_group *group, weir_replica *replica)
{
    weir_supervisor *supervisor = group->supervisor;
    weir_time now = weir_now(supervisor->loop);

    if (replica->start_at > now) {
        weir_supervisor_review_at(supervisor, replica->start_at);
    } else if (supervisor->starts_left == 0) {
        weir_supervisor_review_at(supervisor, now + WEIR_MS(1));
    } else {
        supervisor->starts_left--;
        replica->is_stale = false;
        replica->current = weir_process_start(group, number_of(group, replica));
    }
}

/* The next replica to replace, unless the last is still under way. */
static weir_replica *next_stale(const weir_group *group)
{
    weir_replica *next = NULL;
    for (unsigned i = 0; i < group->replica_count; i++) {
        weir_replica *replica = &group->replicas[i];
        if (replica->successor || (!replica->is_stale && !is_settled(replica)))
            return NULL;
        if (!next && replica->is_stale && replica->current)
            next = replica;
    }
    return next;
}

static void replace(weir_group *group, weir_replica *replica)
{
    replica->is_stale = false;
    if (can_overlap(replica->current))
        replica->successor = weir_process_start(group, number_of(group, replica));
    else
        retire(&replica->current);
}

/* ---- Handing over ---- */

static bool is_address_free(const weir_group *group)
{
    bool is_fixed = false;
    for (size_t i = 0; i < group->service->listen_count; i++)
        is_fixed |= weir_manifest_address_is_fixed(&group->service->listen[i]);

    for (const weir_process *process = group->processes; process; process = process->next) {
        if (is_fixed && process->holds_addresses)
            return false;
    }
    return true;
}

static void hand_over(weir_group *group, weir_replica *replica)
{
    bool has_heir = replica->successor && replica->successor->phase > WEIR_PHASE_STARTING &&
                    replica->successor->phase < WEIR_PHASE_STOPPING;
    weir_process *holder = has_heir ? replica->successor : replica->current;

    if (is_in(holder, WEIR_PHASE_STANDING_BY) && is_address_free(group))
        weir_process_bind(holder);
    else if (is_in(holder, WEIR_PHASE_STANDING_BY) && is_in(replica->current, WEIR_PHASE_SERVING))
        weir_process_unbind(replica->current);

    if (is_in(replica->successor, WEIR_PHASE_SERVING)) {
        retire(&replica->current);
        replica->current = replica->successor;
        replica->successor = NULL;
    }
}

static void announce(weir_group *group, weir_replica *replica)
{
    weir_process *process = replica->current;
    if (!is_in(process, WEIR_PHASE_SERVING) || process->is_published)
        return;

    process->is_published = true;
    replica->failed_starts = 0;
    weir_process_report_ready(process);
}

void weir_group_advance(weir_group *group, bool may_start)
{
    may_start = may_start && !weir_group_awaited(group);
    bool is_up = true;

    for (unsigned i = 0; i < group->replica_count; i++) {
        weir_replica *replica = &group->replicas[i];
        if (may_start && is_vacant(group, replica))
            fill(group, replica);
        hand_over(group, replica);
        announce(group, replica);
        is_up &= is_settled(replica) && !replica->has_failed;
    }
    group->has_been_up |= is_up;

    weir_replica *stale = may_start ? next_stale(group) : NULL;
    if (stale)
        replace(group, stale);
    weir_group_publish(group);
    stop_retired(group);
}

/* ---- Orders ---- */

void weir_group_scale(weir_group *group, unsigned count)
{
    for (unsigned i = count; i < group->replica_count; i++) {
        retire(&group->replicas[i].current);
        retire(&group->replicas[i].successor);
        weir_intensity_clear(&group->replicas[i].intensity);
    }
    group->replicas = weir_realloc(group->replicas, (count + 1) * sizeof *group->replicas);
    for (unsigned i = group->replica_count; i < count; i++)
        group->replicas[i] = (weir_replica){0};
    group->replica_count = count;
    weir_supervisor_review(group->supervisor);
}

void weir_group_restart(weir_group *group)
{
    for (unsigned i = 0; i < group->replica_count; i++) {
        weir_replica *replica = &group->replicas[i];
        replica->is_stale = replica->current && replica->current->has_served;
        replica->is_finished = replica->has_failed = false;
        replica->start_at = 0;
        if (!replica->is_stale)
            retire(&replica->current);
    }
    weir_supervisor_review(group->supervisor);
}

void weir_group_abandon_restart(weir_group *group)
{
    for (unsigned i = 0; i < group->replica_count; i++)
        group->replicas[i].is_stale = false;
}

void weir_group_doom(weir_group *group)
{
    for (weir_process *process = group->processes; process; process = process->next)
        process->is_retired = process->is_doomed = true;
    for (unsigned i = 0; i < group->replica_count; i++) {
        weir_replica *replica = &group->replicas[i];
        replica->is_finished |= replica->current && group->service->restart == WEIR_TEMPORARY;
        replica->current = replica->successor = NULL;
    }
    weir_supervisor_review(group->supervisor);
}

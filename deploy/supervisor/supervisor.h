/* The supervisor's state, shared by the files of this folder.
 *
 * A *group* is a service of the manifest at run time. Each of its *replicas* is a
 * place for one process, and during a rolling restart for its successor too. A
 * process that no replica points at is *retired*, and on its way out.
 *
 * Events only change state and call weir_supervisor_review(). The review compares
 * what is with what should be, and takes whichever steps are due. So the order in
 * which crashes, commands and signals arrive does not matter. */
#pragma once

#include "logs/console.h"
#include "logs/journal.h"
#include "process/home.h"
#include "supervisor/feed.h"
#include "supervisor/process.h"

#include "host/systemd.h"
#include "supervision/policy.h"

#include <weir/host.h>

typedef struct weir_supervisor weir_supervisor;

typedef struct weir_replica {
    weir_process *current;
    weir_process *successor;
    weir_time start_at;
    bool is_stale;          /* a restart has been asked for, and has not begun */
    bool is_finished;       /* it ended, and its `restart` says to leave it so */
    bool has_failed;        /* and that end was a failure */
    unsigned failed_starts; /* in a row */
    weir_intensity intensity;
    weir_streak streak;
} weir_replica;

struct weir_group {
    weir_supervisor *supervisor;
    const weir_manifest_service *service;
    weir_manifest *revision; /* which holds `service`, once a restart has read the file again */
    weir_replica *replicas;
    unsigned replica_count;
    weir_process *processes; /* all of them, oldest first */

    bool has_been_up;
    bool is_still_needed; /* by a process that must stop before this group's do */
    weir_words addresses; /* as last published */
    uint64_t edition;     /* counts their changes */
    uint64_t linked;      /* the process that the group's socket leads to */

    unsigned restarts;
    unsigned failed_starts;
    char *last_failure;
    weir_child symbolizer;
    weir_journal journal;
};

struct weir_supervisor {
    weir_loop *loop;
    const weir_manifest *manifest;
    weir_group *groups; /* one for each service, in the manifest's order */
    size_t group_count;
    weir_home home;
    weir_host *host;
    weir_systemd systemd;
    weir_timer review;
    weir_timer watchdog;
    weir_time started_at;
    uint64_t last_serial;
    unsigned starts_left; /* in this review */

    weir_console *console;
    int label_width;
    bool has_colour;
    bool is_quiet;
    uint64_t last_sequence;
    weir_feeds state_feeds;
    weir_feeds log_feeds;

    bool has_been_ready;
    bool is_stopping;
    bool is_over;
    int main_status;
    weir_error *error;
};

static inline bool weir_group_is_native(const weir_group *group)
{
    return weir_manifest_is_native(group->service);
}

static inline weir_group *weir_group_need(const weir_group *group, size_t which)
{
    return &group->supervisor->groups[group->service->needs[which].index];
}

/* ---- review.c: the deployment as a whole ---- */

void weir_supervisor_review(weir_supervisor *supervisor);
void weir_supervisor_review_at(weir_supervisor *supervisor, weir_time when);

/* Stops every process, dependants first. `error`, which may be NULL, is consumed. */
void weir_supervisor_stop(weir_supervisor *supervisor, weir_error *error);

/* ---- group.c: starting, replacing and scaling ---- */

void weir_group_advance(weir_group *group, bool may_start);
void weir_group_scale(weir_group *group, unsigned count);
void weir_group_restart(weir_group *group);

/* Leaves the replicas that a restart has not yet reached as they are. */
void weir_group_abandon_restart(weir_group *group);

/* Retires every process. Each is stopped once those that need it have gone. */
void weir_group_doom(weir_group *group);

/* Whether every replica serves or has finished, and nothing is changing. */
bool weir_group_is_settled(const weir_group *group);

/* The first dependency that keeps the group from starting, or NULL. */
const weir_group *weir_group_awaited(const weir_group *group);

/* ---- revise.c: edits to the manifest ---- */

/* Reads the manifest again, for the processes that start from now on. An error changes nothing. */
weir_error *weir_group_revise(weir_group *group);

/* ---- recover.c: what follows a process's end ---- */

void weir_group_collect(weir_group *group);

/* ---- publish.c: where dependants find a group ---- */

void weir_group_publish(weir_group *group);

/* What a process of the group is told in its environment. */
weir_words weir_process_variables(const weir_process *process);

/* ---- report.c: logs and notices ---- */

void weir_supervisor_open_console(weir_supervisor *supervisor);
void weir_process_log(void *process, const char *text, size_t size);
void weir_supervisor_say(weir_supervisor *supervisor, const char *format, ...) WEIR_PRINTF(2, 3);

/* Like weir_supervisor_say, and the group's log keeps it. It may be several lines. */
void weir_group_say(weir_group *group, const char *format, ...) WEIR_PRINTF(2, 3);

/* "orders", or "orders.2" among replicas. */
typedef struct weir_label {
    char text[WEIR_MANIFEST_NAME_MAX + 16];
} weir_label;

weir_label weir_group_label(const weir_group *group, unsigned replica);

/* Says how a process ended, and what follows. A failure becomes the group's last. */
void weir_process_report_end(const weir_process *process, bool is_failure, const char *sequel);
void weir_process_report_ready(const weir_process *process);

/* ---- backtrace.c ---- */

/* Whether a line that a process wrote is a frame of its backtrace. */
bool weir_is_stack_frame(const char *line);

/* Reports these frames, which are outermost first, with their functions and source lines, a moment
 * later. */
void weir_process_report_backtrace(const weir_process *process, const weir_words *frames);

/* ---- control.c and status.c: the supervisor's own endpoints ---- */

weir_error *weir_supervisor_serve(weir_supervisor *supervisor);
weir_mono *weir_supervisor_status(const weir_supervisor *supervisor, weir_scope *scope);
weir_flux *weir_supervisor_logs(weir_supervisor *supervisor, weir_scope *scope, char **names,
                                size_t name_count, unsigned lines, bool should_follow);

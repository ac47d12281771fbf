/* One run of a service's program.
 *
 *     STARTING -> STANDING_BY -> BINDING -> SERVING -> STOPPING -> ENDED
 *                      ^------ UNBINDING <-----'
 *
 * Any phase may skip to the last two. Each change of phase asks for a review. */
#pragma once

#include "process/child.h"

#include "host/lifeline.h"
#include "loop/timer.h"

typedef struct weir_group weir_group;

typedef enum weir_phase {
    WEIR_PHASE_STARTING,
    WEIR_PHASE_STANDING_BY, /* ready, but not on the addresses in `listen` */
    WEIR_PHASE_BINDING,
    WEIR_PHASE_SERVING,
    WEIR_PHASE_UNBINDING,
    WEIR_PHASE_STOPPING,
    WEIR_PHASE_ENDED,
} weir_phase;

/* Tries the `ready` check of a program that is not a Weir service, over and over. */
typedef struct weir_checker {
    weir_timer timer;
    weir_time pause;
    weir_child command;
    struct weir_dialer *dialer;
    char *last_fault;
} weir_checker;

typedef struct weir_process {
    struct weir_process *prev, *next;
    weir_group *group;
    unsigned replica; /* from 1 */
    uint64_t serial;  /* from 1, across the deployment */
    weir_time started_at;
    weir_phase phase;
    weir_child child;
    weir_checker checker;

    char *socket;    /* the path of its private socket; NULL unless it is a Weir service */
    char *address;   /* where dependants call it, or NULL */
    bool has_spoken; /* on its lifeline */
    bool has_served;
    bool holds_addresses;
    size_t answers_due; /* to `bind` or `unbind` */

    bool is_published;
    bool is_retired;
    bool is_doomed;    /* it stops once its dependants have, instead of at `stop_at` */
    weir_time stop_at; /* if it is retired */
    bool is_draining;  /* it has said so */
    bool was_stopped;  /* by us, and for no fault */
    char *fault;       /* why it failed, where its wait status would not say */

    int lifeline;
    struct weir_readable *lifeline_readable;
    weir_lifeline_reader lifeline_reader;
    weir_timer deadline;
    weir_timer pulse;
    unsigned missed_beats;
} weir_process;

/* Adds a process to the group. One that cannot be started has ended, with a fault. */
weir_process *weir_process_start(weir_group *group, unsigned replica);

void weir_process_bind(weir_process *process);   /* when it is standing by */
void weir_process_unbind(weir_process *process); /* when it is serving */

/* SIGTERM, and SIGKILL after the grace period; or SIGKILL at once. Any phase. */
void weir_process_stop(weir_process *process);
void weir_process_kill(weir_process *process);

/* Whether it has ended, and so has its check. Only then may it be freed. */
bool weir_process_is_gone(const weir_process *process);
bool weir_process_has_failed(const weir_process *process);
void weir_process_free(weir_process *process);

/* Between a process and its checker. */
void weir_checker_start(weir_process *process);
void weir_checker_stop(weir_process *process);
void weir_process_passed_check(weir_process *process);

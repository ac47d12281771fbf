/* The services over one interval, and the verdict on them. Every view draws this and nothing else.
 *
 * All of a picture is in its scope's memory. Its texts are UTF-8 without control characters,
 * whatever the services said. A figure that is not known is NAN. */
#pragma once

#include "top/traffic.h"
#include "top/watcher.h"

typedef struct weir_top_process {
    struct weir_top_process *next;
    struct weir_top_service *service;
    unsigned replica;
    int pid;
    const char *state;        /* the supervisor's word, "unresponsive" or "unreachable" */
    const char *problem;      /* why it could not be asked, or NULL */
    const char *addresses[2]; /* at which it may be called; either may be NULL */
    double silent_seconds;
    double cpu;  /* in cores */
    double busy; /* the share of the time in which its busiest loop had work */
    double resident_bytes;
    weir_top_traffic *methods;
    weir_top_traffic *edges;
} weir_top_process;

typedef struct weir_top_service {
    struct weir_top_service *next;
    const char *name;
    const char *state;
    double restarts;
    const char **needs; /* ends with NULL */
    weir_top_process *processes;
    weir_top_traffic *methods; /* these two are summed over the processes */
    weir_top_traffic *edges;
} weir_top_service;

typedef struct weir_top_verdict {
    const char *sentence;
    const char *cause;   /* NULL if there is no bottleneck; the manual lists them */
    const char *service; /* the bottleneck; for the cause "consumer", the service that it reads */
    unsigned replica;    /* or 0 */
} weir_top_verdict;

typedef struct weir_top_picture {
    weir_scope *scope;
    int64_t time_ms; /* since 1970 */
    weir_top_service *services;
    weir_top_verdict verdict;
} weir_top_picture;

/* The picture of the watcher's last round, which lasts as long as `scope`. */
weir_top_picture *weir_top_take_picture(weir_scope *scope, const weir_top_watcher *watcher);

/* What others than the watched services ask of `method`, which `service` serves. */
weir_top_traffic weir_top_from_outside(const weir_top_picture *picture,
                                       const weir_top_service *service,
                                       const weir_top_traffic *method);

/* The callee's name if it is watched, and otherwise the edge's target. */
static inline const char *weir_top_callee_name(const weir_top_traffic *edge)
{
    return edge->callee ? edge->callee->name : edge->target;
}

weir_top_verdict weir_top_judge(const weir_top_picture *picture);

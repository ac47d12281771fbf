/* The process's meters, by their labels. They are never freed, so a count never goes back: a meter
 * whose loop has gone passes to the next loop that needs its labels. */
#pragma once

#include "metrics/meter.h"

enum {
    WEIR_EDGES_MAX = 1024 /* further ones share the target and method "other" */
};

typedef struct weir_series {
    struct weir_series *next;
    weir_meter *meters;
    const char *target; /* NULL for a method that is served */
    char method[];
} weir_series;

/* The meter of a method that `loop` serves or, with a `target`, calls. It is good for as long as
 * the loop's scope is. The names are copied. This takes a lock and searches, so keep the result. */
weir_meter *weir_meter_find(weir_loop *loop, const char *target, const char *method);

/* Calls `visit` for each series, oldest first, with the registry locked. Any thread. */
void weir_series_visit(void (*visit)(void *context, const weir_series *series), void *context);

/* What is counted for the process as a whole. Any thread may add to these. */
extern struct weir_census {
    _Atomic size_t instances;
    _Atomic size_t connections;
} weir_census;

/* A table of each stage's rate, credit and memory, from the metrics that every service has. */
#pragma once

#include <weir/metrics.weir.h>
#include <weir/weir.h>

enum {
    SENSOR,
    CALIBRATE,
    CLASSIFY,
    STAGES
};

struct stage {
    const char *name, *link;
    weir_metrics *metrics;

    /* From its latest report. */
    int pid;
    double uptime, rate, starved; /* `starved` is the share of time spent waiting for credit */
    double credit_seconds;
    uint64_t items, credit, resident_bytes;
};

struct display {
    struct stage stages[STAGES];
    bool is_live, is_drawn;
};

/* Keeps the stages current until `scope` ends. On a terminal it also redraws the table. */
void display_start(struct display *self, weir_scope *scope);

/* Completes once every stage's figures are fresh. */
weir_mono *display_refresh(struct display *self);

/* Leaves the table as it stands, and prints a line under it. */
void display_say(struct display *self, const char *format, ...) WEIR_PRINTF(2, 3);

/* Prints the table, or draws it over the last. */
void display_draw(struct display *self);

/* Asks every process for its metrics, round after round, and keeps the last two reports of each. */
#pragma once

#include "manifest/words.h"
#include "weir/metrics.weir.h"
#include "weir/supervisor.weir.h"

/* A round waits this long for a process, which then counts as unresponsive. */
#define WEIR_TOP_PATIENCE WEIR_MS(1500)

/* What Linux says of a process on this machine. */
typedef struct weir_top_usage {
    double at; /* in seconds; 0 if there is no such process */
    double cpu_seconds;
    uint64_t resident_bytes;
} weir_top_usage;

weir_top_usage weir_top_read_usage(int pid);

/* A process of the deployment, or what answers at a URL. */
typedef struct weir_top_subject {
    struct weir_top_subject *next;
    weir_scope *scope; /* has this memory, and the client */
    int pid;           /* 0 for a URL */
    const char *url;   /* NULL unless it is a Weir service that is ready to be asked */
    weir_client *client;
    bool is_listed;

    bool is_asked;
    weir_time unanswered_since; /* 0 if the last question was answered */
    weir_error *error;          /* of the last question */
    weir_value earlier, later;  /* weir.MetricsReport, or none */
    weir_top_usage earlier_usage, later_usage;
} weir_top_subject;

typedef struct weir_top_watcher {
    weir_scope *scope;
    const char *token;
    const char *manifest; /* these two are NULL when it watches URLs */
    weir_client *supervisor;
    weir_value deployment; /* weir.deploy.Deployment, or none */
    weir_top_subject *subjects;
} weir_top_watcher;

/* Each makes a watcher that lasts as long as `scope`. The texts are borrowed; `token` may be NULL.
 */
weir_error *weir_top_watch_deployment(weir_scope *scope, const char *manifest, const char *token,
                                      weir_top_watcher **watcher);
weir_error *weir_top_watch_urls(weir_scope *scope, const weir_words *urls, const char *token,
                                weir_top_watcher **watcher);

/* Gives the watcher, as a pointer, after each round but the first, which has nothing to compare
 * with. It rests for `interval` between rounds, and fails when the deployment ends. */
weir_flux *weir_top_rounds(weir_top_watcher *watcher, weir_time interval);

/* For how long it has left a question unanswered, if that is beyond patience; or else 0. */
weir_time weir_top_silence(const weir_top_subject *subject);

weir_top_subject *weir_top_find_subject(const weir_top_watcher *watcher, int pid); /* or NULL */

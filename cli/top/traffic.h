/* What happened to a method, or on an edge, between two reports. */
#pragma once

#include "metrics/meter.h"
#include "weir/metrics.weir.h"

/* The streams of one direction. Each wait is the average number of streams that were in it. */
typedef struct weir_top_flow {
    bool exists; /* there has been such a stream */
    double items_per_second;
    double awaiting_credit;
    double awaiting_producer;
    uint64_t open;
    uint64_t credit;
} weir_top_flow;

typedef struct weir_top_traffic {
    struct weir_top_traffic *next;
    const char *method;
    const char *target;              /* NULL for a method that is served */
    struct weir_top_service *callee; /* of an edge, if that is watched too */

    double calls_per_second; /* that ended */
    double errors_per_second;
    double load; /* the average number of calls in progress */
    double latencies[WEIR_LATENCY_BUCKETS];
    uint64_t calls; /* that have begun, ever */
    uint64_t in_progress;
    uint64_t buffered_bytes;
    weir_top_flow replies;
    weir_top_flow requests;
} weir_top_traffic;

/* All the figures, and no names. `earlier` is NULL if the counts began in between. */
weir_top_traffic weir_top_traffic_between(const Weir__MethodMetrics *earlier,
                                          const Weir__MethodMetrics *later, double seconds);

void weir_top_traffic_add(weir_top_traffic *sum, const weir_top_traffic *more);

/* The rates and the reply streams of `whole` that `part` does not account for. The two were counted
 * by different processes at different moments, so a slight excess is none. */
weir_top_traffic weir_top_traffic_excess(const weir_top_traffic *whole,
                                         const weir_top_traffic *part);

/* The entry of `list` for `method`, and for `target` unless that is NULL; or NULL. */
weir_top_traffic *weir_top_traffic_find(weir_top_traffic *list, const char *target,
                                        const char *method);

/* Items a second if it streams, and otherwise calls. */
double weir_top_rate(const weir_top_traffic *traffic);

/* The seconds within which `share` of the calls ended, or NAN if none did. */
double weir_top_latency(const weir_top_traffic *traffic, double share);

/* The direction to show, where there is room for one; NULL if it does not stream. */
const weir_top_flow *weir_top_main_flow(const weir_top_traffic *traffic);

/* The share of its streams' time in which they waited for credit, or NAN if none was open. */
double weir_top_backpressure(const weir_top_flow *flow);

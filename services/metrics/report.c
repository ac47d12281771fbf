/* Sums the meters into a weir.MetricsReport. */
#include "host/lifeline.h"
#include "loop/loop.h"
#include "metrics/registry.h"
#include "weir/metrics.weir.h"

#include <weir/actor.h>
#include <weir/metrics.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

/* A message with all that it points at. */
struct entry {
    Weir__MethodMetrics message;
    Weir__FlowMetrics replies;
    Weir__FlowMetrics requests;
    Weir__OutcomeCount outcomes[WEIR_CODE_COUNT];
    Weir__OutcomeCount *outcomes_seen[WEIR_CODE_COUNT];
    uint64_t latencies[WEIR_LATENCY_BUCKETS];
};

static uint64_t process_began;

__attribute__((constructor)) static void note_beginning(void)
{
    process_began = uv_hrtime();
}

static void add_flow(Weir__FlowMetrics *sum, weir_flow_meter *meter, const weir_loop *loop)
{
    weir_waits waits = weir_flow_meter_read(meter, loop);

    sum->items += weir_tally_read(&meter->items);
    sum->credit += weir_tally_read(&meter->credit);
    sum->open += waits.streams[WEIR_FLOW_AWAITS_CREDIT] + waits.streams[WEIR_FLOW_AWAITS_PRODUCER];
    sum->waiting_for_credit_seconds += waits.seconds[WEIR_FLOW_AWAITS_CREDIT];
    sum->waiting_for_producer_seconds += waits.seconds[WEIR_FLOW_AWAITS_PRODUCER];
}

static void add_meter(struct entry *sum, weir_meter *meter)
{
    sum->message.in_progress += weir_tally_read(&meter->in_progress);
    sum->message.seconds += (double)weir_tally_read(&meter->microseconds) / 1e6;
    sum->message.buffered_bytes += weir_tally_read(&meter->buffered_bytes);
    for (size_t code = 0; code < WEIR_CODE_COUNT; code++)
        sum->outcomes[code].calls += weir_tally_read(&meter->outcomes[code]);
    for (size_t bucket = 0; bucket < WEIR_LATENCY_BUCKETS; bucket++)
        sum->latencies[bucket] += weir_tally_read(&meter->latencies[bucket]);
    add_flow(&sum->replies, &meter->replies, meter->loop);
    add_flow(&sum->requests, &meter->requests, meter->loop);
}

static void list_what_was_seen(struct entry *entry)
{
    Weir__MethodMetrics *message = &entry->message;

    for (size_t code = 0; code < WEIR_CODE_COUNT; code++) {
        Weir__OutcomeCount *outcome = &entry->outcomes[code];

        message->calls += outcome->calls;
        if (code != WEIR_OK && code != WEIR_CANCELLED)
            message->errors += outcome->calls;
        if (outcome->calls > 0 || code == WEIR_OK)
            message->outcomes[message->n_outcomes++] = outcome;
    }
    for (size_t bucket = 0; bucket < WEIR_LATENCY_BUCKETS; bucket++) {
        if (entry->latencies[bucket] > 0)
            message->n_latencies = bucket + 1;
    }
}

static Weir__MethodMetrics *summarise(const weir_series *series)
{
    struct entry *entry = weir_alloc(sizeof *entry);

    entry->replies = entry->requests = WEIR_FLOW_METRICS();
    entry->message =
        WEIR_METHOD_METRICS(.method = (char *)series->method, .target = (char *)series->target,
                            .outcomes = entry->outcomes_seen, .latencies = entry->latencies,
                            .replies = &entry->replies, .requests = &entry->requests);
    for (size_t code = 0; code < WEIR_CODE_COUNT; code++)
        entry->outcomes[code] = WEIR_OUTCOME_COUNT(.code = (char *)weir_code_name((weir_code)code));
    for (weir_meter *meter = series->meters; meter; meter = meter->next)
        add_meter(entry, meter);
    list_what_was_seen(entry);
    return &entry->message;
}

static void append(Weir__MethodMetrics ***list, size_t *count, Weir__MethodMetrics *message)
{
    *list = weir_realloc(*list, (*count + 1) * sizeof(Weir__MethodMetrics *));
    (*list)[(*count)++] = message;
}

static void add_loops(Weir__MetricsReport *report, const weir_series *series)
{
    for (const weir_meter *meter = series->meters; meter; meter = meter->next) {
        if (!meter->loop)
            continue;
        weir_time busy = weir_stopwatch_read(&meter->loop->busy, weir_real_now());
        report->busy_seconds =
            weir_realloc(report->busy_seconds, (report->n_busy_seconds + 1) * sizeof(double));
        report->busy_seconds[report->n_busy_seconds++] = (double)busy / WEIR_SECONDS(1);
    }
}

static void add_series(void *context, const weir_series *series)
{
    Weir__MetricsReport *report = context;

    if (strncmp(series->method, "weir.", strlen("weir.")) == 0)
        return;
    if (strcmp(series->method, "unknown") == 0) /* which every instance has a meter for */
        add_loops(report, series);
    if (series->target)
        append(&report->edges, &report->n_edges, summarise(series));
    else
        append(&report->methods, &report->n_methods, summarise(series));
}

static void free_list(Weir__MethodMetrics **list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        weir_free(list[i]);
    weir_free(list);
}

static void describe_process(Weir__MetricsReport *report)
{
    char *name = getenv(WEIR_ENV_SERVICE);
    struct timespec cpu;
    size_t resident = 0;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    uv_resident_set_memory(&resident);
    report->service = name ? name : program_invocation_short_name;
    report->pid = getpid();
    report->uptime_seconds = (double)(uv_hrtime() - process_began) / 1e9;
    report->cpu_seconds = (double)cpu.tv_sec + (double)cpu.tv_nsec / 1e9;
    report->resident_bytes = resident;
    report->instances = weir_census.instances;
    report->connections = weir_census.connections;
    report->dead_letters = weir_dead_letters();
}

weir_value weir_metrics_report(void)
{
    Weir__MetricsReport report = WEIR_METRICS_REPORT();

    describe_process(&report);
    weir_series_visit(add_series, &report);
    weir_value kept = weir_keep(weir_message(&report));
    free_list(report.methods, report.n_methods);
    free_list(report.edges, report.n_edges);
    weir_free(report.busy_seconds);
    return kept;
}

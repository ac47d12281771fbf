/* A metrics report as Prometheus text. Numbers are written from integers, so that the program's
 * locale cannot put a comma in them. */
#include "metrics/meter.h"
#include "weir/metrics.weir.h"

#include <weir/metrics.h>

#include <inttypes.h>

/* One family of samples, for the methods or for the edges. */
struct family {
    const char *name;
    const char *type;
    const char *help;
    void (*write)(weir_buffer *out, const char *name, const Weir__MethodMetrics *method);
};

/* ---- Lines ---- */

static void write_heading(weir_buffer *out, const char *name, const char *type, const char *help)
{
    weir_buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_label(weir_buffer *out, const char *key, const char *value)
{
    weir_buffer_printf(out, "%s=\"", key);
    for (; *value; value++) {
        if (*value == '"' || *value == '\\' || *value == '\n')
            weir_buffer_append(out, "\\", 1);
        weir_buffer_append(out, *value == '\n' ? "n" : value, 1);
    }
    weir_buffer_append(out, "\"", 1);
}

/* All of a line but the value. `key` may be NULL. */
static void begin_sample(weir_buffer *out, const char *name, const char *suffix,
                         const Weir__MethodMetrics *method, const char *key, const char *value)
{
    weir_buffer_printf(out, "%s%s{", name, suffix);
    write_label(out, "method", method->method);
    if (*method->target)
        write_label(out, ",target", method->target);
    if (key)
        weir_buffer_printf(out, ",%s=\"%s\"", key, value);
    weir_buffer_printf(out, "} ");
}

static void write_count(weir_buffer *out, uint64_t count)
{
    weir_buffer_printf(out, "%" PRIu64 "\n", count);
}

static char *format_microseconds(uint64_t microseconds)
{
    return weir_format("%" PRIu64 ".%06" PRIu64, microseconds / 1000000, microseconds % 1000000);
}

static void write_seconds(weir_buffer *out, double seconds)
{
    char *text = format_microseconds((uint64_t)(seconds * 1e6 + 0.5));
    weir_buffer_printf(out, "%s\n", text);
    weir_free(text);
}

/* ---- Calls ---- */

static void write_outcomes(weir_buffer *out, const char *name, const Weir__MethodMetrics *method)
{
    for (size_t i = 0; i < method->n_outcomes; i++) {
        begin_sample(out, name, "", method, "code", method->outcomes[i]->code);
        write_count(out, method->outcomes[i]->calls);
    }
}

static void write_in_progress(weir_buffer *out, const char *name, const Weir__MethodMetrics *method)
{
    begin_sample(out, name, "", method, NULL, NULL);
    write_count(out, method->in_progress);
}

static void write_buffered(weir_buffer *out, const char *name, const Weir__MethodMetrics *method)
{
    begin_sample(out, name, "", method, NULL, NULL);
    write_count(out, method->buffered_bytes);
}

static void write_latencies(weir_buffer *out, const char *name, const Weir__MethodMetrics *method)
{
    uint64_t calls = 0;

    for (size_t bucket = 0; bucket < WEIR_LATENCY_BUCKETS; bucket++) {
        char *bound = format_microseconds((uint64_t)1 << bucket);

        calls += bucket < method->n_latencies ? method->latencies[bucket] : 0;
        begin_sample(out, name, "_bucket", method, "le",
                     bucket + 1 < WEIR_LATENCY_BUCKETS ? bound : "+Inf");
        write_count(out, calls);
        weir_free(bound);
    }
    begin_sample(out, name, "_sum", method, NULL, NULL);
    write_seconds(out, method->seconds);
    begin_sample(out, name, "_count", method, NULL, NULL);
    write_count(out, calls);
}

static const struct family call_families[] = {
    {"calls_total", "counter", "Calls that have ended, by their outcome.", write_outcomes},
    {"calls_in_progress", "gauge", "Calls that have not ended.", write_in_progress},
    {"call_duration_seconds", "histogram", "How long calls took.", write_latencies},
    {"buffered_bytes", "gauge", "Bytes that connections hold.", write_buffered},
};

/* ---- Streams ---- */

/* Where each figure lies in a weir.FlowMetrics. */
static const struct flow_family {
    const char *name;
    const char *type;
    const char *help;
    size_t offset;
    bool is_seconds;
} flow_families[] = {
    {"stream_items_total", "counter", "Items of streams.", offsetof(Weir__FlowMetrics, items)},
    {"streams_open", "gauge", "Streams that are open.", offsetof(Weir__FlowMetrics, open)},
    {"stream_credit", "gauge", "Credit that is granted and not yet used.",
     offsetof(Weir__FlowMetrics, credit)},
    {"stream_waiting_for_credit_seconds_total", "counter",
     "Time in which a stream's consumer held it back.",
     offsetof(Weir__FlowMetrics, waiting_for_credit_seconds), true},
    {"stream_waiting_for_producer_seconds_total", "counter",
     "Time in which an item of a stream was wanted.",
     offsetof(Weir__FlowMetrics, waiting_for_producer_seconds), true},
};

static void write_flow(weir_buffer *out, const char *name, const struct flow_family *family,
                       const Weir__MethodMetrics *method, const Weir__FlowMetrics *flow)
{
    const void *figure = (const char *)flow + family->offset;

    if (flow->open + flow->items == 0 &&
        flow->waiting_for_credit_seconds + flow->waiting_for_producer_seconds <= 0)
        return; /* there has never been such a stream */
    begin_sample(out, name, "", method, "flow", flow == method->replies ? "replies" : "requests");
    if (family->is_seconds)
        write_seconds(out, *(const double *)figure);
    else
        write_count(out, *(const uint64_t *)figure);
}

/* ---- The whole ---- */

static void write_side(weir_buffer *out, const char *side, Weir__MethodMetrics *const *methods,
                       size_t count)
{
    for (size_t i = 0; count > 0 && i < WEIR_COUNT(call_families); i++) {
        char *name = weir_format("weir_%s_%s", side, call_families[i].name);

        write_heading(out, name, call_families[i].type, call_families[i].help);
        for (size_t j = 0; j < count; j++)
            call_families[i].write(out, name, methods[j]);
        weir_free(name);
    }
    for (size_t i = 0; count > 0 && i < WEIR_COUNT(flow_families); i++) {
        char *name = weir_format("weir_%s_%s", side, flow_families[i].name);

        write_heading(out, name, flow_families[i].type, flow_families[i].help);
        for (size_t j = 0; j < count; j++) {
            write_flow(out, name, &flow_families[i], methods[j], methods[j]->replies);
            write_flow(out, name, &flow_families[i], methods[j], methods[j]->requests);
        }
        weir_free(name);
    }
}

/* Returns `out`, for the value to follow. */
static weir_buffer *begin_lone(weir_buffer *out, const char *name, const char *type,
                               const char *help)
{
    write_heading(out, name, type, help);
    weir_buffer_printf(out, "%s ", name);
    return out;
}

static void write_process(weir_buffer *out, const Weir__MetricsReport *report)
{
    double busy = 0;
    for (size_t i = 0; i < report->n_busy_seconds; i++)
        busy += report->busy_seconds[i];

    write_seconds(begin_lone(out, "weir_uptime_seconds", "gauge", "Time since the process began."),
                  report->uptime_seconds);
    write_seconds(begin_lone(out, "weir_cpu_seconds_total", "counter", "CPU time of the process."),
                  report->cpu_seconds);
    write_seconds(
        begin_lone(out, "weir_busy_seconds_total", "counter", "Time in which instances had work."),
        busy);
    write_count(begin_lone(out, "weir_resident_bytes", "gauge", "Memory that the process holds."),
                report->resident_bytes);
    write_count(begin_lone(out, "weir_instances", "gauge", "Instances of the service."),
                report->instances);
    write_count(begin_lone(out, "weir_connections", "gauge", "Accepted connections that are open."),
                report->connections);
    write_count(begin_lone(out, "weir_dead_letters_total", "counter", "Messages to dead actors."),
                report->dead_letters);
}

void weir_metrics_write_prometheus(weir_buffer *out)
{
    weir_value kept = weir_metrics_report();
    const Weir__MetricsReport *report = weir_as_metrics_report(kept);

    write_process(out, report);
    write_side(out, "server", report->methods, report->n_methods);
    write_side(out, "client", report->edges, report->n_edges);
    weir_drop(kept);
}

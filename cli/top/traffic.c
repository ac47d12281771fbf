#include "top/traffic.h"

#include <math.h>
#include <string.h>

static double growth(uint64_t earlier, uint64_t later)
{
    return later > earlier ? (double)(later - earlier) : 0;
}

static weir_top_flow flow_between(const Weir__FlowMetrics *earlier, const Weir__FlowMetrics *later,
                                  double seconds)
{
    double for_credit = later->waiting_for_credit_seconds;
    double for_producer = later->waiting_for_producer_seconds;

    return (weir_top_flow){
        .exists = later->open > 0 || later->items > 0 || for_credit + for_producer > 0,
        .items_per_second = growth(earlier->items, later->items) / seconds,
        .awaiting_credit = fmax(for_credit - earlier->waiting_for_credit_seconds, 0) / seconds,
        .awaiting_producer =
            fmax(for_producer - earlier->waiting_for_producer_seconds, 0) / seconds,
        .open = later->open,
        .credit = later->credit,
    };
}

static uint64_t bucket_of(const Weir__MethodMetrics *metrics, size_t bucket)
{
    return bucket < metrics->n_latencies ? metrics->latencies[bucket] : 0;
}

weir_top_traffic weir_top_traffic_between(const Weir__MethodMetrics *earlier,
                                          const Weir__MethodMetrics *later, double seconds)
{
    const Weir__MethodMetrics nothing = WEIR_METHOD_METRICS();
    earlier = earlier ? earlier : &nothing;

    double calls = growth(earlier->calls, later->calls);
    double lasted_throughout = fmax((double)earlier->in_progress - calls, 0);
    weir_top_traffic traffic = {
        .calls_per_second = calls / seconds,
        .errors_per_second = growth(earlier->errors, later->errors) / seconds,
        .load = fmax(later->seconds - earlier->seconds, 0) / seconds + lasted_throughout,
        .calls = later->calls + later->in_progress,
        .in_progress = later->in_progress,
        .buffered_bytes = later->buffered_bytes,
        .replies = flow_between(weir_method_metrics_get_replies(earlier),
                                weir_method_metrics_get_replies(later), seconds),
        .requests = flow_between(weir_method_metrics_get_requests(earlier),
                                 weir_method_metrics_get_requests(later), seconds),
    };
    for (size_t i = 0; i < WEIR_LATENCY_BUCKETS; i++)
        traffic.latencies[i] = growth(bucket_of(earlier, i), bucket_of(later, i));
    return traffic;
}

static void add_flow(weir_top_flow *sum, const weir_top_flow *more)
{
    sum->exists |= more->exists;
    sum->items_per_second += more->items_per_second;
    sum->awaiting_credit += more->awaiting_credit;
    sum->awaiting_producer += more->awaiting_producer;
    sum->open += more->open;
    sum->credit += more->credit;
}

void weir_top_traffic_add(weir_top_traffic *sum, const weir_top_traffic *more)
{
    sum->calls_per_second += more->calls_per_second;
    sum->errors_per_second += more->errors_per_second;
    sum->load += more->load;
    sum->calls += more->calls;
    sum->in_progress += more->in_progress;
    sum->buffered_bytes += more->buffered_bytes;
    for (size_t i = 0; i < WEIR_LATENCY_BUCKETS; i++)
        sum->latencies[i] += more->latencies[i];
    add_flow(&sum->replies, &more->replies);
    add_flow(&sum->requests, &more->requests);
}

static double excess(double whole, double part)
{
    return whole > 1.25 * part + 2 ? whole - part : 0;
}

weir_top_traffic weir_top_traffic_excess(const weir_top_traffic *whole,
                                         const weir_top_traffic *part)
{
    const weir_top_flow *all = &whole->replies, *some = &part->replies;
    double open = all->awaiting_credit + all->awaiting_producer - some->awaiting_credit -
                  some->awaiting_producer;
    weir_top_traffic rest = {
        .method = whole->method,
        .calls_per_second = excess(whole->calls_per_second, part->calls_per_second),
        .errors_per_second = excess(whole->errors_per_second, part->errors_per_second),
    };

    if (all->open > some->open && open > 0.5) {
        double held = fmin(fmax(all->awaiting_credit - some->awaiting_credit, 0), open);
        rest.replies = (weir_top_flow){
            .exists = true,
            .items_per_second = excess(all->items_per_second, some->items_per_second),
            .awaiting_credit = held,
            .awaiting_producer = open - held,
            .open = all->open - some->open,
        };
    }
    return rest;
}

weir_top_traffic *weir_top_traffic_find(weir_top_traffic *list, const char *target,
                                        const char *method)
{
    while (list &&
           (strcmp(list->method, method) != 0 || (target && strcmp(list->target, target) != 0)))
        list = list->next;
    return list;
}

double weir_top_rate(const weir_top_traffic *traffic)
{
    if (!weir_top_main_flow(traffic))
        return traffic->calls_per_second;
    return fmax(traffic->replies.items_per_second, traffic->requests.items_per_second);
}

double weir_top_latency(const weir_top_traffic *traffic, double share)
{
    double rank = 0;
    for (int i = 0; i < WEIR_LATENCY_BUCKETS; i++)
        rank += traffic->latencies[i] * share;

    for (int i = 0; i < WEIR_LATENCY_BUCKETS; i++) {
        double calls = traffic->latencies[i];
        if (calls > 0 && rank <= calls)
            return exp2(i - 1 + rank / calls) / 1e6; /* the bucket ends at 2^i microseconds */
        rank -= calls;
    }
    return NAN;
}

const weir_top_flow *weir_top_main_flow(const weir_top_traffic *traffic)
{
    if (traffic->replies.exists)
        return &traffic->replies;
    return traffic->requests.exists ? &traffic->requests : NULL;
}

double weir_top_backpressure(const weir_top_flow *flow)
{
    if (!flow)
        return NAN;
    double open = flow->awaiting_credit + flow->awaiting_producer;
    return open > 0 ? flow->awaiting_credit / open : NAN;
}

/* Naming the bottleneck. Each rule below accuses whom it can, with a weight, and the heaviest
 * accusation stands. A weight is roughly the share of the time in which the accused held things up;
 * a process that does not answer outweighs them all.
 *
 * Backpressure runs upstream and waiting runs downstream, so most stages that look slow only pass
 * on the slowness of another. The rules look for where it begins. */
#include "top/picture.h"
#include "top/words.h"

#include <math.h>
#include <string.h>

/* A lighter accusation is none. */
#define LEAST_WEIGHT 0.22

/* A loop that is less busy has time to spare. */
#define LEAST_SATURATION 0.4

/* Some source always sets the pace, so it is named only if no other stage is in the way. */
#define SOURCE_WEIGHT 0.6

#define DOWN_WEIGHT 2
#define SILENCE_WEIGHT 3

struct court {
    const weir_top_picture *picture;
    double weight;
    weir_top_verdict verdict;
};

#define say(court, ...) weir_scope_format((court)->picture->scope, __VA_ARGS__)

static bool outweighs(struct court *court, double weight, weir_top_verdict verdict)
{
    if (!(weight > court->weight))
        return false;
    court->weight = weight;
    court->verdict = verdict;
    return true;
}

static void accuse(struct court *court, double weight, const char *cause, const char *name,
                   const char *why)
{
    if (outweighs(court, weight, (weir_top_verdict){.cause = cause, .service = name}))
        court->verdict.sentence = say(court, "%s is the bottleneck: %s.", name, why);
}

static void accuse_process(struct court *court, double weight, const char *cause,
                           const weir_top_process *process, const char *why)
{
    const char *name = process->service->name;

    if (!outweighs(court, weight, (weir_top_verdict){NULL, cause, name, process->replica}))
        return;
    if (process->service->processes->next)
        name = say(court, "%s (replica %u)", name, process->replica);
    court->verdict.sentence = say(court, "%s is the bottleneck: %s.", name, why);
}

/* ---- Reading the figures ---- */

/* Shares of the time. Streams that were open for little of it count for little. */
static double held(const weir_top_flow *flow)
{
    return flow->awaiting_credit / fmax(flow->awaiting_credit + flow->awaiting_producer, 1);
}

static double starved(const weir_top_flow *flow)
{
    return flow->awaiting_producer / fmax(flow->awaiting_credit + flow->awaiting_producer, 1);
}

static double busy(const weir_top_process *process)
{
    return isnan(process->busy) ? 0 : process->busy;
}

static double busiest(const weir_top_service *service)
{
    double most = 0;
    for (const weir_top_process *each = service->processes; each; each = each->next)
        most = fmax(most, busy(each));
    return most;
}

/* While its loop is busy, a process does not see the credit that has come. */
static double held_by_others(const weir_top_flow *flow, double busy_share)
{
    return fmin(held(flow), 1 - busy_share);
}

/* From 0 to 1, for any average number of calls in progress. */
static double weight_of_load(double load)
{
    return load > 0 ? load / (load + 0.25) : 0;
}

static const weir_top_traffic *far_end(const weir_top_traffic *edge)
{
    return edge->callee ? weir_top_traffic_find(edge->callee->methods, NULL, edge->method) : NULL;
}

static bool is_unary(const weir_top_traffic *traffic)
{
    const weir_top_traffic *method = far_end(traffic);
    return !weir_top_main_flow(traffic) && !(method && weir_top_main_flow(method));
}

static bool is_active(const weir_top_traffic *list)
{
    for (; list; list = list->next) {
        if (list->calls_per_second > 0 || weir_top_rate(list) > 0 ||
            (is_unary(list) && list->in_progress > 0))
            return true;
    }
    return false;
}

/* The share of the time in which the process is slow for want of another: a callee that is slow to
 * answer or to take its requests, or a stream that trickles in. If it is accused of holding back
 * `intake`, only another stream will do, and one that keeps step with it, as those of a zip do. */
static double excuse(const weir_top_process *process, const weir_top_flow *intake)
{
    double pace = intake ? intake->items_per_second / 2 : 0;
    double most = 0;

    for (const weir_top_traffic *edge = process->edges; edge; edge = edge->next) {
        const weir_top_traffic *method = far_end(edge);

        if (is_unary(edge) && method)
            most = fmax(most, fmin(edge->load, fmax(method->load, busiest(edge->callee))));
        else if (is_unary(edge))
            most = fmax(most, edge->load);
        else if (&edge->replies != intake && edge->replies.items_per_second > pace)
            most = fmax(most, starved(&edge->replies));
        if (method && edge->in_progress > 0 && method->requests.exists)
            most = fmax(most, fmax(held(&method->requests), busiest(edge->callee)));
    }
    return fmin(most, 1);
}

/* The share of the time in which its own consumers hold it back. */
static double held_downstream(const weir_top_process *process)
{
    double most = 0;
    for (const weir_top_traffic *method = process->methods; method; method = method->next)
        most = fmax(most, held_by_others(&method->replies, busy(process)));
    return most;
}

/* ---- Saying why ---- */

static const char *pace_of(struct court *court, const weir_top_flow *flow)
{
    if (flow->items_per_second <= 0)
        return "nothing";
    return say(court, "%s items a second", weir_top_count(flow->items_per_second).text);
}

/* For a process whose loop has time to spare. */
static const char *with_cpu(struct court *court, const weir_top_process *process, const char *why)
{
    return say(court, "%s, while it uses %s of a core", why, weir_top_percent(process->cpu).text);
}

/* ---- The rules ---- */

static void try_silence(struct court *court, const weir_top_process *process)
{
    const char *doing = isnan(process->cpu)  ? ""
                        : process->cpu > 0.1 ? ", and is computing"
                                             : ", and is blocked or stopped";
    if (process->silent_seconds > 0)
        accuse_process(
            court, SILENCE_WEIGHT + process->silent_seconds, "unresponsive", process,
            say(court, "it has not answered for %.0f s%s", process->silent_seconds, doing));
}

/* On a crowded machine, a loop that computes gets only a part of a core. */
static void try_saturation(struct court *court, const weir_top_process *process)
{
    if (busy(process) < LEAST_SATURATION ||
        !(is_active(process->methods) || is_active(process->edges)))
        return;

    weir_top_figure share = weir_top_percent(process->busy), cpu = weir_top_percent(process->cpu);
    if (process->cpu > 0.1 * process->busy)
        accuse_process(
            court, process->busy, "cpu", process,
            say(court, "its loop is %s busy, and uses %s of a core", share.text, cpu.text));
    else
        accuse_process(court, process->busy, "blocking", process,
                       say(court, "its loop is blocked %s of the time, and uses only %s of a core",
                           share.text, cpu.text));
}

/* It holds back a stream that it takes in, and nothing holds it back. */
static void try_intake(struct court *court, const weir_top_process *process,
                       const weir_top_flow *flow, const char *from)
{
    double passed_on = fmax(held_downstream(process), excuse(process, flow));
    double weight = held(flow) - fmax(passed_on, busy(process));

    if (flow->exists)
        accuse_process(
            court, weight, "slow", process,
            with_cpu(court, process,
                     say(court, "it takes %s from %s, which waits for credit %s of the time",
                         pace_of(court, flow), from,
                         weir_top_percent(weir_top_backpressure(flow)).text)));
}

/* It has credit, and no input to wait for. One that produces nothing is merely idle. */
static void try_source(struct court *court, const weir_top_process *process,
                       const weir_top_traffic *method)
{
    const weir_top_flow *flow = &method->replies;
    double fed = method->requests.items_per_second > 0 ? starved(&method->requests) : 0;
    double weight =
        SOURCE_WEIGHT * (starved(flow) - fmax(fmax(excuse(process, NULL), fed), busy(process)));

    if (flow->items_per_second > 0)
        accuse_process(court, weight, "source", process,
                       with_cpu(court, process,
                                say(court, "it has credit to spare, but produces only %s",
                                    pace_of(court, flow))));
}

/* The time of its unary calls that it does not spend waiting for other services. */
static void try_own_time(struct court *court, const weir_top_process *process)
{
    const weir_top_traffic *heaviest = NULL;
    double load = 0;

    for (const weir_top_traffic *method = process->methods; method; method = method->next) {
        load += is_unary(method) ? method->load : 0;
        if (is_unary(method) && (!heaviest || method->load > heaviest->load))
            heaviest = method;
    }
    double own = load;
    for (const weir_top_traffic *edge = process->edges; edge; edge = edge->next)
        own -= is_unary(edge) ? edge->load : fmin(edge->load, starved(&edge->replies));
    if (!heaviest || own < 0.1 * load)
        return;

    const char *name = weir_top_short_name(heaviest->method);
    const char *why = heaviest->calls_per_second > 0
                          ? say(court, "a call to %s takes %s, and %s of that is its own", name,
                                weir_top_seconds(heaviest->load / heaviest->calls_per_second).text,
                                weir_top_percent(own / load).text)
                          : say(court, "calls to %s are waiting, and none has ended", name);
    accuse_process(court, weight_of_load(own - busy(process)), "slow", process,
                   with_cpu(court, process, why));
}

static bool is_down(const weir_top_service *service)
{
    for (const weir_top_process *each = service->processes; each; each = each->next) {
        if (strcmp(each->state, "ready") == 0)
            return false;
    }
    return true;
}

/* What gives no figures of its own is judged by those of its caller. */
static void try_callee(struct court *court, const weir_top_process *caller,
                       const weir_top_traffic *edge)
{
    const char *name = weir_top_callee_name(edge);
    const char *caller_name = caller->service->name;

    if (edge->callee && is_down(edge->callee)) {
        if (edge->in_progress > 0 || edge->errors_per_second > 0)
            accuse(
                court, DOWN_WEIGHT, "down", name,
                say(court, "it is %s, and %s is calling it",
                    edge->callee->processes ? edge->callee->processes->state : edge->callee->state,
                    caller_name));
    } else if (far_end(edge)) {
        return;
    } else if (is_unary(edge)) {
        accuse(court, weight_of_load(edge->load) - busy(caller), "unwatched", name,
               say(court, "%s waits for its replies to %s", caller_name,
                   weir_top_short_name(edge->method)));
    } else if (edge->replies.items_per_second > 0) {
        accuse(court, SOURCE_WEIGHT * (starved(&edge->replies) - busy(caller)), "unwatched", name,
               say(court, "%s gets only %s from it", caller_name, pace_of(court, &edge->replies)));
    }
}

/* A stream is held back by a reader that is none of the services. */
static void try_consumer(struct court *court, const weir_top_service *service,
                         const weir_top_traffic *method)
{
    weir_top_flow flow = weir_top_from_outside(court->picture, service, method).replies;

    if (outweighs(court, held_by_others(&flow, busiest(service)),
                  (weir_top_verdict){.cause = "consumer", .service = service->name}))
        court->verdict.sentence = say(
            court,
            "The consumer is the bottleneck: it takes %s from %s.%s, which waits for credit %s of "
            "the time.",
            pace_of(court, &flow), service->name, weir_top_short_name(method->method),
            weir_top_percent(weir_top_backpressure(&flow)).text);
}

static void try_process(struct court *court, const weir_top_process *process)
{
    try_silence(court, process);
    try_saturation(court, process);
    try_own_time(court, process);
    for (const weir_top_traffic *method = process->methods; method; method = method->next) {
        try_intake(court, process, &method->requests, "its caller");
        try_source(court, process, method);
    }
    for (const weir_top_traffic *edge = process->edges; edge; edge = edge->next) {
        try_intake(court, process, &edge->replies, weir_top_callee_name(edge));
        try_callee(court, process, edge);
    }
}

weir_top_verdict weir_top_judge(const weir_top_picture *picture)
{
    struct court court = {picture, LEAST_WEIGHT};
    bool is_idle = true;

    for (const weir_top_service *service = picture->services; service; service = service->next) {
        for (const weir_top_process *process = service->processes; process; process = process->next)
            try_process(&court, process);
        for (const weir_top_traffic *method = service->methods; method; method = method->next)
            try_consumer(&court, service, method);
        is_idle &= !is_active(service->methods) && !is_active(service->edges);
    }
    if (!court.verdict.cause)
        court.verdict.sentence = is_idle ? "All is idle." : "Every service is keeping up.";
    return court.verdict;
}

/* What the page's graph and plots show: totals for each pair of services, and for each service. */
#include "top/views.h"

#include <math.h>
#include <string.h>

struct total {
    double rate;
    double errors;
    double backpressure; /* the worst */
    weir_top_traffic unary;
};

#define NO_TOTAL ((struct total){.backpressure = NAN})

static void add(struct total *total, const weir_top_traffic *traffic)
{
    const weir_top_flow *flow = weir_top_main_flow(traffic);

    total->rate += weir_top_rate(traffic);
    total->errors += traffic->errors_per_second;
    total->backpressure = fmax(total->backpressure, weir_top_backpressure(flow));
    if (!flow)
        weir_top_traffic_add(&total->unary, traffic);
}

/* Adds the total's keys to `object`, and returns it. */
static json_t *with_total(json_t *object, const struct total *total)
{
    /* clang-format off */
    json_object_update_new(object, json_pack("{so so so so}",
        "rate", weir_top_number(total->rate),
        "errors_per_second", weir_top_number(total->errors),
        "backpressure", weir_top_number(total->backpressure),
        "p99_seconds", weir_top_number(weir_top_latency(&total->unary, 0.99))));
    /* clang-format on */
    return object;
}

/* ---- Links ---- */

static bool share_a_callee(const weir_top_traffic *left, const weir_top_traffic *right)
{
    return strcmp(weir_top_callee_name(left), weir_top_callee_name(right)) == 0;
}

static void add_links_from(json_t *links, const weir_top_service *caller)
{
    for (const weir_top_traffic *edge = caller->edges; edge; edge = edge->next) {
        const weir_top_traffic *each = caller->edges;
        while (!share_a_callee(each, edge))
            each = each->next;
        if (each != edge)
            continue;

        struct total total = NO_TOTAL;
        for (; each; each = each->next) {
            if (share_a_callee(each, edge))
                add(&total, each);
        }
        json_t *link =
            json_pack("{ss ss}", "caller", caller->name, "callee", weir_top_callee_name(edge));
        json_array_append_new(links, with_total(link, &total));
    }
}

static void add_link_from_outside(json_t *links, const weir_top_picture *picture,
                                  const weir_top_service *callee)
{
    struct total total = NO_TOTAL;

    for (const weir_top_traffic *method = callee->methods; method; method = method->next) {
        weir_top_traffic outside = weir_top_from_outside(picture, callee, method);
        add(&total, &outside);
    }
    if (total.rate > 0 || !isnan(total.backpressure))
        json_array_append_new(
            links, with_total(json_pack("{sn ss}", "caller", "callee", callee->name), &total));
}

json_t *weir_top_links_as_json(const weir_top_picture *picture)
{
    json_t *links = json_array();

    for (const weir_top_service *service = picture->services; service; service = service->next) {
        add_links_from(links, service);
        add_link_from_outside(links, picture, service);
    }
    return links;
}

/* ---- Samples ---- */

static double plus(double sum, double figure)
{
    return isnan(sum) || isnan(figure) ? fmax(sum, figure) : sum + figure;
}

static json_t *sample_of(const weir_top_service *service)
{
    struct total total = NO_TOTAL;
    double cpu = NAN, busy = NAN, resident_bytes = NAN;

    for (const weir_top_traffic *each = service->methods ? service->methods : service->edges; each;
         each = each->next)
        add(&total, each);
    for (const weir_top_process *each = service->processes; each; each = each->next) {
        cpu = plus(cpu, each->cpu);
        busy = fmax(busy, each->busy);
        resident_bytes = plus(resident_bytes, each->resident_bytes);
    }
    json_t *sample =
        json_pack("{ss so so so}", "name", service->name, "cpu", weir_top_number(cpu), "busy",
                  weir_top_number(busy), "resident_bytes", weir_top_number(resident_bytes));
    return service->methods || service->edges ? with_total(sample, &total) : sample;
}

json_t *weir_top_sample_as_json(const weir_top_picture *picture)
{
    json_t *services = json_array();

    for (const weir_top_service *service = picture->services; service; service = service->next)
        json_array_append_new(services, sample_of(service));
    return json_pack("{sI so}", "time_ms", (json_int_t)picture->time_ms, "services", services);
}

#include "top/views.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *weir_top_number(double figure)
{
    if (!isfinite(figure))
        return json_null();
    if (figure == floor(figure) && fabs(figure) < 1e15)
        return json_integer((json_int_t)figure);
    return json_real(figure);
}

static json_t *flow_as_json(const weir_top_flow *flow)
{
    double held = weir_top_backpressure(flow);
    if (!flow->exists)
        return json_null();
    return json_pack("{so so so so so}", "items_per_second",
                     weir_top_number(flow->items_per_second), "open",
                     weir_top_number((double)flow->open), "credit",
                     weir_top_number((double)flow->credit), "waiting_for_credit",
                     weir_top_number(held), "waiting_for_producer", weir_top_number(1 - held));
}

static json_t *figures_as_json(const weir_top_traffic *traffic)
{
    /* clang-format off */
    return json_pack("{so so so so so so so so so so so}",
        "rate", weir_top_number(weir_top_rate(traffic)),
        "backpressure", weir_top_number(weir_top_backpressure(weir_top_main_flow(traffic))),
        "calls", weir_top_number((double)traffic->calls),
        "calls_per_second", weir_top_number(traffic->calls_per_second),
        "errors_per_second", weir_top_number(traffic->errors_per_second),
        "p50_seconds", weir_top_number(weir_top_latency(traffic, 0.5)),
        "p99_seconds", weir_top_number(weir_top_latency(traffic, 0.99)),
        "in_progress", weir_top_number((double)traffic->in_progress),
        "buffered_bytes", weir_top_number((double)traffic->buffered_bytes),
        "replies", flow_as_json(&traffic->replies),
        "requests", flow_as_json(&traffic->requests));
    /* clang-format on */
}

static json_t *list_as_json(const weir_top_traffic *list)
{
    json_t *array = json_array();

    for (; list; list = list->next) {
        json_t *entry = json_pack("{ss ss*}", "method", list->method, "target",
                                  list->target ? weir_top_callee_name(list) : NULL);
        json_object_update_new(entry, figures_as_json(list));
        json_array_append_new(array, entry);
    }
    return array;
}

static json_t *process_as_json(const weir_top_process *process)
{
    /* clang-format off */
    return json_pack("{si so ss ss? so so so}",
        "replica", (int)process->replica,
        "pid", weir_top_number(process->pid ? (double)process->pid : NAN),
        "state", process->state,
        "problem", process->problem,
        "cpu", weir_top_number(process->cpu),
        "busy", weir_top_number(process->busy),
        "resident_bytes", weir_top_number(process->resident_bytes));
    /* clang-format on */
}

static json_t *service_as_json(const weir_top_service *service)
{
    json_t *needs = json_array();
    json_t *processes = json_array();

    for (const char **need = service->needs; *need; need++)
        json_array_append_new(needs, json_string(*need));
    for (const weir_top_process *each = service->processes; each; each = each->next)
        json_array_append_new(processes, process_as_json(each));
    return json_pack("{ss ss so so so so so}", "name", service->name, "state", service->state,
                     "restarts", weir_top_number(service->restarts), "needs", needs, "processes",
                     processes, "methods", list_as_json(service->methods), "edges",
                     list_as_json(service->edges));
}

static json_t *verdict_as_json(const weir_top_verdict *verdict)
{
    if (!verdict->cause)
        return json_null();
    bool is_consumer = strcmp(verdict->cause, "consumer") == 0;
    /* clang-format off */
    return json_pack("{ss ss? so ss?}",
        "cause", verdict->cause,
        "service", is_consumer ? NULL : verdict->service,
        "replica", weir_top_number(verdict->replica ? (double)verdict->replica : NAN),
        "consumer_of", is_consumer ? verdict->service : NULL);
    /* clang-format on */
}

json_t *weir_top_as_json(const weir_top_picture *picture)
{
    json_t *services = json_array();

    for (const weir_top_service *each = picture->services; each; each = each->next)
        json_array_append_new(services, service_as_json(each));
    return json_pack("{sI ss so so}", "time_ms", (json_int_t)picture->time_ms, "sentence",
                     picture->verdict.sentence, "bottleneck", verdict_as_json(&picture->verdict),
                     "services", services);
}

void weir_top_write_json(weir_buffer *out, json_t *json)
{
    char *line = json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(4));
    weir_buffer_printf(out, "%s\n", line);
    free(line);
    json_decref(json);
}

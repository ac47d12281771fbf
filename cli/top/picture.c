#include "top/picture.h"

#include "top/words.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <utlist.h>

static const char *clean(const weir_top_picture *picture, const char *text)
{
    return weir_top_clean(picture->scope, text);
}

/* ---- Processes ---- */

static const Weir__MethodMetrics *find_like(Weir__MethodMetrics *const *list, size_t count,
                                            const Weir__MethodMetrics *wanted)
{
    for (size_t i = 0; i < count; i++) {
        if (!strcmp(list[i]->method, wanted->method) && !strcmp(list[i]->target, wanted->target))
            return list[i];
    }
    return NULL;
}

static void add_traffic(weir_top_picture *picture, weir_top_traffic **list,
                        const Weir__MethodMetrics *earlier, const Weir__MethodMetrics *later,
                        double seconds)
{
    weir_top_traffic *traffic = weir_scope_alloc(picture->scope, sizeof *traffic);

    *traffic = weir_top_traffic_between(earlier, later, seconds);
    traffic->method = clean(picture, later->method);
    LL_PREPEND(*list, traffic);
}

static void compare_reports(weir_top_picture *picture, weir_top_process *process,
                            const Weir__MetricsReport *earlier, const Weir__MetricsReport *later)
{
    double seconds = fmax(later->uptime_seconds - earlier->uptime_seconds, 1e-3);

    process->cpu = fmax(later->cpu_seconds - earlier->cpu_seconds, 0) / seconds;
    process->resident_bytes = (double)later->resident_bytes;
    for (size_t i = 0; i < later->n_busy_seconds; i++) {
        double before = i < earlier->n_busy_seconds ? earlier->busy_seconds[i] : 0;
        double share = (later->busy_seconds[i] - before) / seconds;
        process->busy = fmax(process->busy, fmin(fmax(share, 0), 1));
    }
    for (size_t i = later->n_methods; i-- > 0;) {
        const Weir__MethodMetrics *method = later->methods[i];
        if (method->calls > 0 || strcmp(method->method, "unknown") != 0)
            add_traffic(picture, &process->methods,
                        find_like(earlier->methods, earlier->n_methods, method), method, seconds);
    }
    for (size_t i = later->n_edges; i-- > 0;) {
        const Weir__MethodMetrics *edge = later->edges[i];
        add_traffic(picture, &process->edges, find_like(earlier->edges, earlier->n_edges, edge),
                    edge, seconds);
        process->edges->target = clean(picture, edge->target);
    }
}

/* A process that has reported only once is measured from its beginning. */
static void read_reports(weir_top_picture *picture, weir_top_process *process,
                         const weir_top_subject *subject)
{
    const Weir__MetricsReport beginning = WEIR_METRICS_REPORT();
    const Weir__MetricsReport *later = weir_as_metrics_report(subject->later);
    const Weir__MetricsReport *earlier =
        weir_is_none(subject->earlier) ? &beginning : weir_as_metrics_report(subject->earlier);

    if (earlier->pid != later->pid || earlier->uptime_seconds > later->uptime_seconds)
        earlier = &beginning;
    compare_reports(picture, process, earlier, later);
}

static void observe(weir_top_picture *picture, weir_top_process *process,
                    const weir_top_subject *subject)
{
    const weir_top_usage *earlier = &subject->earlier_usage, *later = &subject->later_usage;
    if (later->at > 0)
        process->resident_bytes = (double)later->resident_bytes;
    if (later->at > 0 && earlier->at > 0)
        process->cpu = (later->cpu_seconds - earlier->cpu_seconds) / (later->at - earlier->at);

    /* One that is alive, and whose private socket fails to answer, is not merely out of reach. */
    bool is_there = !subject->error || (later->at > 0 && later->resident_bytes > 0);
    if (strcmp(process->state, "ready") != 0 && subject->unanswered_since)
        return;
    if (is_there && weir_top_silence(subject)) {
        process->state = "unresponsive";
        process->silent_seconds = (double)weir_top_silence(subject) / WEIR_SECONDS(1);
    } else if (subject->error) {
        process->state = "unreachable";
        process->problem = clean(picture, subject->error->message);
    } else if (!weir_is_none(subject->later)) {
        read_reports(picture, process, subject);
    }
}

static weir_top_process *add_process(weir_top_picture *picture, weir_top_service *service)
{
    weir_top_process *process = weir_scope_alloc(picture->scope, sizeof *process);

    *process = (weir_top_process){
        .service = service, .state = "ready", .cpu = NAN, .busy = NAN, .resident_bytes = NAN};
    LL_APPEND(service->processes, process);
    return process;
}

/* ---- Services ---- */

static weir_top_service *find_service(const weir_top_picture *picture, const char *name)
{
    weir_top_service *service = picture->services;
    while (service && strcmp(service->name, name) != 0)
        service = service->next;
    return service;
}

static weir_top_service *add_service(weir_top_picture *picture, const char *name, size_t needs)
{
    weir_top_service *service = weir_scope_alloc(picture->scope, sizeof *service);

    *service = (weir_top_service){.name = name, .restarts = NAN};
    service->needs = weir_scope_alloc(picture->scope, (needs + 1) * sizeof *service->needs);
    LL_APPEND(picture->services, service);
    return service;
}

static void add_supervised(weir_top_picture *picture, const weir_top_watcher *watcher,
                           const Weir__Deploy__Service *status)
{
    weir_top_service *service = add_service(picture, clean(picture, status->name), status->n_needs);

    service->state = clean(picture, status->state);
    service->restarts = status->restarts;
    for (size_t i = 0; i < status->n_needs; i++)
        service->needs[i] = clean(picture, status->needs[i]);
    for (size_t i = 0; i < status->n_processes; i++) {
        const Weir__Deploy__Process *listed = status->processes[i];
        weir_top_process *process = add_process(picture, service);

        process->replica = listed->replica;
        process->pid = listed->pid;
        process->state = clean(picture, listed->state);
        process->addresses[0] = clean(picture, listed->address);
        process->addresses[1] = clean(picture, listed->private_address);
        if (listed->pid)
            observe(picture, process, weir_top_find_subject(watcher, listed->pid));
    }
}

/* Those that give the same name are replicas. One that has never answered goes by its URL. */
static void add_unsupervised(weir_top_picture *picture, const weir_top_subject *subject)
{
    const Weir__MetricsReport *report =
        weir_is_none(subject->later) ? NULL : weir_as_metrics_report(subject->later);
    const char *url = clean(picture, subject->url);
    url = weir_scope_format(picture->scope, "%.*s", (int)strcspn(url, "?"), url);
    const char *name = report && *report->service ? clean(picture, report->service) : url;

    weir_top_service *service = find_service(picture, name);
    if (!service)
        service = add_service(picture, name, 0);
    weir_top_process *process = add_process(picture, service);
    for (const weir_top_process *each = service->processes; each; each = each->next)
        process->replica++;
    process->pid = report ? (int)report->pid : 0;
    process->addresses[0] = url;
    observe(picture, process, subject);

    bool agrees = !service->state || strcmp(service->state, process->state) == 0;
    service->state = agrees ? process->state : "degraded";
}

/* ---- Edges ---- */

static bool is_among(const char *url, const char *urls)
{
    size_t length = url ? strcspn(url, "?") : 0;

    for (const char *at = urls; length > 0 && at;
         at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        if (strncmp(at, url, length) == 0 && (at[length] == ',' || at[length] == '\0'))
            return true;
    }
    return false;
}

static weir_top_service *find_at(const weir_top_picture *picture, const char *urls)
{
    for (weir_top_service *service = picture->services; service; service = service->next) {
        for (const weir_top_process *each = service->processes; each; each = each->next) {
            if (is_among(each->addresses[0], urls) || is_among(each->addresses[1], urls))
                return service;
        }
    }
    return NULL;
}

static weir_top_service *find_only_server(const weir_top_picture *picture,
                                          const weir_top_service *caller, const char *method)
{
    weir_top_service *found = NULL;

    for (weir_top_service *service = picture->services; service; service = service->next) {
        if (service == caller || !weir_top_traffic_find(service->methods, NULL, method))
            continue;
        if (found)
            return NULL;
        found = service;
    }
    return found;
}

/* Without a manifest, a caller may know a service by any name or address. */
static void resolve(const weir_top_picture *picture, const weir_top_service *caller,
                    weir_top_traffic *edge, bool has_manifest)
{
    edge->callee = find_service(picture, edge->target);
    if (!edge->callee)
        edge->callee = find_at(picture, edge->target);
    if (!edge->callee && !has_manifest)
        edge->callee = find_only_server(picture, caller, edge->method);
}

static void add_to_sums(weir_top_picture *picture, weir_top_traffic **sums,
                        const weir_top_traffic *list)
{
    for (; list; list = list->next) {
        weir_top_traffic *sum = weir_top_traffic_find(*sums, list->target, list->method);
        if (!sum) {
            sum = weir_scope_alloc(picture->scope, sizeof *sum);
            *sum = (weir_top_traffic){NULL, list->method, list->target, list->callee};
            LL_APPEND(*sums, sum);
        }
        weir_top_traffic_add(sum, list);
    }
}

static void connect_services(weir_top_picture *picture, bool has_manifest)
{
    for (weir_top_service *service = picture->services; service; service = service->next) {
        for (const weir_top_process *each = service->processes; each; each = each->next)
            add_to_sums(picture, &service->methods, each->methods);
    }
    for (weir_top_service *service = picture->services; service; service = service->next) {
        for (const weir_top_process *each = service->processes; each; each = each->next) {
            for (weir_top_traffic *edge = each->edges; edge; edge = edge->next)
                resolve(picture, service, edge, has_manifest);
            add_to_sums(picture, &service->edges, each->edges);
        }
    }
}

weir_top_traffic weir_top_from_outside(const weir_top_picture *picture,
                                       const weir_top_service *service,
                                       const weir_top_traffic *method)
{
    weir_top_traffic inside = {0};
    bool is_called = false;

    for (const weir_top_service *caller = picture->services; caller; caller = caller->next) {
        for (const weir_top_traffic *edge = caller->edges; edge; edge = edge->next) {
            if (edge->callee == service && strcmp(edge->method, method->method) == 0) {
                weir_top_traffic_add(&inside, edge);
                is_called = true;
            }
        }
    }
    return is_called ? weir_top_traffic_excess(method, &inside) : *method;
}

weir_top_picture *weir_top_take_picture(weir_scope *scope, const weir_top_watcher *watcher)
{
    weir_top_picture *picture = weir_scope_alloc(scope, sizeof *picture);
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    *picture = (weir_top_picture){scope, now.tv_sec * 1000 + now.tv_nsec / WEIR_MS(1)};
    if (watcher->supervisor) {
        const Weir__Deploy__Deployment *status = weir_deploy_as_deployment(watcher->deployment);
        for (size_t i = 0; i < status->n_services; i++)
            add_supervised(picture, watcher, status->services[i]);
    } else {
        for (const weir_top_subject *each = watcher->subjects; each; each = each->next)
            add_unsupervised(picture, each);
    }
    connect_services(picture, watcher->supervisor != NULL);
    picture->verdict = weir_top_judge(picture);
    return picture;
}

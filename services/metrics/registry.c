#include "metrics/registry.h"

#include <weir/scope.h>

#include <string.h>
#include <utlist.h>

struct weir_census weir_census;

static struct {
    pthread_mutex_t lock;
    weir_series *series;
    size_t edge_count;
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool has_labels(const weir_series *series, const char *target, const char *method)
{
    if (strcmp(series->method, method) != 0)
        return false;
    return series->target && target ? strcmp(series->target, target) == 0
                                    : series->target == target;
}

static weir_series *search(const char *target, const char *method)
{
    weir_series *series = registry.series;

    while (series && !has_labels(series, target, method))
        series = series->next;
    return series;
}

static weir_series *add(const char *target, const char *method)
{
    weir_series *series = weir_alloc(sizeof *series + strlen(method) + 1);

    stpcpy(series->method, method);
    if (target) {
        series->target = weir_strdup(target);
        registry.edge_count++;
    }
    LL_APPEND(registry.series, series);
    return series;
}

static weir_series *find_series(const char *target, const char *method)
{
    weir_series *series = search(target, method);

    if (!series && target && registry.edge_count >= WEIR_EDGES_MAX) {
        target = method = "other";
        series = search(target, method);
    }
    return series ? series : add(target, method);
}

static void vacate(void *meter)
{
    pthread_mutex_lock(&registry.lock);
    ((weir_meter *)meter)->loop = NULL;
    pthread_mutex_unlock(&registry.lock);
}

static weir_meter *occupy(weir_series *series, weir_loop *loop)
{
    weir_meter *meter;

    LL_SEARCH_SCALAR(series->meters, meter, loop, NULL);
    if (!meter) {
        meter = weir_alloc(sizeof *meter);
        pthread_mutex_init(&meter->replies.lock, NULL);
        pthread_mutex_init(&meter->requests.lock, NULL);
        LL_PREPEND(series->meters, meter);
    }
    meter->loop = loop;
    weir_scope_defer(weir_loop_scope(loop), vacate, meter);
    return meter;
}

weir_meter *weir_meter_find(weir_loop *loop, const char *target, const char *method)
{
    weir_meter *meter;

    pthread_mutex_lock(&registry.lock);
    weir_series *series = find_series(target, method);
    LL_SEARCH_SCALAR(series->meters, meter, loop, loop);
    if (!meter)
        meter = occupy(series, loop);
    pthread_mutex_unlock(&registry.lock);
    return meter;
}

void weir_series_visit(void (*visit)(void *context, const weir_series *series), void *context)
{
    pthread_mutex_lock(&registry.lock);
    for (const weir_series *series = registry.series; series; series = series->next)
        visit(context, series);
    pthread_mutex_unlock(&registry.lock);
}

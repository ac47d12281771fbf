/* A host: instances, each on its loop, and the listeners that feed them.
 *
 * The host's scope ends when a drain begins, for whatever reason, and is released when the last
 * instance has stopped. Instances report to the host's loop by posting, even from that loop, so
 * that its owner is never re-entered. */
#include "host/host.h"

#include "host/crash.h"
#include "http/router.h"

#include <weir/watchdog.h>

#include <stdio.h>

#define BLOCKED_FOR WEIR_SECONDS(1)

enum {
    MOST_INSTANCES = 1024
};

static void tell(weir_seat *seat, void (*function)(void *context), void *context)
{
    if (seat->loop == seat->host->scope.loop)
        function(context);
    else
        weir_loop_call(seat->loop, function, context);
}

/* ---- On an instance's loop ---- */

static void report_ready(weir_instance *instance)
{
    weir_seat *seat = (weir_seat *)instance;
    weir_loop_post(seat->host->scope.loop, &seat->ready_report);
}

static void report_leaving(weir_instance *instance)
{
    weir_seat *seat = (weir_seat *)instance;
    weir_loop_post(seat->host->scope.loop, &seat->leaving_report);
}

static void report_stopped(weir_instance *instance)
{
    weir_seat *seat = (weir_seat *)instance;

    weir_crash_stack_free(seat->crash_stack);
    weir_loop_post(seat->host->scope.loop, &seat->stopped_report);
}

static void start_instance(void *context)
{
    static const weir_instance_events events = {report_ready, report_leaving, report_stopped};
    weir_seat *seat = context;

    if (seat->loop != seat->host->scope.loop)
        seat->crash_stack = weir_crash_stack_new();
    weir_instance_start(&seat->instance, seat->loop->scope, &seat->host->service, &events);
    if (!seat->loop->is_virtual)
        weir_watchdog_start(seat->instance.scope, BLOCKED_FOR);
}

static void drain_instance(void *context)
{
    weir_instance *instance = context;
    weir_instance_drain(instance, instance->server.limits.grace);
}

static void stop_instance(void *context)
{
    weir_instance_drain(context, 0);
}

struct arrival {
    weir_seat *seat;
    weir_serve_fn *serve;
    void *accepted;
};

static void arrive(void *context)
{
    struct arrival *arrival = context;

    arrival->serve(&arrival->seat->instance.server, arrival->accepted);
    arrival->seat->arriving--;
    weir_free(arrival);
}

static void answer_probe(void *context)
{
    weir_seat *seat = context;
    seat->probed = false;
}

/* ---- On the host's loop ---- */

static void tell_all(weir_host *host, void (*function)(void *seat))
{
    for (unsigned i = 0; i < host->seat_count; i++) {
        if (!host->seats[i].stopped)
            tell(&host->seats[i], function, &host->seats[i]);
    }
}

static void hear_ready(weir_task *task)
{
    weir_host *host = WEIR_CONTAINER(task, weir_seat, ready_report)->host;

    if (++host->ready_count == host->seat_count && !host->scope.stage.ended && host->events.ready)
        host->events.ready(host->events.context, host);
}

static void hear_leaving(weir_task *task)
{
    weir_host_drain(WEIR_CONTAINER(task, weir_seat, leaving_report)->host);
}

static void hear_stopped(weir_task *task)
{
    weir_seat *seat = WEIR_CONTAINER(task, weir_seat, stopped_report);
    weir_host *host = seat->host;

    seat->stopped = true;
    if (host->failure)
        weir_error_unref(seat->instance.failure);
    else
        host->failure = seat->instance.failure;
    weir_host_drain(host);
    weir_stage_release(&host->scope.stage);
}

static void host_stop(weir_stage *stage)
{
    weir_host *host = (weir_host *)stage;

    weir_host_unlisten_all(host);
    tell_all(host, drain_instance);
}

static void host_destroy(weir_stage *stage)
{
    weir_host *host = (weir_host *)stage;

    weir_crash_suspect(NULL);
    for (unsigned i = 1; i < host->seat_count; i++)
        weir_loop_free(host->seats[i].loop);
    weir_free(host->seats);
    if (host->events.stopped)
        host->events.stopped(host->events.context, host->failure);
    weir_error_unref(host->failure);
}

static const weir_operator host_operator = {
    .name = "host",
    .size = sizeof(weir_host),
    .pump = weir_stage_cancel,
    .stop = host_stop,
    .destroy = host_destroy,
};

static weir_error *check_service(const weir_service *service)
{
    if (service->instances > MOST_INSTANCES) {
        return weir_error_new(WEIR_INVALID_ARGUMENT, "cannot run %u instances: the limit is %d",
                              service->instances, MOST_INSTANCES);
    }
    if (service->instances > 1 && service->state) {
        return weir_error_new(WEIR_INVALID_ARGUMENT,
                              "cannot run %u instances on one `state`: give a `state_size`",
                              service->instances);
    }
    return weir_http_routes_check(service->routes);
}

static void fill_seat(weir_host *host, unsigned index)
{
    weir_seat *seat = &host->seats[index];
    char name[32];

    snprintf(name, sizeof name, "instance %u", index + 1);
    seat->host = host;
    seat->loop = index == 0 ? host->scope.loop : weir_loop_start(name);
    seat->ready_report.run = hear_ready;
    seat->leaving_report.run = hear_leaving;
    seat->stopped_report.run = hear_stopped;
    weir_stage_hold(&host->scope.stage);
}

weir_host *weir_host_start(weir_loop *loop, const weir_service *service, weir_host_events events)
{
    weir_loop_enter(loop);
    weir_host *host = weir_member_new(&loop->scope->stage, &host_operator);

    host->service = weir_service_copy(&host->scope, service);
    host->events = events;
    host->failure = check_service(service);
    if (host->failure) {
        weir_stage_schedule(&host->scope.stage);
    } else {
        host->seat_count = service->instances ? service->instances : 1;
        host->seats = weir_alloc(host->seat_count * sizeof(weir_seat));
        for (unsigned i = 0; i < host->seat_count; i++)
            fill_seat(host, i);
        tell_all(host, start_instance);
    }
    weir_loop_leave(loop);
    return host;
}

void weir_host_drain(weir_host *host)
{
    weir_scope_end(&host->scope);
}

void weir_host_stop(weir_host *host)
{
    weir_host_drain(host);
    tell_all(host, stop_instance);
}

static size_t load_of(const weir_seat *seat)
{
    return seat->arriving + seat->instance.server.connection_count;
}

void weir_host_assign(weir_host *host, weir_serve_fn *serve, void *accepted)
{
    unsigned first = (host->last_chosen + 1) % host->seat_count;

    host->last_chosen = first; /* equals take turns */
    for (unsigned i = 1; i < host->seat_count; i++) {
        unsigned index = (first + i) % host->seat_count;
        if (load_of(&host->seats[index]) < load_of(&host->seats[host->last_chosen]))
            host->last_chosen = index;
    }
    struct arrival *arrival = weir_alloc(sizeof *arrival);
    *arrival = (struct arrival){&host->seats[host->last_chosen], serve, accepted};
    arrival->seat->arriving++;
    tell(arrival->seat, arrive, arrival);
}

weir_loop *weir_host_probe(weir_host *host)
{
    weir_loop *silent = NULL;

    for (unsigned i = 1; i < host->seat_count; i++) {
        weir_seat *seat = &host->seats[i];
        if (atomic_exchange(&seat->probed, true))
            silent = seat->loop;
        else
            tell(seat, answer_probe, seat);
    }
    return silent;
}

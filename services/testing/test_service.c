/* Services that a test runs by name, and the clients that find them. */
#include "testing/test_service.h"

#include "client/local.h"

#include <utlist.h>

static WEIR_THREAD_LOCAL weir_test_service *newest;

weir_test_service *weir_test_service_find(const weir_loop *loop, const char *name)
{
    weir_test_service *service = newest;

    while (service && (service->loop != loop || strcmp(service->name, name) != 0))
        service = service->earlier;
    return service;
}

static weir_client *substitute(void *context, weir_scope *scope, const char *target)
{
    if (!scope)
        scope = newest->loop->scope;
    if (strstr(target, "://") && !weir_test_service_find(scope->loop, target))
        return NULL;
    return weir_client_local(scope, weir_test_dispatch, weir_scope_format(scope, "%s", target));
}

static void forget(void *context)
{
    weir_test_service *service = context;

    weir_error_unref(service->instance.failure);
    LL_DELETE2(newest, service, earlier);
    if (!newest)
        weir_client_substitute(NULL, NULL);
}

static void wake_calls(weir_instance *instance)
{
    weir_test_wake_calls((weir_test_service *)instance);
}

weir_test_service *weir_test_serve(weir_loop *loop, const char *name, const weir_service *service)
{
    static const weir_instance_events events = {wake_calls, wake_calls, wake_calls};
    weir_test_service *self = weir_scope_alloc(loop->scope, sizeof *self);

    self->service = weir_service_copy(loop->scope, service);
    self->loop = loop;
    self->name = weir_scope_format(loop->scope, "%s", name);
    LL_PREPEND2(newest, self, earlier);
    weir_scope_defer(loop->scope, forget, self);
    weir_client_substitute(substitute, NULL);

    weir_loop_enter(loop);
    weir_instance_start(&self->instance, loop->scope, &self->service, &events);
    weir_loop_leave(loop);
    weir_clock_advance(loop, 0);
    return self;
}

void *weir_test_state(const weir_test_service *service)
{
    return service->instance.scope ? service->instance.state : NULL;
}

const weir_error *weir_test_failure(const weir_test_service *service)
{
    return service->instance.failure;
}

size_t weir_test_open_calls(const weir_test_service *service)
{
    return service->instance.server.calls + service->instance.server.streams;
}

static void drain(weir_test_service *service, weir_time grace)
{
    weir_instance_drain(&service->instance, grace);
    weir_clock_advance(service->loop, 0);
}

void weir_test_drain(weir_test_service *service)
{
    drain(service, service->instance.server.limits.grace);
}

void weir_test_stop(weir_test_service *service)
{
    drain(service, 0);
}

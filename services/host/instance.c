/* An instance ends from the outside in: its server, then its scope, then its state. So a call
 * that outlives the grace period in an uncancellable section still has the service's clients. */
#include "host/instance.h"

#include "builtin/builtin.h"

#include <weir/operators.h>

static void server_stopped(weir_server *server)
{
    weir_scope_end(WEIR_CONTAINER(server, weir_instance, server)->scope);
}

static void released(void *context)
{
    weir_instance *self = context;

    self->scope = NULL;
    if (self->service->stop)
        self->service->stop(self->state);
    if (!self->service->state)
        weir_free(self->state);
    self->events->stopped(self);
}

static void started(void *context)
{
    weir_instance *self = context;

    weir_server_open(&self->server);
    self->events->ready(self);
}

static void start_failed(void *context, const weir_error *error)
{
    weir_instance *self = context;

    self->failure = weir_error_wrap(weir_error_ref(error), "cannot start");
    weir_instance_drain(self, 0);
}

void weir_instance_start(weir_instance *instance, weir_scope *parent, const weir_service *service,
                         const weir_instance_events *events)
{
    instance->service = service;
    instance->events = events;
    instance->state = service->state ? service->state : weir_alloc(service->state_size);
    instance->scope = weir_scope_new(parent);
    weir_scope_defer(instance->scope, released, instance);
    weir_server_init(&instance->server, instance->scope, service, instance->state, server_stopped);
    weir_builtins_mount(&instance->server);

    weir_mono *starting = service->start ? service->start(instance->state, instance->scope) : NULL;
    if (weir_raised) {
        weir_mono_unref(starting);
        starting = weir_flux_as_mono(weir_flux_error_with(weir_take_raised()));
    }
    weir_mono_subscribe(
        starting ? starting : weir_mono_empty(), instance->scope,
        &(weir_subscriber){.context = instance, .complete = started, .error = start_failed});
}

void weir_instance_drain(weir_instance *instance, weir_time grace)
{
    weir_server_drain(&instance->server, grace);
}

/* An instance's actor runs the service's `start` and takes its mail, and the actor's death stops
 * the instance. That ends from the outside in: its server, then the service's `finish`, then its
 * scope, then its state. So a call that outlives the grace period in an uncancellable section still
 * has the service's clients. */
#include "host/instance.h"

#include "builtin/builtin.h"

#include <weir/operators.h>

/* For `finish`, when endless streams have used up the grace period. */
#define LEAST_TIME_TO_FINISH WEIR_MS(500)

struct instance_scope {
    weir_scope scope;
    weir_instance *instance;
};

/* ---- The actor, whose state is a pointer to the instance ---- */

static void leave(weir_instance *self, weir_time grace)
{
    bool is_news = self->server.phase < WEIR_PHASE_DRAINING;

    weir_instance_drain(self, grace);
    if (is_news)
        self->events->leaving(self);
}

static weir_mono *start_failed(void *context, const weir_error *error, weir_scope *scope)
{
    weir_instance *self = context;

    self->failure = weir_error_wrap(weir_error_ref(error), "cannot start");
    leave(self, 0);
    return weir_mono_never();
}

static weir_mono *start(void *state, weir_actor *actor, weir_value argument)
{
    weir_instance *self = (weir_instance *)argument.as.object;

    *(weir_instance **)state = self;
    self->begun = true;
    weir_mono *starting =
        self->service->start ? self->service->start(self->state, self->scope) : NULL;
    if (weir_raised) {
        weir_mono_unref(starting);
        starting = weir_mono_error_with(weir_take_raised());
    }
    return starting ? weir_mono_on_error_resume(starting, WEIR_ANY_CODE, start_failed, self) : NULL;
}

static void receive(void *state, weir_actor *actor, weir_value message)
{
    const weir_instance *self = *(weir_instance **)state;
    self->service->receive(self->state, actor, message);
}

static weir_mono *answer(void *state, weir_actor *actor, weir_value question)
{
    const weir_instance *self = *(weir_instance **)state;
    return self->service->answer(self->state, actor, question);
}

#define ACTOR_TYPE(...)                                                                       \
    {                                                                                         \
        .name = "the service's actor", .state_size = sizeof(weir_instance *), .start = start, \
        __VA_ARGS__                                                                           \
    }

static const weir_actor_type *actor_type_of(const weir_service *service)
{
    static const weir_actor_type types[2][2] = {
        {ACTOR_TYPE(), ACTOR_TYPE(.answer = answer)},
        {ACTOR_TYPE(.receive = receive), ACTOR_TYPE(.receive = receive, .answer = answer)},
    };
    return &types[service->receive != NULL][service->answer != NULL];
}

static void actor_started(void *context)
{
    weir_instance *self = context;

    self->has_started = true;
    weir_server_open(&self->server);
    self->events->ready(self);
}

static void actor_stopped(void *context)
{
    weir_instance *self = context;
    leave(self, self->server.limits.grace);
}

static void actor_failed(void *context, const weir_error *reason)
{
    weir_instance *self = context;

    if (!self->failure)
        self->failure = weir_error_ref(reason);
    leave(self, 0);
}

static void leave_to_the_watch(void *context, const weir_error *error)
{
}

static void spawn_actor(weir_instance *self)
{
    self->actor = weir_actor_spawn(self->scope, actor_type_of(self->service),
                                   &(weir_actor_options){.argument = weir_pointer(self)});
    weir_mono_subscribe(
        weir_actor_watch(self->actor), self->scope,
        &(weir_subscriber){.context = self, .complete = actor_stopped, .error = actor_failed});
    weir_mono_subscribe(weir_actor_sync(self->actor), self->scope,
                        &(weir_subscriber){.context = self,
                                           .complete = actor_started,
                                           .error = leave_to_the_watch});
}

/* ---- The scope ---- */

static weir_mono *call_finish(void *context, weir_scope *scope)
{
    const weir_instance *self = context;
    weir_mono *finishing = self->service->finish(self->state, scope);
    return finishing ? finishing : weir_mono_empty();
}

static void finished(void *context)
{
    const weir_instance *self = context;
    weir_scope_end(self->scope);
}

static void finish_failed(void *context, const weir_error *error)
{
    weir_instance *self = context;

    if (!self->failure)
        self->failure = weir_error_wrap(weir_error_ref(error), "cannot finish");
    finished(self);
}

static void server_stopped(weir_server *server)
{
    weir_instance *self = WEIR_CONTAINER(server, weir_instance, server);

    if (!self->service->finish || !self->has_started || !self->finish_by ||
        self->scope->stage.ended) {
        weir_scope_end(self->scope);
        return;
    }
    weir_time left = self->finish_by - weir_now(server->loop);
    weir_mono_subscribe(
        weir_mono_with_deadline(weir_mono_defer(call_finish, self),
                                left > LEAST_TIME_TO_FINISH ? left : LEAST_TIME_TO_FINISH),
        self->scope,
        &(weir_subscriber){.context = self, .complete = finished, .error = finish_failed});
}

static void instance_destroy(weir_stage *stage)
{
    weir_instance *self = ((struct instance_scope *)stage)->instance;

    self->scope = NULL;
    if (self->begun && self->service->stop)
        self->service->stop(self->state);
    if (!self->service->state)
        weir_free(self->state);
    weir_actor_unref(self->actor);
    self->events->stopped(self);
}

static const weir_operator instance_operator = {
    .name = "instance",
    .size = sizeof(struct instance_scope),
    .destroy = instance_destroy,
};

void weir_instance_start(weir_instance *instance, weir_scope *parent, const weir_service *service,
                         const weir_instance_events *events)
{
    struct instance_scope *scope = weir_member_new(&parent->stage, &instance_operator);

    scope->instance = instance;
    instance->scope = &scope->scope;
    instance->service = service;
    instance->events = events;
    instance->state = service->state ? service->state : weir_alloc(service->state_size);
    weir_server_init(&instance->server, instance->scope, service, instance->state, server_stopped);
    weir_builtins_mount(&instance->server);
    spawn_actor(instance);
}

void weir_instance_drain(weir_instance *instance, weir_time grace)
{
    if (grace == 0)
        instance->finish_by = 0;
    else if (instance->server.phase < WEIR_PHASE_DRAINING)
        instance->finish_by = weir_time_after(weir_now(instance->server.loop), grace);

    weir_server_drain(&instance->server, grace);
    if (grace == 0 && instance->scope && !instance->server.scope) /* it is finishing */
        weir_scope_end(instance->scope);
}

weir_actor *weir_service_actor(const weir_scope *scope)
{
    const weir_stage *stage = &scope->stage;

    while (stage && stage->kind != &instance_operator)
        stage = weir_stage_down(stage);
    return stage ? ((const struct instance_scope *)stage)->instance->actor : NULL;
}

weir_service weir_service_copy(weir_scope *scope, const weir_service *service)
{
    weir_service copy = *service;

    for (size_t i = 0; i < WEIR_SERVICE_ENDPOINTS_MAX; i++) {
        weir_endpoints *endpoints = &copy.endpoints[i];
        if (!endpoints->interface)
            continue;

        size_t size = endpoints->interface->method_count * sizeof(void (*)(void));
        void *handlers = weir_scope_alloc(scope, size);
        endpoints->handlers =
            endpoints->handlers ? memcpy(handlers, endpoints->handlers, size) : handlers;
    }
    return copy;
}

/* A fake is a service with no handlers, and an interceptor that answers in their place. */
#include "testing/test_service.h"

#include "core/queue.h"

#include <weir/log.h>
#include <weir/operators.h>

#include <stdlib.h>

struct script {
    weir_flux *replies;  /* or NULL */
    weir_queue requests; /* never popped, so its items lie in order */
};

struct fake {
    const weir_interface *interface;
    struct script scripts[];
};

static void record(void *context, weir_value request, weir_sink *out)
{
    weir_queue_push(&((struct script *)context)->requests, request);
}

static void ignore(void *context, const weir_error *error)
{
}

static weir_flux *answer(void *state, weir_call *call, weir_flux *unimplemented)
{
    const weir_method *method = weir_call_method(call);
    struct script *script = &((struct fake *)state)->scripts[method->index];
    weir_flux *replies =
        script->replies ? weir_flux_ref(script->replies)
        : method->shape == WEIR_FIRE_AND_FORGET
            ? weir_flux_empty()
            : weir_flux_error(WEIR_UNIMPLEMENTED, "the fake has no reply for %s", method->name);

    weir_flux_unref(unimplemented);
    if (!call->requests) {
        record(script, weir_call_message(call), NULL);
        return replies;
    }
    weir_flux *reading = weir_flux_map(weir_flux_ref(call->requests), record, script);
    if (method->shape == WEIR_CLIENT_STREAM)
        return weir_flux_then_many(reading, replies);
    weir_flux_subscribe(reading, call->scope, &(weir_subscriber){.error = ignore});
    return replies;
}

static void clear(void *context)
{
    struct fake *fake = context;

    for (size_t i = 0; i < fake->interface->method_count; i++) {
        weir_flux_unref(fake->scripts[i].replies);
        weir_queue_clear(&fake->scripts[i].requests);
    }
}

weir_test_service *weir_test_fake(weir_loop *loop, const char *name,
                                  const weir_interface *interface)
{
    struct fake *fake = weir_scope_alloc(loop->scope, sizeof *fake + interface->method_count *
                                                                         sizeof(struct script));

    fake->interface = interface;
    weir_scope_defer(loop->scope, clear, fake);
    return weir_test_serve(loop, name,
                           &(weir_service){.state = fake,
                                           .endpoints = {{interface}},
                                           .interceptors = {{.wrap = answer}}});
}

static struct script *find_script(const weir_test_service *service, const char *method)
{
    struct fake *fake = service->service.state;
    bool is_fake = service->service.interceptors[0].wrap == answer;

    for (size_t i = 0; is_fake && i < fake->interface->method_count; i++) {
        if (strcmp(fake->interface->methods[i].short_name, method) == 0)
            return &fake->scripts[i];
    }
    weir_log(NULL, WEIR_ERROR, "%s is not a fake with a method %s", service->name, method);
    abort();
}

void weir_test_reply(weir_test_service *fake, const char *method, weir_flux *replies)
{
    struct script *script = find_script(fake, method);

    weir_flux_unref(script->replies);
    script->replies = replies;
}

weir_list weir_test_requests(const weir_test_service *fake, const char *method)
{
    const weir_queue *requests = &find_script(fake, method)->requests;

    return (weir_list){requests->items, requests->count};
}

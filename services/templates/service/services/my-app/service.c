#include "service.h"

#include "my_app.weir.h"

/* One handler runs at a time, so the state needs no lock. */
struct greeter {
    uint64_t greetings;
};

static weir_mono *greet(void *state, weir_call *call, const MyApp__GreetRequest *request)
{
    struct greeter *self = state;
    if (!*request->name)
        return weir_mono_error(WEIR_INVALID_ARGUMENT, "a greeting needs a name");

    char *text = weir_scope_format(weir_call_scope(call), "Hello, %s!", request->name);
    MyApp__Greeting greeting = MY_APP_GREETING(.text = text, .number = ++self->greetings);
    return weir_mono_just(weir_message(&greeting));
}

const weir_service service = {
    .state_size = sizeof(struct greeter),
    .endpoints = {MY_APP_GREETER_ENDPOINTS(.greet = greet)},
};

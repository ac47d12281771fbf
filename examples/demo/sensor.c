/* The source: it makes a reading only when one is asked for. */
#include "demo.weir.h"

#include <weir/weir.h>

struct sensor {
    uint64_t produced;
    uint32_t watchers;
};

struct watcher {
    struct sensor *sensor;
    uint64_t sequence;
};

static void measure(void *context, weir_sink *out)
{
    struct watcher *watcher = context;
    uint64_t sequence = ++watcher->sequence;
    double value = (double)(sequence % 1024);

    watcher->sensor->produced++;
    weir_emit(out, weir_message(&DEMO_READING(.sequence = sequence, .value = value)));
}

static void leave(void *context)
{
    struct sensor *self = context;
    self->watchers--;
}

static weir_flux *watch(void *state, weir_call *call, const Demo__Position *position)
{
    struct sensor *self = state;
    struct watcher watcher = {.sensor = self, .sequence = position->after};

    self->watchers++;
    weir_scope_defer(weir_call_scope(call), leave, self);
    return WEIR_GENERATE(watcher, measure);
}

static weir_mono *count(void *state, weir_call *call, const Demo__CountRequest *request)
{
    const struct sensor *self = state;
    return weir_mono_just(
        weir_message(&DEMO_TALLY(.produced = self->produced, .watchers = self->watchers)));
}

int main(int argc, char **argv)
{
    const weir_service service = {
        .state_size = sizeof(struct sensor),
        .endpoints = {DEMO_SENSOR_ENDPOINTS(.watch = watch, .count = count)},
    };
    return weir_serve(argc, argv, &service);
}

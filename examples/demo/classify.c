/* Labels each calibrated reading. */
#include "demo.weir.h"

#include <weir/weir.h>

struct classify {
    demo_calibrate *calibrate;
};

static void add_label(void *context, weir_value item, weir_sink *out)
{
    Demo__Reading reading = *demo_as_reading(item);
    reading.label = reading.value < 0 ? "freezing" : reading.value < 30 ? "mild" : "hot";
    weir_emit(out, weir_message(&reading));
}

static weir_flux *watch(void *state, weir_call *call, const Demo__Position *position)
{
    struct classify *self = state;
    return weir_flux_map(demo_calibrate_watch(self->calibrate, position), add_label, NULL);
}

static weir_mono *start(void *state, weir_scope *scope)
{
    struct classify *self = state;
    self->calibrate = demo_calibrate_connect(scope, "calibrate");
    return NULL;
}

int main(int argc, char **argv)
{
    const weir_service service = {
        .state_size = sizeof(struct classify),
        .start = start,
        .endpoints = {DEMO_CLASSIFY_ENDPOINTS(.watch = watch)},
    };
    return weir_serve(argc, argv, &service);
}

/* Turns the sensor's raw readings into degrees. */
#include "demo.weir.h"

#include <weir/weir.h>

struct calibrate {
    demo_sensor *sensor;
};

static void to_celsius(void *context, weir_value item, weir_sink *out)
{
    Demo__Reading reading = *demo_as_reading(item);
    reading.value = reading.value / 8 - 40;
    weir_emit(out, weir_message(&reading));
}

static weir_flux *watch(void *state, weir_call *call, const Demo__Position *position)
{
    struct calibrate *self = state;
    return weir_flux_map(demo_sensor_watch(self->sensor, position), to_celsius, NULL);
}

static weir_mono *start(void *state, weir_scope *scope)
{
    struct calibrate *self = state;
    self->sensor = demo_sensor_connect(scope, "sensor");
    return NULL;
}

int main(int argc, char **argv)
{
    const weir_service service = {
        .state_size = sizeof(struct calibrate),
        .start = start,
        .endpoints = {DEMO_CALIBRATE_ENDPOINTS(.watch = watch)},
    };
    return weir_serve(argc, argv, &service);
}

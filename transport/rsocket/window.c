#include "rsocket/window.h"

enum {
    MAX_GROWTH = 4,
    ROUND_TRIPS = 3, /* more than one, so that a window that is the bottleneck grows */

    /* A busy machine delays credit in ways that no round trip shows. A window that shrank for that
     * would be slower still, so the measured rate never takes it below these. */
    FLOOR_ITEMS = 1024,
    FLOOR_BYTES = 2 << 20,

    CEILING_BYTES = 16 << 20
};

/* Covers the time that each end takes over a batch, which on one host exceeds the round trip. */
static const weir_time least_span = WEIR_US(400);

static double smaller(double a, double b)
{
    return a < b ? a : b;
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

void weir_window_resize(weir_window *window, weir_time now, weir_time round_trip)
{
    double item_size = (double)window->bytes / window->items;
    double rate = window->items / larger((double)(now - window->since), 1);
    double size = rate * larger((double)(ROUND_TRIPS * round_trip), (double)least_span);

    size = larger(size, smaller(FLOOR_ITEMS, FLOOR_BYTES / item_size));
    size = smaller(size, smaller((double)window->size * MAX_GROWTH, CEILING_BYTES / item_size));
    *window = (weir_window){.size = (uint32_t)larger(size, WEIR_WINDOW_MIN), .since = now};
}

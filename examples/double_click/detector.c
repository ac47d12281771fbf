/* A click opens a window of time. A second click closes it at once, as a double click.
 *
 *     clicks    --x------------x--x--------x--x-x------------
 *     windows   --[    ]-------[  ]--------[  ]-[    ]-------
 *     gestures  -------click------double------double-click---
 */
#include "detector.h"

static void name_gesture(void *context, weir_value clicks, weir_sink *out)
{
    weir_emit(out, weir_string(weir_as_list(clicks).count == 2 ? "double click" : "click"));
}

weir_flux *gestures(weir_flux *clicks)
{
    return weir_flux_map(weir_flux_buffer_timeout(clicks, 2, DOUBLE_CLICK_TIME), name_gesture,
                         NULL);
}

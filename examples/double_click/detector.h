#pragma once

#include <weir/weir.h>

#define DOUBLE_CLICK_TIME WEIR_MS(250)

/* Consumes a stream of clicks, and gives "click" or "double click" for each gesture. */
weir_flux *gestures(weir_flux *clicks);

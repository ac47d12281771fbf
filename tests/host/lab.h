/* lab.proto's service. Its configuration values are:
 *
 *     next        the service that Pass and Count go on to
 *     start_ms    how long it takes to start
 *     start_fails anything, to fail with that message
 *     spin_us, wait_us    how long Count computes, or waits, for each item */
#pragma once

#include "lab.weir.h"

#include <weir/weir.h>

struct lab {
    lab_lab *next;
    int64_t spin_us;
    int64_t wait_us;
    int64_t handled;  /* calls of Echo and Do */
    int64_t live;     /* calls of Do and Count whose scope has not been released */
    int64_t produced; /* by Count */
    int64_t total;    /* of Tell, of commits, and of what its actor is told */
};

extern const weir_service lab_service;

/* Do, as a Flux for a probe. */
weir_flux *lab_do(lab_lab *client, const char *what, int64_t number);

/* Each shape of call, as a Flux that is subscribed to again and again. */
#pragma once

#include "../orders.h"
#include "load.h"

/* Makes one call after another. */
struct lane {
    const struct load *load;
    const struct shape *shape;
    bench_bench *client;
    weir_scope *scope;
    uint64_t replies; /* to the current call */
    int64_t began;
};

struct shape {
    const char *name;
    weir_flux *(*call)(struct lane *lane);
    void (*check)(struct lane *lane, weir_value reply); /* and count it */
    bool streams_replies;
};

/* Exits if the load names none. */
const struct shape *shape_prepare(const struct load *load);

/* A source that records how it is treated, and small callbacks that several tests use. */
#pragma once

#include "support/test.h"

#include <weir/operators.h>

#include <stdio.h>

extern struct witness {
    int running;          /* subscriptions that have not ended */
    int subscriptions;    /* in all */
    int64_t produced;     /* parcels */
    void (*meddle)(void); /* if set, it is called from inside every callback */
} witness;

void meddle(void);

/* `source`, counted in `witness`. */
weir_flux *witnessed(weir_flux *source);

/* What witnessed sources were asked for since the last call: "3 1 all". */
const char *requests(void);

/* For each integer of `ids`, a protobuf message that is on the stack, and is wiped afterwards. */
weir_flux *parcels(weir_flux *ids);

/* Fails the case if a parcel in `item`, or in its lists and dictionaries, is damaged. Gives the
 * sum of their ids. */
int64_t inspect(weir_value item);

static inline weir_probe *probe_with(weir_flux *flux, int64_t demand)
{
    return weir_probe_subscribe_in(weir_loop_scope(loop), flux, demand);
}

/* Asks for everything, lets a virtual hour pass, and compares the signals. */
#define assert_gives(flux, expected)                           \
    do {                                                       \
        weir_probe *probe_ = probe_with(flux, WEIR_UNBOUNDED); \
        weir_clock_advance(loop, WEIR_SECONDS(3600));          \
        assert_signals(probe_, expected);                      \
        weir_probe_free(probe_);                               \
    } while (0)

#define assert_mono_gives(mono, expected) assert_gives(weir_mono_as_flux(mono), expected)

weir_flux *endless(void);                              /* 0, 1, 2, and so on */
weir_flux *failing(weir_flux *source, weir_code code); /* its items, then that error */
weir_flux *ticks(int period_ms, int64_t count);
void modulo(void *divisor, weir_value item, weir_sink *out); /* the context is a number */
bool is_below(void *limit, weir_value item);                 /* likewise */
#define NUMBER(n) ((void *)(intptr_t)(n))

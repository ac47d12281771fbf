/* Random numbers for jitter, ids and hash seeds; not for secrets. Any thread. */
#pragma once

#include <weir/base.h>

uint64_t weir_random(void);

/* At least 0, and below 1. */
double weir_random_fraction(void);

/* Spreads the bits of two words over one. */
static inline uint64_t weir_mix(uint64_t left, uint64_t right)
{
    __extension__ unsigned __int128 product = (unsigned __int128)left * right;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

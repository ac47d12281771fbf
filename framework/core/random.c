#include "core/random.h"

#include <weir/value.h>

#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static uint64_t hash_seeds[2];

static void fill_from_system(void *memory, size_t size)
{
    if (uv_random(NULL, NULL, memory, size, 0, NULL) != 0)
        abort();
}

__attribute__((constructor)) static void seed_hashes(void)
{
    fill_from_system(hash_seeds, sizeof hash_seeds);
}

uint64_t weir_random(void)
{
    static WEIR_THREAD_LOCAL uint64_t state;
    if (WEIR_UNLIKELY(state == 0))
        fill_from_system(&state, sizeof state);
    state += GOLDEN_RATIO;
    return weir_mix(state, state ^ hash_seeds[0]);
}

double weir_random_fraction(void)
{
    return (double)(weir_random() >> 11) * 0x1p-53;
}

uint64_t weir_hash_bytes(const void *data, size_t size)
{
    const uint8_t *bytes = data;
    uint64_t hash = hash_seeds[0] ^ size;
    uint64_t word;

    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = weir_mix(hash ^ word, hash_seeds[1] | 1);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *bytes++;
    return weir_mix(hash ^ word, GOLDEN_RATIO);
}

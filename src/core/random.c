#include "core/random.h"

#include "core/elementary.h"

#include <math.h>

mbs_random mbs_random_create_stream(uint64_t seed, const char *purpose, uint64_t index) {
    uint64_t key = mbs_random_mix(seed + MBS_RANDOM_GAMMA);
    for (const char *c = purpose; *c != '\0'; c++) {
        key = mbs_random_mix(key + (unsigned char)*c);
    }
    return (mbs_random){mbs_random_mix(key ^ mbs_random_mix(index + MBS_RANDOM_GAMMA))};
}

double mbs_random_next_uniform(mbs_random *random) {
    return ((double)(mbs_random_next_bits(random) >> 12) + 0.5) * 0x1p-52;
}

// Marsaglia's polar method, which needs no sine.
double mbs_random_next_normal(mbs_random *random) {
    for (;;) {
        const double u = 2 * mbs_random_next_uniform(random) - 1;
        const double v = 2 * mbs_random_next_uniform(random) - 1;
        const double radius2 = u * u + v * v;
        if (radius2 < 1) {
            return u * sqrt(-2 * mbs_log(radius2) / radius2);
        }
    }
}

uint32_t mbs_random_next_below(mbs_random *random, uint32_t bound) {
    return (uint32_t)(mbs_random_next_bits(random) % bound);
}

void mbs_random_shuffle(mbs_random *random, uint32_t *items, uint32_t count) {
    for (uint32_t remaining = count; remaining > 1; remaining--) {
        const uint32_t index = mbs_random_next_below(random, remaining);
        const uint32_t item = items[index];
        items[index] = items[remaining - 1];
        items[remaining - 1] = item;
    }
}

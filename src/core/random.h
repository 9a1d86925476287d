// Seeded random numbers with the same bits on every machine.
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr uint64_t MBS_RANDOM_GAMMA = 0x9e3779b97f4a7c15; // SplitMix64's increment

// SplitMix64's finaliser: a bijection with full avalanche.
static inline uint64_t mbs_random_mix(uint64_t x) {
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

typedef struct mbs_random {
    uint64_t counter;
} mbs_random;

// Returns an independent sequence for each (seed, purpose, index). `purpose` is a label such as
// "sham".
mbs_random mbs_random_create_stream(uint64_t seed, const char *purpose, uint64_t index);

static inline uint64_t mbs_random_next_bits(mbs_random *random) {
    random->counter += MBS_RANDOM_GAMMA;
    return mbs_random_mix(random->counter);
}

// Uniform on the open interval (0, 1).
double mbs_random_next_uniform(mbs_random *random);

double mbs_random_next_normal(mbs_random *random);

// Uniform on the integers [0, bound).
uint32_t mbs_random_next_below(mbs_random *random, uint32_t bound);

void mbs_random_shuffle(mbs_random *random, uint32_t *items, uint32_t count);

// Standard normal variates as a function of (step, particle, state).
//
// Each step takes new keys from a 64-bit generator, one per random word, so a particle's variates
// are independent across steps and states. The hash decorrelates the particles.
#pragma once

#include "engine/engine.h"
#include "engine/kernel/vector.h"

// Multipliers from Wellons's search for low-bias 32-bit hashes.
INLINE vuint hash_u32(vuint word, uint32_t key) {
    word = (word ^ key) * 0x21f0aaadU;
    return (word ^ (word >> 15)) * 0x735a2d97U;
}

// A product's low bits are weak until its high bits are folded in.
INLINE vuint fold_high_bits(vuint word) {
    return word ^ (word >> 15);
}

// Each stage runs over all four pairs before the next, which hides the stages' latency.
#define FOR_EACH_PAIR _Pragma("GCC unroll 4") for (size_t k = 0; k < 4; k++)

// sqrt(-2 ln u) with the word's top bit as its sign, for u uniform from the other 31: at most 6.6.
INLINE void compute_signed_radii(const vuint word[4], vfloat radius[4]) {
    const uint32_t sqrt_half_bits = 0x3f3504f3;
    vuint bits[4];
    vfloat f[4];
    vfloat low[4];
    vfloat high[4];
    FOR_EACH_PAIR {
        bits[k] = (vuint)convert_to_float((vint)((word[k] & ~SIGN_BIT) | 1)) - (sqrt_half_bits + (31U << 23));
    }
    // u = (1 + f) 2^n, with f between -0.3 and 0.42
    FOR_EACH_PAIR {
        f[k] = (vfloat)((bits[k] & 0x7fffff) + sqrt_half_bits) - 1.0F;
    }
    // -2 ln(1 + f) / f, to 1e-4, in two parts
    FOR_EACH_PAIR {
        low[k] = f[k] * (-1.99994565F + f[k] * 0.998772699F) - 1.38629436F * convert_to_float((vint)bits[k] >> 23);
    }
    FOR_EACH_PAIR {
        high[k] = -0.671865631F + f[k] * (0.544072999F - f[k] * 0.362062777F);
    }
    FOR_EACH_PAIR {
        radius[k] = scalar_sqrt(low[k] + f[k] * f[k] * f[k] * high[k]);
    }
    FOR_EACH_PAIR {
        radius[k] = (vfloat)((vuint)radius[k] ^ (word[k] & SIGN_BIT));
    }
}

// scale * radius times the cosine and the sine of t pi / 2, to 7e-5, for t in [-1, 1].
INLINE vfloat compute_box_muller_cosine(vfloat radius, vfloat t, float scale) {
    const vfloat t2 = t * t;
    return radius * (scale * 0.999993294F +
                     t2 * (scale * -1.23348448F + t2 * (scale * 0.252580145F + t2 * (scale * -0.0190956585F))));
}

INLINE vfloat compute_box_muller_sine(vfloat radius, vfloat t, float scale) {
    const vfloat t2 = t * t;
    return radius * t * (scale * 1.57031995F + t2 * (scale * -0.642112778F + t2 * (scale * 0.0718604602F)));
}

constexpr int NOISE_BATCH_SIZE = 128 / LANES; // in vectors

// Generates seven independent normal variates of standard deviation `scale` for each of `count`
// vectors of particles, by the Box-Muller transform. The radius is signed, so angles span only pi.
// Short loops give the most instruction-level parallelism.
INLINE void generate_noise(const uint32_t *id, size_t count, const uint32_t keys[MBS_NOISE_KEY_COUNT], float scale,
                           vfloat noise[NOISE_BATCH_SIZE][7]) {
    vuint particle[NOISE_BATCH_SIZE];
    vuint word[NOISE_BATCH_SIZE][4];
    vuint angle[NOISE_BATCH_SIZE][2];
    vfloat radius[NOISE_BATCH_SIZE][4];
    for (size_t v = 0; v < count; v++) {
        particle[v] = fold_high_bits(hash_u32(load_vuint(id + v * LANES), keys[0]));
    }
    for (size_t v = 0; v < count; v++) {
        FOR_EACH_PAIR {
            word[v][k] = hash_u32(particle[v], keys[1 + k]);
        }
        angle[v][0] = fold_high_bits(hash_u32(particle[v], keys[5]));
        angle[v][1] = fold_high_bits(hash_u32(particle[v], keys[6]));
    }
    for (size_t v = 0; v < count; v++) {
        compute_signed_radii(word[v], radius[v]);
    }
    for (size_t v = 0; v < count; v++) {
        FOR_EACH_PAIR {
            // Each angle takes half a word.
            const vuint bits = k < 2 ? angle[v][k] : (angle[v][k - 2] << 16) | 0x8000;
            const vfloat t = convert_to_float((vint)bits) * 0x1p-31F;
            noise[v][2 * k] = compute_box_muller_cosine(radius[v][k], t, scale);
            if (k < 3) {
                noise[v][2 * k + 1] = compute_box_muller_sine(radius[v][k], t, scale);
            }
        }
    }
}

// Measures noise generation alone, in nanoseconds per particle-step: a lower bound on the kernel's
// cost. It is compiled for the host processor.
#include "engine/kernel/noise.h"

#include <glib.h>
#include <stdio.h>

int main(void) {
    constexpr int particle_count = NOISE_BATCH_SIZE * LANES;
    constexpr int step_count = 20000;
    constexpr int run_count = 50;
    uint32_t id[particle_count];
    uint32_t keys[MBS_NOISE_KEY_COUNT] = {1, 2, 3, 4, 5, 6, 7, 8};
    vfloat noise[NOISE_BATCH_SIZE][7];
    for (uint32_t i = 0; i < particle_count; i++) {
        id[i] = i;
    }
    double min_seconds = INFINITY;
    for (int run = 0; run < run_count; run++) {
        const int64_t start = g_get_monotonic_time();
        for (int step = 0; step < step_count; step++) {
            // Tells the compiler that the keys change and that the noise is read.
            __asm__ volatile("" : : "r"(id), "r"(keys), "r"(noise) : "memory");
            generate_noise(id, NOISE_BATCH_SIZE, keys, 0.002F, noise);
        }
        min_seconds = fmin(min_seconds, 1e-6 * (double)(g_get_monotonic_time() - start));
    }
    printf("%.3f\n", 1e9 * min_seconds / step_count / particle_count);
    return 0;
}

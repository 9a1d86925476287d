// The light stimulus: white noise through two first-order filters, updated once per frame.
#include "engine/engine.h"

constexpr int TIME_CONSTANT = 16; // in frames

void mbs_light_advance(mbs_random *random, double light[2]) {
    const double decay = 0.9394130628134758; // exp(-1 / TIME_CONSTANT)
    const double innovation_variance = 1 - decay * decay;
    // The gains give each stage unit variance.
    light[0] = decay * light[0] + sqrt(innovation_variance) * mbs_random_next_normal(random);
    light[1] = decay * light[1] + innovation_variance / sqrt(1 + decay * decay) * light[0];
}

// Burns the filter in, so that the stimulus is stationary from frame 0.
void mbs_light_initialize(mbs_random *random, double light[2]) {
    light[0] = light[1] = 0;
    for (int frame = 0; frame < 12 * TIME_CONSTANT; frame++) {
        mbs_light_advance(random, light);
    }
}

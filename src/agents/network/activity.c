// One step of a network's activity.
#include "agents/network/work.h"
#include "core/random.h"
#include "numerics/linear_algebra.h"

#include <float.h>

// Rates are quantised to this many tolerances for hashing, so that few matches straddle a boundary.
constexpr int QUANTUM_FACTOR = 8;

typedef union float_bits {
    float real;
    uint32_t bits;
} float_bits;

// exp, for |x| <= 80, in a form that compilers vectorise.
static inline float approximate_exp(float x) {
    const float rounder = 12582912; // adding 1.5 x 2^23 leaves the nearest integer in the low bits
    float_bits power = {x * 1.44269504F + rounder};
    const float exponent = power.real - rounder;
    const float r = x - exponent * 0.693359375F + exponent * 2.12194440e-4F;
    power.bits = (power.bits + 127) << 23;
    const float tail = 1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720)));
    return power.real * (1 + r * (1 + r * (0.5F + r * tail)));
}

// Replaces each unit's drive by the fixed point of its rate.
static void apply_sigmoid(float *units, size_t count) {
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        const float low = units[k] > -80 ? units[k] : -80;
        units[k] = low < 80 ? low : 80;
    }
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        units[k] = 1 / (1 + approximate_exp(-units[k]));
    }
}

static void compute_drive(const mbs_connection *connection, const float *pre_rates, float *drive) {
    memcpy(drive, connection->threshold, connection->post_count * sizeof *drive);
    mbs_float_add_matrix_vector_product(drive, connection->weight, pre_rates, connection->post_count,
                                        connection->pre_count);
}

// Hashes the rates, quantised by adding a number whose ULP is about `quantum`.
static size_t hash_to_slot(const float *pattern, size_t count, float quantum) {
    const float rounder = quantum / FLT_EPSILON;
    uint32_t hash = 0;
#pragma omp simd reduction(+ : hash)
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        const uint32_t mixed = ((float_bits){pattern[i] + rounder}.bits + i) * 0x9E3779B1U;
        hash += (mixed ^ mixed >> 15) * mixed;
    }
    return mbs_random_mix(hash) % MBS_CACHE_SLOTS;
}

// Returns true on a cache hit. On a miss, replaces the slot's entry by `pattern`.
static bool lookup_or_insert(const mbs_pattern_cache *cache, size_t slot, const float *pattern, float tolerance) {
    const size_t count = cache->connection->pre_count;
    float *cached = cache->patterns + slot * count;
    int mismatch_count = cache->use_counts[slot] == 0;
#pragma omp simd reduction(+ : mismatch_count)
    for (size_t i = 0; i < count; i++) {
        mismatch_count += fabsf(cached[i] - pattern[i]) > tolerance;
    }
    if (mismatch_count > 0) {
        mbs_cache_evict(cache, slot);
        memcpy(cached, pattern, count * sizeof *cached);
        compute_drive(cache->connection, pattern, cache->values + slot * cache->width);
    }
    return mismatch_count == 0;
}

static void record_use(const mbs_pattern_cache *cache, size_t slot, const float *state) {
    const size_t count = cache->connection->post_count;
    mbs_add_rates(cache->post_rates + slot * count, state, count);
    cache->use_counts[slot]++;
}

static void compute_output(const mbs_network *network, float *output, float *cumulative_odds) {
    compute_drive(&network->work->policy, network->work->previous, output);
    mbs_add_rates(output, network->work->prior_threshold, network->decisions);
    apply_sigmoid(output, network->decisions);
    float total = 0;
    for (size_t k = 0; k < network->decisions; k++) {
        cumulative_odds[k] = total += output[k] / (1 - output[k] + 1e-6F);
    }
}

// Samples one output unit with probability proportional to its odds.
static void sample_decision(mbs_network *network, const float *cumulative_odds, double uniform) {
    const float threshold = (float)uniform * cumulative_odds[network->decisions - 1];
    int index = 0;
#pragma omp simd reduction(+ : index)
    for (size_t k = 0; k < network->decisions - 1; k++) {
        index += cumulative_odds[k] < threshold;
    }
    const size_t decision = network->decision = (size_t)index;
    mbs_network_work *work = network->work;
    mbs_add_rates(work->policy.coactivity + decision * network->states, work->previous, network->states);
    mbs_add_rates(work->policy.pre_sums, work->previous, network->states);
    work->policy.post_sums[decision]++;
    work->policy.steps++;
    work->decision_counts[decision]++;
}

MBS_AVX2_CLONE static void step_layers(mbs_network *network, const float *input, double uniform) {
    mbs_network_work *work = network->work;
    const size_t states = network->states;
    const size_t input_slot = hash_to_slot(input, network->inputs, 0);
    const size_t state_slot = hash_to_slot(work->state, states, QUANTUM_FACTOR * work->tolerance);
    memcpy(work->input, input, network->inputs * sizeof *input);
    memcpy(work->previous, work->state, states * sizeof *input);

    float *values = work->states.values + state_slot * work->states.width;
    float *output = values + states;
    lookup_or_insert(&work->inputs, input_slot, input, 0);
    if (!lookup_or_insert(&work->states, state_slot, work->previous, work->tolerance)) {
        compute_output(network, output, output + network->decisions);
    }
    memcpy(work->state, work->inputs.values + input_slot * states, states * sizeof *input);
    mbs_add_rates(work->state, values, states);
    apply_sigmoid(work->state, states);
    record_use(&work->inputs, input_slot, work->state);
    record_use(&work->states, state_slot, work->state);
    memcpy(work->output, output, network->decisions * sizeof *output);
    sample_decision(network, output + network->decisions, uniform);
}

void mbs_network_step(mbs_network *network, const float *input, double uniform) {
    step_layers(network, input, uniform);
}

void mbs_network_estimate_prior(const mbs_network *network, double *prior) {
    mbs_vector_copy(prior, network->work->decision_counts, network->decisions);
    mbs_normalize_probabilities(prior, network->decisions);
}

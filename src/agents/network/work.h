// The network's private state.
#pragma once

#include "core/arena.h"
#include "mbsoup/agent.h"

#include <stdint.h>

// Also compiles a static function, with its callees inlined, for AVX2; dispatched at load time.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define MBS_AVX2_CLONE [[gnu::flatten, gnu::target_clones("avx2", "default")]]
#else
#define MBS_AVX2_CLONE
#endif

// The two values of a unit.
enum { UNIT_OFF, UNIT_ON, UNIT_VALUES };

// The synapses from one layer to another. Tables are [post][pre].
typedef struct mbs_connection {
    size_t pre_count, post_count;
    double *count[UNIT_VALUES][UNIT_VALUES]; // [presynaptic value][postsynaptic value]
    double *probability[UNIT_VALUES];        // of presynaptic on, given the postsynaptic value
    float *weight;
    float *threshold; // the adaptive part, per postsynaptic unit

    // Activity not yet added to the counts, summed over `steps`.
    double steps;
    float *coactivity, *pre_sums, *post_sums;
} mbs_connection;

// A direct-mapped cache of a layer's activity patterns in this episode. Few distinct patterns
// occur, so it avoids most matrix products in both inference and learning.
constexpr int MBS_CACHE_SLOTS = 2048;
typedef struct mbs_pattern_cache {
    mbs_connection *connection; // from that layer to the middle one
    size_t width;               // cached values per pattern
    float *patterns, *values;   // [slot][...]
    float *post_rates;          // the middle layer's rates after each pattern, summed
    float *use_counts;          // 0 for an empty slot
} mbs_pattern_cache;

typedef struct mbs_network_work {
    mbs_arena arena;
    mbs_connection sensory, recurrent, policy;
    double *decision_prior;
    float *prior_threshold; // of each output unit
    float tolerance;

    mbs_pattern_cache inputs; // caches the drive to the middle layer
    mbs_pattern_cache states; // caches that drive, the output rates and their cumulative odds

    float *input, *previous, *state, *output; // of the last step
    double *decision_counts;                  // in this episode
} mbs_network_work;

static inline void mbs_add_rates(float *restrict sums, const float *restrict rates, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        sums[i] += rates[i];
    }
}

// Empties a slot, adding its accumulated activity to the connection.
void mbs_cache_evict(const mbs_pattern_cache *cache, size_t slot);

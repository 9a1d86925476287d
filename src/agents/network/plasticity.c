// Hebbian plasticity, modulated after a delay by the risk.
#include "agents/network/work.h"
#include "numerics/linear_algebra.h"

void mbs_cache_evict(const mbs_pattern_cache *cache, size_t slot) {
    mbs_connection *connection = cache->connection;
    const size_t pre_count = connection->pre_count;
    const float *pattern = cache->patterns + slot * connection->pre_count;
    float *post_rates = cache->post_rates + slot * connection->post_count;
    if (cache->use_counts[slot] == 0) {
        return;
    }
    mbs_float_add_outer_product(connection->coactivity, post_rates, pattern, connection->post_count, pre_count);
    mbs_float_vector_add_scaled(connection->pre_sums, cache->use_counts[slot], pattern, pre_count);
    mbs_add_rates(connection->post_sums, post_rates, connection->post_count);
    connection->steps += cache->use_counts[slot];
    memset(post_rates, 0, connection->post_count * sizeof *post_rates);
    cache->use_counts[slot] = 0;
}

static inline double clamp_count(double count) {
    return count > 1 ? count : 1;
}

// The coactivity and the marginal sums determine all four counts.
MBS_AVX2_CLONE static void add_counts(mbs_connection *connection, double rate) {
    const size_t pre_count = connection->pre_count;
    for (size_t k = 0; k < connection->post_count; k++) {
        const double on = connection->post_sums[k];
        const double off = connection->steps - on;
        const float *coactivity = connection->coactivity + k * pre_count;
        double *both = connection->count[UNIT_ON][UNIT_ON] + k * pre_count;
        double *pre = connection->count[UNIT_ON][UNIT_OFF] + k * pre_count;
        double *post = connection->count[UNIT_OFF][UNIT_ON] + k * pre_count;
        double *neither = connection->count[UNIT_OFF][UNIT_OFF] + k * pre_count;
#pragma omp simd
        for (size_t j = 0; j < pre_count; j++) {
            const double pre_only_sum = (double)connection->pre_sums[j] - coactivity[j];
            both[j] = clamp_count(both[j] + rate * coactivity[j]);
            pre[j] = clamp_count(pre[j] + rate * pre_only_sum);
            post[j] = clamp_count(post[j] + rate * (on - coactivity[j]));
            neither[j] = clamp_count(neither[j] + rate * (off - pre_only_sum));
        }
    }
    memset(connection->coactivity, 0, connection->post_count * pre_count * sizeof(float));
    memset(connection->pre_sums, 0, pre_count * sizeof(float));
    memset(connection->post_sums, 0, connection->post_count * sizeof(float));
    connection->steps = 0;
}

void mbs_network_reinforce(mbs_network *network, double risk) {
    add_counts(&network->work->policy, 1 - 2 * risk);
}

static void update_weights(const mbs_connection *connection) {
    for (size_t k = 0; k < connection->post_count; k++) {
        double threshold = 0;
        for (size_t i = k * connection->pre_count; i < (k + 1) * connection->pre_count; i++) {
            double probability[UNIT_VALUES];
            for (int value = 0; value < UNIT_VALUES; value++) {
                const double on = connection->count[UNIT_ON][value][i];
                probability[value] = on / (on + connection->count[UNIT_OFF][value][i]);
                connection->probability[value][i] = probability[value];
            }
            const double off_log_ratio = log((1 - probability[UNIT_ON]) / (1 - probability[UNIT_OFF]));
            connection->weight[i] = (float)(log(probability[UNIT_ON] / probability[UNIT_OFF]) - off_log_ratio);
            threshold += off_log_ratio;
        }
        connection->threshold[k] = (float)threshold;
    }
}

void mbs_network_begin(mbs_network *network) {
    mbs_network_work *work = network->work;
    for (size_t slot = 0; slot < MBS_CACHE_SLOTS; slot++) {
        mbs_cache_evict(&work->inputs, slot);
        mbs_cache_evict(&work->states, slot);
    }
    add_counts(&work->sensory, 1);
    add_counts(&work->recurrent, 1);
    add_counts(&work->policy, 0);
    update_weights(&work->sensory);
    update_weights(&work->recurrent);
    update_weights(&work->policy);
    for (size_t k = 0; k < network->states; k++) {
        work->state[k] = 0.5F;
    }
    mbs_vector_fill(work->decision_counts, network->decisions, 0);
}

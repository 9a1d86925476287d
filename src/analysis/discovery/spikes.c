// Removes isolated artefacts. One large spike has enough leverage to create dozens of false edges.
#include "analysis/discovery/autoregression.h"

#include "core/fail.h"
#include "numerics/statistics.h"

// In multiples of the median absolute difference between samples; about 8 standard deviations.
constexpr double MIN_SPIKE_HEIGHT = 12;
// A column with a larger fraction of spikes is a spiking signal, and is left unchanged.
constexpr double MAX_SPIKE_FRACTION = 0.005;

// Counts a column's spikes, and replaces each in `cleaned`, unless it is null, by its neighbours' mean.
static size_t replace_spikes(const mbs_observations *observations, size_t column, double height, double *cleaned) {
    const size_t size = (size_t)observations->variable_count * observations->state_count;
    const double *values = observations->values;
    size_t count = 0;
    for (size_t recording = 0, start = 0; recording < observations->recording_count; recording++) {
        const size_t end = start + observations->sample_counts[recording];
        for (size_t k = (start + 1) * size + column; k + size < end * size; k += size) {
            const double rise = values[k] - values[k - size], fall = values[k] - values[k + size];
            const bool is_spike = (rise > height && fall > height) || (rise < -height && fall < -height);
            count += is_spike;
            if (is_spike && cleaned != nullptr) {
                cleaned[k] = (values[k - size] + values[k + size]) / 2;
            }
        }
        start = end;
    }
    return count;
}

mbs_status mbs_remove_spikes(mbs_observations *observations, mbs_arena *arena, size_t *spike_count, mbs_error *error) {
    constexpr size_t MAX_DIFFERENCE_COUNT = 1000;
    const size_t size = (size_t)observations->variable_count * observations->state_count;
    const size_t sample_count = mbs_observations_count_samples(observations);
    double *cleaned = nullptr;
    for (size_t column = 0; column < size; column++) {
        double differences[MAX_DIFFERENCE_COUNT];
        size_t difference_count = 0;
        for (size_t t = 1; t < sample_count; t += sample_count / MAX_DIFFERENCE_COUNT + 1) {
            const double *value = observations->values + t * size + column;
            differences[difference_count++] = fabs(*value - *(value - size));
        }
        const double height = MIN_SPIKE_HEIGHT * mbs_select_median(differences, 1, difference_count);
        const size_t count = height > 0 ? replace_spikes(observations, column, height, nullptr) : 0;
        if (count == 0 || (double)count > fmax(1, MAX_SPIKE_FRACTION * (double)sample_count)) {
            continue;
        }
        if (cleaned == nullptr) {
            cleaned = MBS_NEW(arena, double, (sample_count * size));
            if (cleaned == nullptr) {
                return MBS_OUT_OF_MEMORY(error);
            }
            mbs_vector_copy(cleaned, observations->values, sample_count * size);
        }
        *spike_count += replace_spikes(observations, column, height, cleaned);
    }
    observations->values = cleaned != nullptr ? cleaned : observations->values;
    return MBS_OK;
}

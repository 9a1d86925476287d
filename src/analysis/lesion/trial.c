#include "analysis/lesion/trial.h"

#include "analysis/decode/decode.h"
#include "analysis/decode/null_simulation.h"
#include "core/fail.h"
#include "core/random.h"
#include "numerics/vectors.h"

#include <glib.h>
#include <string.h>

// Welford's online mean and variance.
typedef struct running_moments {
    double count, mean, sum_of_squares;
} running_moments;

static void update_moments(running_moments *moments, double value) {
    const double delta = value - moments->mean;
    moments->count++;
    moments->mean += delta / moments->count;
    moments->sum_of_squares += delta * (value - moments->mean);
}

// `q1_moments` has one entry for each member's q1, and a last one for their mean.
static void add_chemistry(const mbs_integrity *cluster, const mbs_frame *frame, running_moments *q1_moments) {
    double sum = 0;
    for (uint32_t i = 0; i < cluster->member_count; i++) {
        const double q1 = frame->chemistry[frame->state_count * (size_t)cluster->members[i]];
        update_moments(&q1_moments[i], q1);
        sum += q1;
    }
    update_moments(&q1_moments[cluster->member_count], sum / cluster->member_count);
}

static void measure_oscillation(const running_moments *q1_moments, uint32_t member_count, mbs_lesion_trial *trial) {
    double sum_of_squares = 0;
    for (uint32_t i = 0; i < member_count; i++) {
        sum_of_squares += q1_moments[i].sum_of_squares / member_count;
    }
    const running_moments *mean = &q1_moments[member_count];
    trial->measure[MBS_MEASURE_AMPLITUDE] = mean->count > 1 ? sqrt(sum_of_squares / (mean->count - 1)) : NAN;
    trial->measure[MBS_MEASURE_SYNCHRONY] = sum_of_squares > 0 ? mean->sum_of_squares / sum_of_squares : NAN;
}

static void record_trajectory(const mbs_lesions *lesions, const mbs_frame *frame, size_t sample,
                              const mbs_lesion_trajectory *trajectory) {
    const mbs_integrity *cluster = &lesions->cluster;
    const size_t width = frame->dimension_count; // trajectories are projected along z
    float *path = trajectory->member_positions + 2 * sample * cluster->member_count;
    for (size_t i = 0; i < 2 * (size_t)cluster->member_count; i++) {
        path[i] =
            frame->position[width * cluster->members[i / 2] + i % 2] + cluster->unwrap_offset[width * (i / 2) + i % 2];
    }
    if (sample + 1 == lesions->sample_count) {
        for (size_t i = 0; i < 2 * (size_t)frame->particle_count; i++) {
            trajectory->final_positions[i] = frame->position[width * (i / 2) + i % 2];
        }
        memcpy(trajectory->closed, frame->closed, frame->particle_count);
    }
}

static void measure_sample(const mbs_lesion_context *context, const mbs_frame *frame, size_t sample,
                           running_moments *q1_moments, mbs_lesion_trial *trial) {
    const mbs_lesions *lesions = context->lesions;
    const double retention = mbs_integrity_measure_retention(&lesions->cluster, frame);
    trial->measure[MBS_MEASURE_RETENTION] = retention;
    if (retention >= context->config->survival) {
        trial->measure[MBS_MEASURE_SURVIVAL] = lesions->sample_frame[sample];
    }
    if (2 * sample >= lesions->sample_count && frame->state_count > 0) {
        add_chemistry(&lesions->cluster, frame, q1_moments);
    }
    if (trial->retention != nullptr) {
        trial->retention[sample] = retention;
    }
    if (trial->trajectory != nullptr) {
        record_trajectory(lesions, frame, sample, trial->trajectory);
    }
}

// The number of frames after the lesion on which the decoder is refitted; 0 if it is not.
static int64_t count_decoded_frames(const mbs_lesion_context *context) {
    const mbs_lesion_config *config = context->config;
    if (config->decode == MBS_LESION_DECODING_ON) {
        return context->input->decode->frames;
    }
    if (config->decode == MBS_LESION_DECODING_AUTO && context->input->is_decoding_detected) {
        return MIN(config->frames, context->input->decode->frames);
    }
    return 0;
}

// Runs to `end_frame`, counted from the lesion, and records the frames that the decoder needs.
static mbs_status advance_soup(const mbs_lesion_context *context, mbs_soup *soup, mbs_history *history,
                               int64_t start_frame, int64_t end_frame, mbs_error *error) {
    const int64_t recorded = CLAMP(count_decoded_frames(context) - start_frame, 0, end_frame - start_frame);
    MBS_TRY(mbs_record_decoder_frames(soup, recorded, history, error));
    return mbs_soup_run(soup, end_frame - start_frame - recorded, nullptr, nullptr, error);
}

static mbs_status create_lesioned_soup(const mbs_lesion_context *context, const mbs_lesion_trial *trial,
                                       mbs_soup **soup, mbs_error *error) {
    [[gnu::cleanup(mbs_soup_state_free)]] mbs_soup_state state = {};
    MBS_TRY(mbs_soup_state_clone(context->input->snapshot, &state, error));
    mbs_random noise = mbs_random_create_stream(state.stream, "lesion noise", trial->noise);
    state.stream = mbs_random_next_bits(&noise);
    mbs_lesion_close_particles(&state, trial->candidates.particles, trial->candidates.count, trial->requested_count,
                               trial->stream_index);
    return mbs_soup_restore(context->input->soup, &state, soup, error);
}

static mbs_status run_and_measure(const mbs_lesion_context *context, mbs_soup *soup, mbs_history *history,
                                  mbs_lesion_trial *trial, mbs_error *error) {
    const mbs_lesions *lesions = context->lesions;
    g_autofree running_moments *q1_moments = g_try_new0(running_moments, lesions->cluster.member_count + 1);
    if (q1_moments == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    measure_sample(context, mbs_soup_get_frame(soup), 0, q1_moments, trial);
    for (size_t sample = 1; sample < lesions->sample_count; sample++) {
        MBS_TRY(advance_soup(context, soup, history, (int64_t)lesions->sample_frame[sample - 1],
                             (int64_t)lesions->sample_frame[sample], error));
        measure_sample(context, mbs_soup_get_frame(soup), sample, q1_moments, trial);
    }
    trial->measure[MBS_MEASURE_DISPERSION] =
        mbs_integrity_measure_dispersion(&lesions->cluster, mbs_soup_get_frame(soup));
    for (size_t i = 0; i < lesions->count; i++) {
        trial->spared[i] = mbs_integrity_measure_retention(&context->spared[i], mbs_soup_get_frame(soup));
    }
    measure_oscillation(q1_moments, lesions->cluster.member_count, trial);
    if (history == nullptr) {
        return MBS_OK;
    }
    const int64_t start_frame = context->config->frames;
    MBS_TRY(advance_soup(context, soup, history, start_frame, MAX(start_frame, count_decoded_frames(context)), error));
    return mbs_decode_score((mbs_decode_input){history, context->input->partition}, context->input->decode,
                            &trial->measure[MBS_MEASURE_DECODING], error);
}

mbs_status mbs_lesion_trial_run(const mbs_lesion_context *context, mbs_lesion_trial *trial, mbs_error *error) {
    mbs_vector_fill(trial->measure, MBS_MEASURE_COUNT, NAN);
    mbs_soup *soup = nullptr;
    mbs_history *history = nullptr;
    if (count_decoded_frames(context) > 0) {
        MBS_TRY(mbs_history_create((size_t)count_decoded_frames(context), &history, error));
    }
    mbs_status status = create_lesioned_soup(context, trial, &soup, error);
    if (status == MBS_OK) {
        status = run_and_measure(context, soup, history, trial, error);
    }
    mbs_history_destroy(history);
    mbs_soup_destroy(soup);
    return status;
}

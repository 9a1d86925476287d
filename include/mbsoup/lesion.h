/// Lesions, their controls, and measures of structural integrity.
#pragma once

#include "mbsoup/blanket.h"
#include "mbsoup/core.h"
#include "mbsoup/decode.h"
#include "mbsoup/soup.h"

#ifdef __cplusplus
extern "C" {
#endif

// -------------------------------------------------------------------------------------------------
// The structural integrity of a cluster: the internal and blanket particles of a partition.

/// Two particles are neighbours if their distance is below this multiple of the interaction range.
#define MBS_NEIGHBOUR_RANGE 1.5

/// A cluster's reference configuration, with which later frames are compared.
typedef struct mbs_integrity {
    uint32_t member_count; ///< The number of members.
    uint32_t *members;     ///< Particle indices in the partition's order: internal, active, sensory.
    float *unwrap_offset;  ///< A vector per member: the offset that unwraps it in a periodic box.
    size_t pair_count;
    mbs_edge *pairs;       ///< Neighbouring members that are both open.
    double *pair_distance; ///< The distance of each pair.
    double radius;         ///< The members' mean distance from their coordinate-wise median.
    double range;          ///< The distance below which two members are neighbours.
} mbs_integrity;

/// Records the reference configuration from a frame.
MBS_API mbs_status mbs_integrity_create(const mbs_partition *partition, const mbs_frame *frame,
                                        mbs_integrity *integrity, mbs_error *error);

/// Frees the arrays. Accepts a zeroed struct.
MBS_API void mbs_integrity_free(mbs_integrity *integrity);

/// Returns the fraction of `pairs` that are still neighbours in `frame` and have not collapsed to
/// less than half their reference distance, or NaN if there are no pairs.
MBS_API double mbs_integrity_measure_retention(const mbs_integrity *integrity, const mbs_frame *frame);

/// Returns the radius in `frame` divided by the reference radius, or NaN if that is 0.
MBS_API double mbs_integrity_measure_dispersion(const mbs_integrity *integrity, const mbs_frame *frame);

// -------------------------------------------------------------------------------------------------
// Lesion experiments: close particles of a snapshot, continue the run, and compare with controls.
// See docs/lesions.md.

/// When the decoder is refitted after each lesion.
typedef enum mbs_lesion_decoding : int32_t {
    MBS_LESION_DECODING_OFF,
    MBS_LESION_DECODING_ON,   ///< Always; the runs are extended to decode.frames frames.
    MBS_LESION_DECODING_AUTO, ///< If decoding was detected before the lesion; the runs are not extended.
} mbs_lesion_decoding;

/// The design of the lesion experiment; mbs_lesion_params describes each.
typedef struct mbs_lesion_config {
    int32_t replicates;
    int32_t frames;
    int32_t null_shams;
    int32_t doses;
    double survival;
    mbs_lesion_decoding decode;
    char particles[MBS_PARAM_TEXT_SIZE];
} mbs_lesion_config;

/// The parameter table of the section `lesion`.
MBS_API extern const mbs_param mbs_lesion_params[];

/// Returns the defaults: four replicates of 512 frames.
MBS_API mbs_lesion_config mbs_lesion_get_default_config(void);

/// Validates lesion.particles for a soup of `particle_count` particles.
MBS_API mbs_status mbs_lesion_config_check(const mbs_lesion_config *config, uint32_t particle_count, mbs_error *error);

/// Closes a uniformly random subset of the open particles among `count` candidates.
/// @param requested_count The size of the subset; all are closed if fewer are open.
/// @param stream_index Selects the random stream, together with the state's seed.
/// @return The number of particles closed.
MBS_API uint32_t mbs_lesion_close_particles(mbs_soup_state *state, const uint32_t *candidates, uint32_t count,
                                            uint32_t requested_count, uint64_t stream_index);

/// The groups of runs. The external shams have independent noise; the other arms share each
/// replicate's noise.
typedef enum mbs_arm {
    MBS_ARM_LESION,
    MBS_ARM_INTACT,      ///< No further particles are closed.
    MBS_ARM_SHAM,        ///< The same number of random external particles is closed.
    MBS_ARM_INSIDE_SHAM, ///< The same number of random internal or blanket particles.
} mbs_arm;

/// The number of arms.
enum { MBS_ARM_COUNT = 4 };

/// Returns "lesion", "intact", "sham" or "inside_sham".
MBS_API const char *mbs_arm_get_name(mbs_arm arm);

/// The outcome measures, taken on the internal and blanket particles of each run.
typedef enum mbs_measure {
    MBS_MEASURE_RETENTION,  ///< mbs_integrity_measure_retention at the end.
    MBS_MEASURE_SPARED,     ///< The same, over the pairs that include none of the lesion's targets.
    MBS_MEASURE_DISPERSION, ///< mbs_integrity_measure_dispersion at the end.
    MBS_MEASURE_SURVIVAL,   ///< The last frame at which retention reached lesion.survival.
    MBS_MEASURE_AMPLITUDE,  ///< The standard deviation of q1 in time, over the second half.
    MBS_MEASURE_SYNCHRONY,  ///< The variance of the mean q1 over the mean variance: 0 to 1.
    MBS_MEASURE_DECODING,   ///< The held-out r of a decoder refitted after the lesion.
} mbs_measure;

/// The number of measures.
enum { MBS_MEASURE_COUNT = 7 };

/// Returns the measure's JSON name, such as "retention".
MBS_API const char *mbs_measure_get_name(mbs_measure measure);

/// A mean with its confidence interval, at 95% unless stated otherwise. Undefined values are NaN.
typedef struct mbs_estimate {
    double mean, low, high;
} mbs_estimate;

/// One measure under one lesion.
typedef struct mbs_lesion_effect {
    mbs_estimate value[MBS_ARM_COUNT];
    /// The lesion minus each arm. That of MBS_ARM_SHAM has the 90% interval that inverts the test `p`;
    /// the others are paired differences.
    mbs_estimate difference[MBS_ARM_COUNT];
    mbs_estimate *dose; ///< Entry i has the fraction i / dose_count of the targets closed.
    double p;           ///< One-sided permutation test of the lesion against the external shams.
    double p_corrected; ///< `p` corrected for all lesions and measures.
} mbs_lesion_effect;

/// The trajectory of the first replicate.
typedef struct mbs_lesion_trajectory {
    float *member_positions; ///< Samples by cluster members by x, y.
    float *final_positions;  ///< x, y for every particle of the soup, at the last sample.
    uint8_t *closed;         ///< One flag per particle.
} mbs_lesion_trajectory;

/// One lesion and its controls.
typedef struct mbs_lesion {
    const char *name;                     ///< "active", "sensory", "internal" or "listed".
    const char *skipped;                  ///< The reason if the lesion was skipped, else NULL.
    uint32_t closed_count[MBS_ARM_COUNT]; ///< The number of particles that each arm closes.
    mbs_lesion_effect effect[MBS_MEASURE_COUNT];
    double *retention[MBS_ARM_COUNT]; ///< At each sample, averaged over the arm's runs.
    mbs_lesion_trajectory trajectory;
} mbs_lesion;

/// The maximum number of lesions: three roles and lesion.particles.
enum { MBS_MAX_LESIONS = 4 };

/// Every lesion of one snapshot.
typedef struct mbs_lesions {
    mbs_closure closure;
    uint32_t replicate_count, dose_count;
    uint32_t sham_count; ///< The number of external shams of each lesion.
    mbs_integrity cluster;
    size_t sample_count;      ///< The number of sample times; the first is the snapshot.
    double *sample_frame;     ///< Frames from the lesion to each sample.
    double *intact_retention; ///< At each sample, averaged over the replicates.
    mbs_lesion_trajectory intact_trajectory;
    size_t count;
    mbs_lesion lesion[MBS_MAX_LESIONS]; ///< Active, sensory, internal, then any listed set.
    void *memory;                       ///< Owns the arrays.
} mbs_lesions;

/// Returns whether the lesion ran and the measure is defined.
MBS_API bool mbs_lesion_measured(const mbs_lesion *lesion, mbs_measure measure);

/// Harm requires a corrected p of at most this level, and at least this loss: relative to
/// the controls, or absolute for synchrony and decoding, whose controls can be near 0.
#define MBS_LESION_ALPHA 0.05
#define MBS_LESION_MIN_EFFECT 0.05

/// Returns whether the lesion significantly harms a measure, against both the intact and sham arms.
MBS_API bool mbs_lesion_is_harmful(const mbs_lesion *lesion, mbs_measure measure);

/// Returns whether the lesion harms any measure.
MBS_API bool mbs_lesion_has_harm(const mbs_lesion *lesion);

/// Returns whether the smallest attainable corrected p is at most MBS_LESION_ALPHA.
MBS_API bool mbs_lesions_can_detect(const mbs_lesions *lesions);

/// The soup to lesion.
typedef struct mbs_lesion_input {
    const mbs_soup_config *soup;
    const mbs_soup_state *snapshot;
    const mbs_partition *partition;
    const mbs_decode_config *decode; ///< Read only if the decoder is refitted.
    bool is_decoding_detected;       ///< Whether lesion.decode = auto refits it.
} mbs_lesion_input;

/// Runs all lesions in parallel. The result is independent of the thread count.
/// @param progress May be NULL.
/// @param lesions Receives the result; free it with mbs_lesions_free.
MBS_API mbs_status mbs_lesions_run(const mbs_lesion_input *input, const mbs_lesion_config *config,
                                   const mbs_progress *progress, mbs_lesions *lesions, mbs_error *error);

/// Frees the arrays. Accepts a zeroed struct.
MBS_API void mbs_lesions_free(mbs_lesions *lesions);

#ifdef __cplusplus
}
#endif

/// Frames, histories and the dynamics.
#pragma once

#include "mbsoup/core.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// -------------------------------------------------------------------------------------------------
// Frames, and a ring buffer of the most recent ones. Every analysis reads a history, whether it
// was filled by a soup, a run file or imported tracks.

/// `source` influences `target`.
typedef struct mbs_edge {
    uint32_t source, target;
} mbs_edge;

/// A snapshot of a system. Arrays have one row per particle, ordered by particle index.
typedef struct mbs_frame {
    int64_t index;            ///< The number of frames simulated; 0 for the initial state.
    uint32_t particle_count;  ///< The row count of each array.
    uint32_t dimension_count; ///< Columns of position and velocity: 2 or 3.
    uint32_t state_count;     ///< Columns of chemistry: 3 in Friston's soup, and possibly 0.
    float light;              ///< The stimulus s during this frame, of unit variance.
    float box_size;           ///< Side length of a periodic box centred on the origin, or 0.
    const float *position;    ///< Not wrapped into the box, so differences are displacements.
    const float *velocity;    ///< NULL if unknown.
    const float *chemistry;   ///< NULL if there are no chemical states.
    const uint8_t *closed;    ///< 1 for a closed particle; NULL if unknown.
    const mbs_edge *edges;    ///< Unique influences, sorted by target and then source.
    size_t edge_count;
    bool has_stimulus;         ///< Whether `light` influences the particles whose x exceeds MBS_LIGHT_EDGE.
    float interaction_range;   ///< soup.range, or 0 if unknown.
    uint32_t observable_count; ///< Columns of observables.
    const float *observables;  ///< The values of the model's `observe` statements; NULL if it has none.
} mbs_frame;

/// Receives each frame, which is valid during the call. Any status but MBS_OK stops the run.
typedef mbs_status (*mbs_frame_callback)(void *context, const mbs_frame *frame, mbs_error *error);

/// A ring buffer of copies of the most recent frames.
typedef struct mbs_history mbs_history;

/// Creates an empty history. Release it with mbs_history_destroy.
/// @param capacity The maximum number of frames retained; at least 1.
MBS_API mbs_status mbs_history_create(size_t capacity, mbs_history **history, mbs_error *error);

/// Destroys a history. Accepts NULL.
MBS_API void mbs_history_destroy(mbs_history *history);

/// Appends a copy of `frame`, evicting the oldest frame if the history is full. It is an
/// mbs_frame_callback.
/// @param context The mbs_history.
MBS_API mbs_status mbs_history_append(void *context, const mbs_frame *frame, mbs_error *error);

/// Discards all but the oldest `count` frames.
MBS_API void mbs_history_truncate(mbs_history *history, size_t count);

/// Returns the maximum number of frames retained.
MBS_API size_t mbs_history_get_capacity(const mbs_history *history);

/// Returns the number of frames stored.
MBS_API size_t mbs_history_get_count(const mbs_history *history);

/// Returns a stored frame, valid until it is evicted or discarded.
/// @param index From 0, the oldest, to one less than the number of frames stored.
MBS_API const mbs_frame *mbs_history_get_frame(const mbs_history *history, size_t index);

/// Returns the newest frame. The history must not be empty.
MBS_API const mbs_frame *mbs_history_get_last_frame(const mbs_history *history);

/// Applies the minimum-image convention to a coordinate `difference`; the identity if `box_size` is
/// 0.
MBS_API double mbs_apply_minimum_image(double box_size, double difference);

// -------------------------------------------------------------------------------------------------
// The simulation. A configuration and a seed give the same bits on every processor and thread
// count. docs/model.md has the equations.

/// The light stimulus acts on particles whose x exceeds this.
#define MBS_LIGHT_EDGE 2.5

/// The interactions that a closed particle does not transmit.
typedef enum mbs_closure : int32_t {
    MBS_CLOSURE_ALL,       ///< Its chemistry and its forces.
    MBS_CLOSURE_CHEMISTRY, ///< Its chemistry alone.
} mbs_closure;

/// The boundary condition.
typedef enum mbs_boundary : int32_t {
    MBS_BOUNDARY_WELL,     ///< A quadratic well.
    MBS_BOUNDARY_PERIODIC, ///< A periodic square or cube.
} mbs_boundary;

/// The distribution of the particles' rates, with U uniform on (0, 1).
typedef enum mbs_rates : int32_t {
    MBS_RATES_SKEWED,  ///< 1 - exp(-4U)
    MBS_RATES_UNIFORM, ///< rate_min + rate_spread U
} mbs_rates;

/// The integration method.
typedef enum mbs_integrator : int32_t {
    MBS_INTEGRATOR_EULER,    ///< Forward Euler, as published.
    MBS_INTEGRATOR_LEAPFROG, ///< Semi-implicit in velocity; converges at a longer step.
} mbs_integrator;

/// Which steps of a frame contribute to its influences.
typedef enum mbs_sampling : int32_t {
    MBS_SAMPLING_EVERY_STEP,
    MBS_SAMPLING_LAST_STEP, ///< As SPM does; it misses contacts between frames.
} mbs_sampling;

/// The limits of a model written as equations (docs/models.md).
enum {
    MBS_MODEL_TEXT_SIZE = 16384, ///< Bytes of text, with its terminator.
    MBS_NAME_SIZE = 32,          ///< Bytes of a name, with its terminator.
    MBS_MAX_MODEL_PARAMETERS = 64,
    MBS_MAX_STATES = 32,
    MBS_MAX_CONSTANTS = 16,
    MBS_MAX_SPECIES = 16,
    MBS_MAX_OBSERVABLES = 16,
};

/// A parameter that a model declares. Only `value` may be edited.
typedef struct mbs_model_parameter {
    double value;
    double initial, min, max;
    uint32_t text_begin, text_end; ///< The bytes of the model's text that give `initial`.
    char key[8 + MBS_NAME_SIZE];   ///< "model.NAME"
    char help[80];
} mbs_model_parameter;

/// A model's text and parameters, set by mbs_soup_config_set_model. It holds no pointer, so it can
/// be copied by assignment.
typedef struct mbs_model {
    char text[MBS_MODEL_TEXT_SIZE]; ///< Empty for Friston's equations.
    int32_t first_line;             ///< The line number of `text` in error messages.
    uint32_t parameter_count;
    uint64_t used_settings; ///< Bit k is set if the equations read row k of mbs_soup_params.
    mbs_model_parameter parameters[MBS_MAX_MODEL_PARAMETERS];
} mbs_model;

/// A soup's settings; mbs_soup_params describes each.
typedef struct mbs_soup_config {
    int32_t particles;
    double noise;
    mbs_closure closure;
    double closed_fraction;
    mbs_boundary boundary;
    double well, spread, density;
    mbs_sampling sampling;

    double base, light, mix, rayleigh, drive1, drive23, diffusion;
    mbs_rates rates;
    double rate_min, rate_spread;

    int32_t force_law; ///< Always 0, the published law.
    int32_t component;
    double gain, decay, offset, swell, motility;

    int32_t frames;
    double frame;
    int32_t substeps;
    mbs_integrator integrator;

    int32_t dimensions;
    double range, friction, sigma, beta;
    mbs_model model;
} mbs_soup_config;

/// The rows for the sections soup, chemistry, force and time.
MBS_API extern const mbs_param mbs_soup_params[];

/// Returns the default parameters, which are those of `friston2013`.
MBS_API mbs_soup_config mbs_soup_get_default_config(void);

/// Replaces the equations by `text`, the content of a setup file's section [model]; "" restores
/// Friston's. A model that does not extend Friston's also sets soup.closed to 0.
/// @return MBS_BAD_INPUT, with the line and column, for an invalid model. `config` is then unchanged.
MBS_API mbs_status mbs_soup_config_set_model(mbs_soup_config *config, const char *text, mbs_error *error);

/// The number of columns in each array of a state.
typedef struct mbs_soup_shape {
    uint32_t dimension_count, state_count, constant_count;
} mbs_soup_shape;

/// The columns of a soup's states and frames, and their names.
typedef struct mbs_soup_layout {
    mbs_soup_shape shape;
    uint32_t species_count; ///< If not 0, the first constant is the index of the particle's species.
    uint32_t observable_count;
    bool is_inertial;     ///< Whether velocity is a state. If not, it holds dp/dt in the last step.
    bool extends_friston; ///< Also true for Friston's own equations.
    char state_names[MBS_MAX_STATES][MBS_NAME_SIZE];
    char constant_names[MBS_MAX_CONSTANTS][MBS_NAME_SIZE];
    char species_names[MBS_MAX_SPECIES][MBS_NAME_SIZE];
    char observable_names[MBS_MAX_OBSERVABLES][MBS_NAME_SIZE];
} mbs_soup_layout;

/// Gets the layout of the configuration's model.
MBS_API mbs_status mbs_soup_get_layout(const mbs_soup_config *config, mbs_soup_layout *layout, mbs_error *error);

/// Returns the standard deviation of the initial positions in a well, with "auto" resolved.
MBS_API double mbs_soup_get_initial_spread(const mbs_soup_config *config);

/// Estimates the number of influences in the first frame.
MBS_API double mbs_soup_estimate_influence_count(const mbs_soup_config *config);

/// Validates each parameter's range, the model, the box size and the estimated influence count.
MBS_API mbs_status mbs_soup_config_check(const mbs_soup_config *config, mbs_error *error);

/// Returns the stiffness of the well, with "auto" resolved, or 0 in a periodic box.
MBS_API double mbs_soup_get_well_stiffness(const mbs_soup_config *config);

/// Returns the side length of the periodic box, or 0 in a well.
MBS_API double mbs_soup_get_box_size(const mbs_soup_config *config);

/// The complete state of a soup between two frames. Callers may edit it: a lesion is a saved state
/// with more particles closed. Arrays have one row per particle.
typedef struct mbs_soup_state {
    uint32_t particle_count;
    uint64_t seed;    ///< Noise is a function of (seed, stream, frame, step, particle).
    uint64_t stream;  ///< Initially 0; another value selects independent noise and light.
    int64_t frame;    ///< The number of frames simulated.
    double light[2];  ///< The stimulus filter's two stages; the second is s.
    double *position; ///< x, y and, in three dimensions, z.
    float *velocity;  ///< Likewise.
    float *chemistry; ///< The model's states: q1, q2, q3 in Friston's soup.
    float *rate;      ///< The model's per-particle constants: the rate in Friston's soup.
    uint8_t *closed;
    mbs_soup_shape shape;
} mbs_soup_state;

/// Allocates a zeroed state. Release it with mbs_soup_state_free.
MBS_API mbs_status mbs_soup_state_allocate(uint32_t particle_count, mbs_soup_shape shape, mbs_soup_state *state,
                                           mbs_error *error);

/// Allocates a copy of `source`. Release it with mbs_soup_state_free.
MBS_API mbs_status mbs_soup_state_clone(const mbs_soup_state *source, mbs_soup_state *state, mbs_error *error);

/// As mbs_soup_state_allocate, with the shape of Friston's soup in two dimensions.
MBS_API mbs_status mbs_soup_state_create(uint32_t particle_count, mbs_soup_state *state, mbs_error *error);

/// Allocates and samples the initial state for `seed`. Release it with mbs_soup_state_free.
MBS_API mbs_status mbs_soup_state_sample(const mbs_soup_config *config, uint64_t seed, mbs_soup_state *state,
                                         mbs_error *error);

/// Copies between two allocated states with the same particle count and shape.
MBS_API void mbs_soup_state_copy(const mbs_soup_state *source, mbs_soup_state *destination);

/// Frees a state's arrays. Accepts a zeroed struct.
MBS_API void mbs_soup_state_free(mbs_soup_state *state);

/// Returns a particle's index into `layout->species_names`, or 0 if the model has no species.
MBS_API uint32_t mbs_soup_state_get_species(const mbs_soup_state *state, const mbs_soup_layout *layout,
                                            size_t particle);

/// Enumerates a state's arrays: position, velocity, chemistry, rate and closed.
/// @return false if `index` is past the last array.
MBS_API bool mbs_soup_state_get_array(const mbs_soup_state *state, size_t index, mbs_array *array);

/// Evaluates the model's statement `observe NAME = ...` on each particle of each frame.
/// @param state Any state of the same run, for its constants.
/// @param output Receives `frame_count` rows of one value per particle.
MBS_API mbs_status mbs_soup_compute_observable(const mbs_soup_config *config, const mbs_soup_state *state,
                                               const char *name, const mbs_frame *const *frames, size_t frame_count,
                                               float *output, mbs_error *error);

/// A running simulation. Different soups may run concurrently on different threads. A large soup
/// uses several threads itself, unless it is created inside an OpenMP parallel region.
typedef struct mbs_soup mbs_soup;

/// Creates a soup in the initial state for `seed`. Release it with mbs_soup_destroy.
MBS_API mbs_status mbs_soup_create(const mbs_soup_config *config, uint64_t seed, mbs_soup **soup, mbs_error *error);

/// Creates a soup from a state of `config->particles` particles. With the configuration under which
/// the state was saved, the trajectory continues bit for bit.
MBS_API mbs_status mbs_soup_restore(const mbs_soup_config *config, const mbs_soup_state *state, mbs_soup **soup,
                                    mbs_error *error);

/// Destroys a soup. Accepts NULL.
MBS_API void mbs_soup_destroy(mbs_soup *soup);

/// Returns the soup's configuration, valid until the soup is destroyed.
MBS_API const mbs_soup_config *mbs_soup_get_config(const mbs_soup *soup);

/// Returns the shape of the soup's states.
MBS_API mbs_soup_shape mbs_soup_get_shape(const mbs_soup *soup);

/// Enumerates the arrays of the soup's current state, as mbs_soup_state_get_array does. They are
/// valid until the soup is destroyed, and hold the state at the most recent call.
/// @return MBS_NOT_APPLICABLE if `index` is past the last array.
MBS_API mbs_status mbs_soup_get_array(mbs_soup *soup, size_t index, mbs_array *array, mbs_error *error);

/// Copies the soup's state to an allocated state with the same particle count and shape.
MBS_API void mbs_soup_save(const mbs_soup *soup, mbs_soup_state *state);

/// Replaces the soup's state.
/// @return MBS_BAD_INPUT if the particle count or shape differs, or a value is out of range.
MBS_API mbs_status mbs_soup_load(mbs_soup *soup, const mbs_soup_state *state, mbs_error *error);

/// Simulates `frame_count` more frames.
/// @param callback Receives each frame. If NULL, influences are not collected, which is faster.
/// @return MBS_BLOWUP on divergence, after which the soup is invalid until mbs_soup_load.
MBS_API mbs_status mbs_soup_run(mbs_soup *soup, int64_t frame_count, mbs_frame_callback callback, void *context,
                                mbs_error *error);

/// Returns the current frame, valid until the soup next changes. It has edges only if the last
/// mbs_soup_run had a callback.
MBS_API const mbs_frame *mbs_soup_get_frame(mbs_soup *soup);

/// Computes the noise-free time derivative.
/// @param flow Receives a row per particle: the position, the velocity if it is a state, and the
///             states. In Friston's soup these are x, y, vx, vy, q1, q2, q3.
MBS_API mbs_status mbs_soup_compute_flow(mbs_soup *soup, float *flow, mbs_error *error);

/// Gets the name of the kernel selected for this processor: "baseline", "avx2" or "avx512". The
/// environment variable MBSOUP_ISA overrides the selection.
MBS_API mbs_status mbs_soup_get_kernel_name(const char **name, mbs_error *error);

#ifdef __cplusplus
}
#endif

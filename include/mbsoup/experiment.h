/// Setups, and experiments that run a sequence of stages on them.
#pragma once

#include "mbsoup/blanket.h"
#include "mbsoup/core.h"
#include "mbsoup/decode.h"
#include "mbsoup/lesion.h"
#include "mbsoup/soup.h"

#ifdef __cplusplus
extern "C" {
#endif

// -------------------------------------------------------------------------------------------------
// A setup: every setting of one experiment. With a seed, it determines the result.

/// Storage for one stage's settings, which are read and written by key.
typedef union mbs_stage_config {
    unsigned char bytes[2 * MBS_PARAM_TEXT_SIZE + 128];
    double alignment;
} mbs_stage_config;

/// Every stage's settings.
typedef struct mbs_setup {
    char name[MBS_PARAM_TEXT_SIZE]; ///< The preset or file that it came from; not a setting.
    struct {
        char credit[MBS_PARAM_TEXT_SIZE];  ///< Attribution of the model.
        char summary[MBS_PARAM_TEXT_SIZE]; ///< One-line description.
        char state[MBS_PARAM_TEXT_SIZE];   ///< Origin of an initial state that was not sampled, or empty.
    } about;
    char stages[MBS_PARAM_TEXT_SIZE]; ///< experiment.stages
    mbs_decode_switch pdf;            ///< experiment.pdf
    mbs_soup_config soup;
    mbs_tracks_config tracks;
    mbs_blanket_config blanket;
#define MBS_STAGE(ID, name, input) mbs_stage_config name;
#include "mbsoup/stages.def"
    mbs_decode_config decode;
    mbs_lesion_config lesion;
} mbs_setup;

/// The table of all settings, whose offsets are into an mbs_setup.
MBS_API extern const mbs_param_group mbs_setup_params[];

/// The subsets that apply to tracks and to a graph.
MBS_API extern const mbs_param_group mbs_setup_params_for_tracks[];
MBS_API extern const mbs_param_group mbs_setup_params_for_graph[];

/// Returns the default setup, which is the soup `friston2013` without a name or credit.
MBS_API mbs_setup mbs_setup_get_default(void);

/// Allocates a default setup, for callers that do not know the size of mbs_setup.
MBS_API mbs_status mbs_setup_create(mbs_setup **setup, mbs_error *error);

/// Frees a setup from mbs_setup_create. `setup` may be NULL.
MBS_API void mbs_setup_destroy(mbs_setup *setup);

/// Returns the key of setting `index`, such as "soup.noise", or NULL past the last.
MBS_API const char *mbs_setup_get_key(size_t index);

/// As mbs_setup_get_key, for the settings that apply to `setup`, with its model's parameters.
MBS_API const char *mbs_setup_get_active_key(const mbs_setup *setup, size_t index);

/// Parses, validates and stores one setting, as --set does. On failure the setup is unchanged.
MBS_API mbs_status mbs_setup_set_value(mbs_setup *setup, const char *key, const char *value, mbs_error *error);

/// Formats one setting as text that mbs_setup_set_value reads back exactly.
MBS_API mbs_status mbs_setup_get_value(const mbs_setup *setup, const char *key, char value[MBS_PARAM_TEXT_SIZE],
                                       mbs_error *error);

/// Validates the range of each setting, and the lists in text settings.
MBS_API mbs_status mbs_setup_check(const mbs_setup *setup, mbs_error *error);

// -------------------------------------------------------------------------------------------------
// An experiment: a sequence of stages, which docs/experiment.md describes.
//
//   mbs_experiment *experiment;
//   mbs_experiment_create(&setup, seed, &experiment, &error);
//   mbs_experiment_run(experiment, NULL, &error);
//   ... experiment->blanket.partition.count[MBS_ROLE_SENSORY] ...
//   mbs_experiment_destroy(experiment);
//
//
// mbs_experiment_run changes two settings for the whole process: it turns off GSL's error handler,
// which would abort, and limits OpenBLAS to one thread, so that results are reproducible.

/// The stages, in the order in which they run.
typedef enum mbs_stage {
    MBS_STAGE_SIMULATE,
    MBS_STAGE_BLANKET,
    MBS_STAGE_DECODE,
    MBS_STAGE_LESION,
#define MBS_STAGE(ID, name, input) MBS_STAGE_##ID,
#include "mbsoup/stages.def"
    MBS_STAGE_COUNT,
} mbs_stage;

/// Returns the stage's name in experiment.stages.
MBS_API const char *mbs_stage_get_name(mbs_stage stage);

/// The outcome of a stage. If it was not selected, `ran` is false and `skipped` is empty.
typedef struct mbs_stage_outcome {
    bool ran;          ///< Whether its result is valid.
    char skipped[512]; ///< The reason why it could not run.
    void *result;      ///< Opaque; read it as JSON or as named arrays.
} mbs_stage_outcome;

/// An experiment and its results. Fields are read-only unless stated otherwise.
typedef struct mbs_experiment {
    mbs_setup setup;
    uint64_t seed;
    mbs_history *history; ///< The most recent frames, as many as the stages read.
    mbs_soup_state state; ///< The soup at the history's last frame; no particles if there is none.
    /// The particles' names, or NULL for their indices. The caller sets and owns them.
    const char *const *names;
    const char *state_name; ///< Likewise for their first state, if it is not the soup's q1.
    mbs_stage_outcome stage[MBS_STAGE_COUNT];
    mbs_blanket blanket; ///< Without frames, the caller may move a graph into it.
    mbs_decoding decoding;
    mbs_lesions lesions;
    const struct mbs_observations *observations; ///< The input while mbs_discover runs; otherwise NULL.
} mbs_experiment;

/// Callbacks of a running experiment. Every field may be zero.
typedef struct mbs_experiment_hooks {
    mbs_progress progress;
    void *context;               ///< For `on_frame`, which runs on the caller's thread.
    mbs_frame_callback on_frame; ///< Receives each simulated frame, including frame 0.
} mbs_experiment_hooks;

/// Returns the number of most recent frames that the selected stages read.
MBS_API size_t mbs_experiment_count_required_frames(const mbs_setup *setup);

/// The limits of an experiment's history: particles times frames, and total influences.
enum { MBS_MAX_HISTORY_PARTICLE_FRAMES = 150000000, MBS_MAX_HISTORY_INFLUENCES = 1000000000 };

/// Validates a setup, and checks that the history that it requires is within the limits.
MBS_API mbs_status mbs_experiment_check(const mbs_setup *setup, mbs_error *error);

/// Creates an experiment on the soup that `seed` generates. `setup` is copied.
MBS_API mbs_status mbs_experiment_create(const mbs_setup *setup, uint64_t seed, mbs_experiment **experiment,
                                         mbs_error *error);

/// Creates an experiment from existing frames.
/// @param history The experiment takes ownership of it, even on failure.
/// @param state The soup at the last frame, which is copied and later advanced to time.frames. If
///              it is NULL, as for tracks, the stages that require a soup are skipped.
MBS_API mbs_status mbs_experiment_resume(const mbs_setup *setup, mbs_history *history, const mbs_soup_state *state,
                                         mbs_experiment **experiment, mbs_error *error);

/// Runs the selected stages. Call it once per experiment. If the progress callback cancels it,
/// mbs_experiment_resume can continue from its history and state.
/// @param hooks May be NULL.
MBS_API mbs_status mbs_experiment_run(mbs_experiment *experiment, const mbs_experiment_hooks *hooks, mbs_error *error);

/// Returns the table of the settings that apply to the experiment's input: soup, tracks or graph.
MBS_API const mbs_param_group *mbs_experiment_get_params(const mbs_experiment *experiment);

/// Formats the results of all stages as the JSON of result.json.
/// @param text Receives a UTF-8 string, for mbs_string_free.
MBS_API mbs_status mbs_experiment_format_json(const mbs_experiment *experiment, char **text, mbs_error *error);

/// Enumerates the arrays of the stages that ran. Each is named STAGE.NAME, such as "blanket.roles",
/// and is valid until the experiment is destroyed.
/// @return false if `index` is past the last array.
MBS_API bool mbs_experiment_get_array(const mbs_experiment *experiment, size_t index, mbs_array *array);

/// Finds an array by name. Returns MBS_BAD_INPUT, and lists the names, if there is no such array.
MBS_API mbs_status mbs_experiment_find_array(const mbs_experiment *experiment, const char *name, mbs_array *array,
                                             mbs_error *error);

/// Frees an experiment, which may be NULL.
MBS_API void mbs_experiment_destroy(mbs_experiment *experiment);

#ifdef __cplusplus
}
#endif

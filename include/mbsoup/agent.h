/// Active-inference engines, the built-in agents, and agent model files.
#pragma once

#include "mbsoup/core.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// -------------------------------------------------------------------------------------------------
// Generalised filtering with action: predictive coding in generalised coordinates of motion.
//
// A world with state X moves as dX/dt = F(X, c, a) and gives sensations G(X, c), where c follows a
// script and a is the agent's action. The agent believes that dx/dt = f(x, v), that it will sense
// g(x, v), and that its hidden causes v lie near eta(x). Belief and action descend one free
// energy. For a hierarchy, stack the levels' states in x and let eta hand each level down to the
// next.

/// The maximum numbers of states, causes or actions, and of sensory channels.
enum { MBS_FILTER_MAX_STATES = 256, MBS_FILTER_MAX_SENSES = 4096 };

/// The inputs and outputs of one evaluation of the equations. Outputs are zero on entry.
typedef struct mbs_filter_point {
    const double *state;    ///< X or x.
    const double *cause;    ///< c or v.
    const double *action;   ///< a; world only. It may affect the flow, not the sensation.
    double *flow;           ///< F or f.
    double *sensation;      ///< G or g.
    double *expected_cause; ///< eta; agent only.
} mbs_filter_point;

/// A set of equations. They are differentiated numerically.
typedef void (*mbs_filter_equations)(void *context, const mbs_filter_point *point);

/// The generative process (world) and the generative model (agent).
typedef struct mbs_filter_model {
    size_t world_states, world_causes, actions, senses; ///< The sizes of X, c, a and G.
    size_t states, causes;                              ///< The sizes of x and v.
    mbs_filter_equations world;                         ///< F and G.
    mbs_filter_equations agent;                         ///< f, g and eta.
    /// Writes c at `step` (from 1, and up to two steps ahead of the current one). NULL for zero.
    void (*script)(void *context, int64_t step, double *cause);
    void *context; ///< Passed to the three callbacks.
} mbs_filter_model;

/// A world and its agent at one step. Every array starts at zero. The caller sets the states and
/// precisions before the first step, and may change them between any two.
typedef struct mbs_filter {
    mbs_filter_model model;
    double *world;            ///< X.
    double *action;           ///< a.
    double *belief;           ///< x, then v.
    double *motion_precision; ///< Of each flow in f.
    double *sense_precision;  ///< Of each sensory channel.
    double *cause_precision;  ///< Of each hidden cause.
    double *action_gain;      ///< How strongly each channel's error drives action.

    int64_t step;                 ///< The number of completed steps.
    const double *sensation;      ///< The sensory input.
    const double *sense_error;    ///< The sensory prediction error.
    double free_energy;           ///< Up to a constant that depends on the precisions.
    struct mbs_filter_work *work; ///< Private.
} mbs_filter;

/// Creates a filter at step 0.
MBS_API mbs_status mbs_filter_create(const mbs_filter_model *model, mbs_filter **filter, mbs_error *error);

/// Frees the filter. Accepts NULL.
MBS_API void mbs_filter_destroy(mbs_filter *filter);

/// Integrates world, belief and action over one time unit (except at the first step), then updates
/// the sensation and the errors. It does not allocate.
/// @return MBS_BLOWUP if a value is not finite.
MBS_API mbs_status mbs_filter_step(mbs_filter *filter, mbs_error *error);

/// Zeroes the time derivatives of the belief and discards the pending increment.
MBS_API void mbs_filter_reset_derivatives(mbs_filter *filter);

/// Returns the norm of the prediction error on `count` channels from `first`, in standard
/// deviations.
MBS_API double mbs_filter_get_error_norm(const mbs_filter *filter, size_t first, size_t count);

/// Returns half the log determinant of the posterior precision at `belief` (x, then v), which does
/// not depend on the sensation. NaN if that precision is not positive definite.
MBS_API double mbs_filter_certainty(mbs_filter *filter, const double *belief);

// -------------------------------------------------------------------------------------------------
// Discrete active inference: exact inference, planning by expected free energy, and learning.
//
// States are a product of factors, and outcomes come in modalities. A joint state or joint action
// is one index, in which the last factor changes fastest. Matrices are stored row by row, and
// their columns sum to one. Everything counts from 0.

/// Limits on a model, and the outcome value of an unobserved modality.
enum {
    MBS_DISCRETE_MAX_PARTS = 8,       ///< Factors, and modalities.
    MBS_DISCRETE_MAX_STATES = 4096,   ///< Joint states; also joint outcomes, and policies.
    MBS_DISCRETE_MAX_STEPS = 100000,  ///< In a trial.
    MBS_DISCRETE_MAX_TABLE = 1 << 22, ///< Elements in any one table of a model or planner.
    MBS_DISCRETE_UNOBSERVED = -1,
};

/// Conditional probability tables, with Dirichlet counts if they are learned.
typedef struct mbs_dirichlet {
    size_t tables, rows, columns;
    double *probability; ///< [table][row][column]
    double *count;       ///< The same shape; used only if `learned`.
    bool learned;        ///< Set by mbs_dirichlet_apply_counts.
} mbs_dirichlet;

/// Marks the tables as learned, and sets `probability` to the column-normalised `count`.
MBS_API void mbs_dirichlet_apply_counts(mbs_dirichlet *dirichlet);

/// The sizes of a model. A list ends at its first zero.
typedef struct mbs_discrete_shape {
    size_t states[MBS_DISCRETE_MAX_PARTS];   ///< Of each factor.
    size_t actions[MBS_DISCRETE_MAX_PARTS];  ///< Of each factor; 0 counts as 1.
    size_t outcomes[MBS_DISCRETE_MAX_PARTS]; ///< Of each modality.
    size_t steps;                            ///< Observations in a trial.
    /// Actions in a policy. With steps - 1 a policy spans the trial; with fewer, the agent looks
    /// that far ahead at every step.
    size_t depth;
    size_t policies; ///< 0 for every sequence of actions.
} mbs_discrete_shape;

/// A generative model. The caller fills in the tables.
typedef struct mbs_discrete_model {
    mbs_discrete_shape shape;
    size_t factors, modalities;
    size_t states, actions, outcomes;          ///< Joint.
    mbs_dirichlet A[MBS_DISCRETE_MAX_PARTS];   ///< Of each modality: [outcome][joint state].
    mbs_dirichlet B[MBS_DISCRETE_MAX_PARTS];   ///< Of each factor: [action][next state][state].
    double *C[MBS_DISCRETE_MAX_PARTS];         ///< Of each modality: unnormalised log preferences.
    mbs_dirichlet D[MBS_DISCRETE_MAX_PARTS];   ///< Of each factor: the initial state.
    double *E;                                 ///< The prior over policies; initially uniform.
    uint32_t *policies;                        ///< Joint actions: [policy][depth].
    double *C_by_step[MBS_DISCRETE_MAX_PARTS]; ///< Of each modality: [step][outcome], added to C; or NULL.
} mbs_discrete_model;

/// Allocates a modality's `C_by_step`, zeroed, for preferences that change during a trial.
MBS_API mbs_status mbs_discrete_add_step_preferences(mbs_discrete_model *model, size_t modality, mbs_error *error);

/// Creates a model with A, B, C and D zero.
/// @return MBS_BAD_INPUT, before any allocation, if `shape` exceeds the limits.
MBS_API mbs_status mbs_discrete_create(const mbs_discrete_shape *shape, mbs_discrete_model **model, mbs_error *error);

/// Creates a deep copy.
MBS_API mbs_status mbs_discrete_copy(const mbs_discrete_model *model, mbs_discrete_model **copy, mbs_error *error);

/// Frees the object. Accepts NULL.
MBS_API void mbs_discrete_destroy(mbs_discrete_model *model);

/// Returns the index along `axis` of a joint index over `sizes`, such as shape.states.
MBS_API size_t mbs_discrete_unravel_index(const size_t sizes[MBS_DISCRETE_MAX_PARTS], size_t joint, size_t axis);

/// Writes the marginal of each factor, concatenated, and returns their total length.
MBS_API size_t mbs_discrete_marginals(const mbs_discrete_model *model, const double *belief, double *marginals);

/// Writes the joint prior before the first observation.
MBS_API void mbs_discrete_initial(const mbs_discrete_model *model, double *belief);

/// Writes the probability of `outcomes` (one per modality) in each joint state.
MBS_API void mbs_discrete_likelihood(const mbs_discrete_model *model, const int32_t *outcomes, double *likelihood);

/// Filtering: replaces the prior in `belief` by the exact posterior.
/// @return The surprise in nats. It is infinite if the outcomes have zero prior probability;
/// `belief` is then the normalised likelihood.
MBS_API double mbs_discrete_observe(const mbs_discrete_model *model, const int32_t *outcomes, double *belief);

/// Prediction: advances `belief` by one step under a joint action.
MBS_API void mbs_discrete_predict(const mbs_discrete_model *model, size_t action, double *belief);

/// Writes the predictive distribution of a modality's outcomes under `belief`.
MBS_API void mbs_discrete_expect(const mbs_discrete_model *model, size_t modality, const double *belief,
                                 double *probabilities);

/// Smoothing: replaces filtered `beliefs`, [step][state], by the posteriors given all outcomes.
/// @param outcomes [step][modality].
/// @param actions The joint actions between the steps, or NULL for action 0.
MBS_API void mbs_discrete_smooth(const mbs_discrete_model *model, size_t steps, const int32_t *outcomes,
                                 const uint32_t *actions, double *beliefs);

/// Returns the variational free energy of `belief`. Its minimum, at the posterior, is the surprise.
MBS_API double mbs_discrete_free_energy(size_t states, const double *prior, const double *likelihood,
                                        const double *belief);

/// Takes one descent step on the free energy. A `rate` of 1 reaches the posterior.
MBS_API void mbs_discrete_descend(size_t states, const double *prior, const double *likelihood, double rate,
                                  double *belief);

/// The algorithm for state and policy inference.
typedef enum mbs_scheme : int32_t {
    MBS_SCHEME_PLAIN, ///< Exact filtering, and a fixed precision, as in pymdp.
    /// Marginal message passing under each policy, with an inferred precision, as in SPM. Its
    /// policies must span the trial.
    MBS_SCHEME_SPM,
} mbs_scheme;

/// A planner's settings. All but the scheme may change between steps.
typedef struct mbs_planner_config {
    mbs_scheme scheme;
    double precision; ///< Gamma, or under SPM's scheme its prior expectation.
    double tau;       ///< The time constant of SPM's message passing; 4 is usual.
    bool novelty;     ///< Whether information gain about A and D enters the expected free energy.
} mbs_planner_config;

/// The evaluation of one policy. Lower expected free energy is better.
typedef struct mbs_policy_score {
    bool active;                 ///< False once pruned; the other fields are then stale.
    double information;          ///< Expected information gain about the states.
    double novelty;              ///< Expected information gain about the parameters.
    double value;                ///< The expected log preference of its outcomes.
    double expected_free_energy; ///< Minus the sum of those three.
    double free_energy;          ///< Of the outcomes so far; zero under the plain scheme.
} mbs_policy_score;

/// The state of a planning agent after its last observation.
typedef struct mbs_planner {
    mbs_discrete_model *model; ///< Borrowed. Learning updates it, and the caller may.
    mbs_planner_config config;
    size_t time;                   ///< Observations so far in this trial.
    double *beliefs;               ///< [step][joint state]; smoothed at the end of a trial.
    mbs_policy_score *scores;      ///< Of each policy.
    double *policy_posterior;      ///< Of each policy.
    double *action_posterior;      ///< Of each joint action; zero at a trial's last step.
    double precision;              ///< Gamma.
    double surprise;               ///< Of the last outcomes, under the prediction.
    double free_energy;            ///< Of the trial so far.
    struct mbs_planner_work *work; ///< Private.
} mbs_planner;

/// Creates a planner at the start of a trial. `model` must outlive it.
MBS_API mbs_status mbs_planner_create(mbs_discrete_model *model, const mbs_planner_config *config,
                                      mbs_planner **planner, mbs_error *error);

/// Frees the object. Accepts NULL.
MBS_API void mbs_planner_destroy(mbs_planner *planner);

/// Updates the beliefs and evaluates the policies. After a trial's last step it updates the
/// Dirichlet counts, and the next call starts a new trial.
/// @param action The joint action since the last observation; ignored at a trial's first step.
/// @param outcomes One per modality, or MBS_DISCRETE_UNOBSERVED.
MBS_API void mbs_planner_observe(mbs_planner *planner, size_t action, const int32_t *outcomes);

/// Returns a policy's remaining actions; there are none at a trial's last step.
MBS_API const uint32_t *mbs_planner_actions(const mbs_planner *planner, size_t policy);

// -------------------------------------------------------------------------------------------------
// The canonical neural network of Isomura, Shimazaki and Friston (2022): an input drives a
// recurrent middle layer of rate neurons, whose previous rates drive an output layer. Activity and
// Hebbian plasticity descend one cost, which is a variational free energy: rates are posteriors,
// synapses are likelihoods, and the constant parts of the thresholds are log priors.

/// The maximum number of units in a layer.
enum { MBS_NETWORK_MAX_UNITS = 1024 };

/// Layer sizes and initial synapses. A synapse is four co-occurrence counts of its presynaptic and
/// postsynaptic unit being on or off; higher initial counts give slower learning.
typedef struct mbs_network_config {
    size_t inputs, states, decisions; ///< Units in the input, middle and output layers.
    double sensory_count;             ///< From input to middle.
    double matching_count;            ///< The same, for input i agreeing with state i.
    double recurrent_count;           ///< From middle to middle.
    double policy_count;              ///< From middle to output.
    const double *decision_prior;     ///< Of each output unit, in (0, 1). A state's prior is 1/2.
    /// Middle-layer rates within this distance of earlier rates in the episode reuse the cached
    /// synaptic input. Zero is exact.
    double tolerance;
} mbs_network_config;

/// A network after its last step.
typedef struct mbs_network {
    size_t inputs, states, decisions;
    const float *state;            ///< The middle layer's rates.
    const float *output;           ///< The output layer's rates.
    size_t decision;               ///< The index of the sampled output unit.
    struct mbs_network_work *work; ///< Private.
} mbs_network;

/// Creates a network at the start of an episode.
MBS_API mbs_status mbs_network_create(const mbs_network_config *config, mbs_network **network, mbs_error *error);

/// Frees the network. Accepts NULL.
MBS_API void mbs_network_destroy(mbs_network *network);

/// Sets both layers to their fixed points and samples a decision.
/// @param input One value in [0, 1] per input unit.
/// @param uniform A uniform random number in (0, 1).
MBS_API void mbs_network_step(mbs_network *network, const float *input, double uniform);

/// Applies a `risk` in [0, 1] to the steps since the last call: below 0.5 it strengthens their
/// decisions, above 0.5 it weakens them. The weights change at the next mbs_network_begin.
MBS_API void mbs_network_reinforce(mbs_network *network, double risk);

/// Starts an episode: recomputes the weights from the counts, and resets the rates to 0.5.
MBS_API void mbs_network_begin(mbs_network *network);

/// Returns the neural cost of the last step, from rates, weights and thresholds.
MBS_API double mbs_network_cost(const mbs_network *network, double risk);

/// Returns the free energy of the last step, from posteriors, likelihoods and priors.
MBS_API double mbs_network_free_energy(const mbs_network *network, double risk);

/// Writes the maximum-likelihood decision prior: the decision frequencies in this episode.
MBS_API void mbs_network_estimate_prior(const mbs_network *network, double *prior);

// -------------------------------------------------------------------------------------------------
// Built-in active-inference agents, each a short model on filter.h, discrete.h or network.h.
// Create one, step or run it, and read its recorded series by name.

/// A setting that is off or on.
typedef enum mbs_switch : int32_t { MBS_OFF, MBS_ON } mbs_switch;
/// When the reaching target is lit.
typedef enum mbs_cue : int32_t { MBS_CUE_PULSE, MBS_CUE_ON, MBS_CUE_OFF } mbs_cue;
/// The dynamics that sequence the writing agent's attractor points.
typedef enum mbs_sequence : int32_t { MBS_SEQUENCE_CYCLE, MBS_SEQUENCE_SWITCHING } mbs_sequence;
/// The orientation of the face.
typedef enum mbs_face : int32_t { MBS_FACE_UPRIGHT, MBS_FACE_SIDEWAYS, MBS_FACE_INVERTED } mbs_face;
/// The initial state of the birds' slow attractors.
typedef enum mbs_duet_start : int32_t { MBS_START_PUBLISHED, MBS_START_RANDOM } mbs_duet_start;
/// The location of the reward in the T-maze.
typedef enum mbs_food : int32_t { MBS_FOOD_PUBLISHED, MBS_FOOD_LEFT, MBS_FOOD_RIGHT, MBS_FOOD_RANDOM } mbs_food;
/// Which maze networks run, by the bias of their decision prior.
typedef enum mbs_priors : int32_t { MBS_PRIORS_ALL, MBS_PRIORS_LEFT, MBS_PRIORS_EVEN, MBS_PRIORS_RIGHT } mbs_priors;

/// The settings of all agents. mbs_agent_params describes each field.
typedef struct mbs_agent_config {
    mbs_switch vision, proprioception;
    struct {
        int32_t steps;
        double target_x, target_y, load;
        mbs_cue cue;
    } reaching;
    struct {
        int32_t steps;
        mbs_sequence sequence;
    } writing;
    struct {
        int32_t steps, reverse_at;
        mbs_switch reversed;
    } observing;
    struct {
        int32_t fixations;
        mbs_face face;
    } saccades;
    struct {
        int32_t turns, turn_steps;
        mbs_switch hearing;
        mbs_duet_start start;
        double noise;
    } duet;
    struct {
        char lawn[MBS_PARAM_TEXT_SIZE];
        double wet_if_rain, wet_if_fine, rain_stays, rain_starts, first_rain;
    } weather;
    struct {
        int32_t trials;
        mbs_food food;
        mbs_scheme scheme;
        mbs_switch chance;
        double reward, cue, precision;
    } tmaze;
    struct {
        int32_t episodes, pace;
        mbs_priors priors;
        double bias;
    } maze;
    struct {
        int32_t trials;
        mbs_scheme scheme;
        mbs_switch senses;
        double precision;
        mbs_switch novelty;
    } model;
} mbs_agent_config;

/// The parameter table of all agents.
MBS_API extern const mbs_param_group mbs_agent_params[];

/// Returns the published settings.
MBS_API mbs_agent_config mbs_agent_default_config(void);

/// The descriptor of one type of agent.
typedef struct mbs_agent_kind {
    const char *name, *summary, *credit;
    const mbs_param_group *table;          ///< The parameters that it reads.
    const char *const *creation_only_keys; ///< Keys read only at creation; NULL-terminated.
    const struct mbs_agent_ops *ops;       ///< Private.
    bool seeded;                           ///< Whether the seed can affect the result.
} mbs_agent_kind;

/// The built-in kinds; NULL-terminated.
MBS_API extern const mbs_agent_kind *const mbs_agent_kinds[];

/// The kind that runs a user-defined discrete model.
MBS_API extern const mbs_agent_kind mbs_model_agent;

/// Returns the built-in kind with this name (case-insensitive), or NULL.
MBS_API const mbs_agent_kind *mbs_agent_kind_find(const char *name);

/// A user-defined discrete model. Each list of names is NULL-terminated.
typedef struct mbs_agent_task {
    mbs_discrete_model *world; ///< The generative process.
    mbs_discrete_model *model; ///< The initial generative model; the same shape.
    char **states;             ///< State names, concatenated over factors.
    char **outcomes;           ///< Outcome names, concatenated over modalities.
    char **actions;            ///< Joint action names.
    int32_t *observations;     ///< [step][modality]; NULL to simulate `world`.
    uint32_t *actions_taken;   ///< The joint actions between `observations`.
} mbs_agent_task;

/// Frees a task from model_file.h. Accepts NULL.
MBS_API void mbs_agent_task_free(mbs_agent_task *task);

/// The inputs of mbs_agent_create.
typedef struct mbs_agent_setup {
    const mbs_agent_kind *kind;
    mbs_agent_config config;
    uint64_t seed;
    const mbs_agent_task *task; ///< For mbs_model_agent; it must outlive the agent.
    bool live;                  ///< Run past the configured length where possible, retaining only recent rows.
} mbs_agent_setup;

/// A recorded quantity, with one row per step, trial or episode.
typedef struct mbs_agent_series {
    const char *name;
    size_t width, rows;
    size_t dropped; ///< Leading rows that a live agent has discarded.
    double *values;
    bool display_only; ///< A snapshot for drawing; not part of the result.
} mbs_agent_series;

/// A scalar summary of a run; NaN if the run was too short.
typedef struct mbs_agent_measure {
    const char *name;
    double value;
} mbs_agent_measure;

/// The maximum number of series, and of measures.
enum { MBS_AGENT_MAX_SERIES = 32 };

/// A running agent. Its settings may change between steps, except those read only at creation.
typedef struct mbs_agent {
    mbs_agent_setup setup;
    int64_t steps;
    double progress; ///< The completed fraction of the configured length.
    bool finished;
    mbs_agent_series series[MBS_AGENT_MAX_SERIES];
    size_t series_count;

    // Set by mbs_agent_run.
    mbs_agent_measure measures[MBS_AGENT_MAX_SERIES];
    size_t measure_count;
    char headline[256]; ///< A one-sentence summary.
    char detail[2048];  ///< Further sentences; a newline starts a list item.

    struct mbs_agent_work *work; ///< Private.
} mbs_agent;

/// Creates an agent at step 0.
MBS_API mbs_status mbs_agent_create(const mbs_agent_setup *setup, mbs_agent **agent, mbs_error *error);

/// Frees the agent. Accepts NULL.
MBS_API void mbs_agent_destroy(mbs_agent *agent);

/// Advances one step; does nothing if the agent has finished.
MBS_API mbs_status mbs_agent_step(mbs_agent *agent, mbs_error *error);

/// Steps to the configured length and computes the measures. `progress` may be NULL.
MBS_API mbs_status mbs_agent_run(mbs_agent *agent, const mbs_progress *progress, mbs_error *error);

/// Updates the series after a change of settings, without stepping.
MBS_API mbs_status mbs_agent_refresh(mbs_agent *agent, mbs_error *error);

/// Returns whether the kind supports mbs_agent_touch.
MBS_API bool mbs_agent_is_touchable(const mbs_agent_kind *kind);

/// Applies pointer input at world coordinates (x, y): moves the target, the reward or a wall.
/// @param is_drag False for the press, true for the motion that follows.
/// @return MBS_BAD_INPUT if the kind is not touchable or the point is out of range.
MBS_API mbs_status mbs_agent_touch(mbs_agent *agent, double x, double y, bool is_drag, mbs_error *error);

/// Returns the named series, or an empty one if it has not been recorded.
MBS_API const mbs_agent_series *mbs_agent_find_series(const mbs_agent *agent, const char *name);

/// Returns a row of the named series, or NULL. A negative `row` counts from the end.
MBS_API const double *mbs_agent_row(const mbs_agent *agent, const char *name, int64_t row);

/// Returns the named measure, or NaN.
MBS_API double mbs_agent_get_measure(const mbs_agent *agent, const char *name);

/// Formats the result as in result.json: the settings, the measures and every trace.
/// @param text Receives a UTF-8 string, for mbs_string_free.
MBS_API mbs_status mbs_agent_format_json(const mbs_agent *agent, char **text, mbs_error *error);

/// Gets a trace by index, as a float64 array of shape (rows) or (rows, width). The data are valid
/// until the agent next changes.
/// @return False if `index` is past the last trace.
MBS_API bool mbs_agent_get_array(const mbs_agent *agent, size_t index, mbs_array *array);

/// Like mbs_agent_get_array, but by the trace's key in the JSON result.
/// @return MBS_BAD_INPUT, with a list of the names, if there is no such trace.
MBS_API mbs_status mbs_agent_find_array(const mbs_agent *agent, const char *name, mbs_array *array, mbs_error *error);

// -------------------------------------------------------------------------------------------------
// A discrete model in a JSON file. docs/agent-models.md gives the format.

/// Reads and validates a model. An error message names the file and the invalid entry.
MBS_API mbs_status mbs_model_file_read(const char *path, mbs_agent_task **task, mbs_error *error);

/// Like mbs_model_file_read, but from a JSON string.
MBS_API mbs_status mbs_model_parse(const char *text, mbs_agent_task **task, mbs_error *error);

/// Initialises `setup`, with default settings and seed 1, from a built-in agent's name or a model
/// file.
/// @param task Receives the model, to be freed with mbs_agent_task_free; NULL for a built-in.
MBS_API mbs_status mbs_agent_setup_load(const char *name_or_path, mbs_agent_setup *setup, mbs_agent_task **task,
                                        mbs_error *error);

/// Creates an agent from strings alone, for language bindings. The agent owns its model.
/// @param name_or_path A built-in agent's name, or a model file.
/// @param settings A NULL-terminated list of "key=value", or NULL for the defaults.
MBS_API mbs_status mbs_agent_load(const char *name_or_path, uint64_t seed, const char *const *settings,
                                  mbs_agent **agent, mbs_error *error);

#ifdef __cplusplus
}
#endif

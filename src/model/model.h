// A model compiled to expressions, for one configuration. docs/models.md describes the language.
#pragma once

#include "mbsoup/soup.h"
#include "model/expression.h"

// Per-particle columns. Positions are separate, because they have double precision.
constexpr size_t MBS_COLUMN_VELOCITY = 0;
constexpr size_t MBS_COLUMN_STATES = 3;
constexpr size_t MBS_COLUMN_CONSTANTS = MBS_COLUMN_STATES + MBS_MAX_STATES;
constexpr size_t MBS_COLUMN_CLOSED = MBS_COLUMN_CONSTANTS + MBS_MAX_CONSTANTS;
constexpr size_t MBS_COLUMN_COUNT = MBS_COLUMN_CLOSED + 1;

// Variables are the columns, followed by the position's components.
constexpr size_t MBS_VARIABLE_POSITION = MBS_COLUMN_COUNT;
constexpr size_t MBS_VARIABLE_COUNT = MBS_VARIABLE_POSITION + 3;

// The squared distance is at least this multiple of range^2, so coincident particles stay finite.
constexpr double MBS_MIN_DISTANCE2 = 0x1p-24;

// The divergence limit of every variable.
constexpr double MBS_MAX_STATE_MAGNITUDE = 1e11;

typedef struct mbs_variable {
    bool is_declared;
    mbs_node_id value;
    mbs_node_id initial; // a function of draws, the species and the default position
    mbs_node_id flow;    // the time derivative, or (next - value) / dt
    mbs_node_id update;  // the value after a step; for a position, its increment
} mbs_variable;

typedef struct mbs_compiled_model {
    mbs_soup_layout layout;
    mbs_variable variables[MBS_VARIABLE_COUNT];
    double species_fractions[MBS_MAX_SPECIES];
    mbs_node_id observables[MBS_MAX_OBSERVABLES];
    mbs_node_id influence; // nonzero if a neighbour in range contributes to a sum in use
    bool has_sum_over_closed;
    uint64_t used_settings; // bit k is set if it reads row k of mbs_soup_params
    mbs_expressions graph;
} mbs_compiled_model;

// compile.c. Compiles the configuration's model, or Friston's equations if it has none.
// @param model Receives the result, for free().
mbs_status mbs_model_compile(const mbs_soup_config *config, mbs_compiled_model **model, mbs_error *error);

static inline void mbs_compiled_model_clear(mbs_compiled_model **model) {
    __builtin_free(*model);
}
#define MBS_AUTO_MODEL [[gnu::cleanup(mbs_compiled_model_clear)]] mbs_compiled_model

// Lists the parameters that `text` declares, with their default values.
mbs_status mbs_model_parse_parameters(mbs_model *model, mbs_error *error);

// influence.c. Sets `influence` and `has_sum_over_closed` from the variables' updates.
void mbs_model_derive_influence(mbs_compiled_model *model);

// sample.c
void mbs_model_get_variable_name(const mbs_soup_layout *layout, size_t variable, char name[MBS_NAME_SIZE]);

// Returns the address of a particle's value in `column`, or null if the state does not store it.
float *mbs_state_get_column_value(const mbs_soup_state *state, size_t particle, size_t column);

// Samples every variable of a state whose positions hold the default initial distribution.
mbs_status mbs_model_sample_state(const mbs_compiled_model *model, mbs_soup_state *state, mbs_error *error);

// Reads one particle of a frame into `input` and `columns`. `constants` has a row for each particle.
void mbs_model_read_particle(const mbs_compiled_model *model, const mbs_soup_config *config, const float *constants,
                             const mbs_frame *frame, size_t particle, mbs_evaluation_input *input,
                             double columns[MBS_COLUMN_COUNT]);

// Computes a frame's observables in `output`, and points the frame to them.
void mbs_model_observe_frame(const mbs_compiled_model *model, const mbs_soup_config *config, const float *constants,
                             mbs_frame *frame, float *output);

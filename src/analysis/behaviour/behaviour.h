// The stage `behaviour`: what cells know of a nutrient field, whether they follow it, and whether
// they repair a cut. docs/protocell.md defines each measure. An undefined measure is NaN.
#pragma once

#include "analysis/cells/series.h"
#include "analysis/stage.h"

// mbs_behaviour_params describes each field.
typedef struct mbs_behaviour_config {
    int32_t frames, lesion_frames, repair_frames;
} mbs_behaviour_config;

// The inputs from which the nutrient at a cell is decoded.
typedef enum mbs_nutrient_source : uint8_t {
    MBS_SOURCE_INSIDE,
    MBS_SOURCE_NEIGHBOURS,          // as many external particles, nearest to the cell
    MBS_SOURCE_SMOOTHED_NEIGHBOURS, // the same, averaged over MBS_SMOOTHING_FRAMES
    MBS_NUTRIENT_SOURCE_COUNT,
} mbs_nutrient_source;

constexpr size_t MBS_SMOOTHING_FRAMES = 8;

typedef struct mbs_nutrient_decoding {
    size_t row_count, training_count; // a row per cell and sample; the earlier rows train the decoder
    double *nutrient;
    double *motion, *predicted_motion; // the neighbours' mean x velocity, and its prediction from the inside
    double motion_r;
    double *predicted[MBS_NUTRIENT_SOURCE_COUNT];
    double r[MBS_NUTRIENT_SOURCE_COUNT];
} mbs_nutrient_decoding;

// Continuations of the final state, which share their noise. The first three close an mbs_role.
typedef enum mbs_assay : uint8_t {
    MBS_ASSAY_SHAM = MBS_ROLE_EXTERNAL,
    MBS_ASSAY_INTACT,
    MBS_ASSAY_CUT,
    MBS_ASSAY_CUT_WITH_LESION, // of the active particles
    MBS_ASSAY_COUNT,
} mbs_assay;

constexpr size_t MBS_ASSAY_SAMPLE_COUNT = 32;

typedef struct mbs_assay_result {
    uint32_t closed_count;
    double index_series[MBS_ASSAY_SAMPLE_COUNT + 1]; // the chemotaxis index, from the start of the assay
    double chemotaxis_index;                         // over the last quarter
    double repaired_fraction;
} mbs_assay_result;

typedef struct mbs_behaviour {
    uint32_t cell_count; // of the selected cells in the final window
    double chemotaxis_index;
    mbs_nutrient_decoding decoding;
    mbs_assay_result assays[MBS_ASSAY_COUNT];
    mbs_arena arena;
} mbs_behaviour;

// Fills the decoding and the chemotaxis index, from the final cell if blanket.cell selects one.
mbs_status mbs_behaviour_observe(const mbs_experiment *experiment, const mbs_cell_series *series,
                                 mbs_behaviour *behaviour, mbs_error *error);

// Runs the assays on the selected cells, in parallel.
mbs_status mbs_behaviour_run_assays(const mbs_experiment *experiment, const mbs_cells *cells,
                                    const mbs_progress *progress, mbs_behaviour *behaviour, mbs_error *error);

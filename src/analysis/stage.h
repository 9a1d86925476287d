// The descriptor that each stage directory defines. docs/extending.md shows how to add a stage.
#pragma once

#include "core/fail.h"
#include "core/json.h"
#include "mbsoup/experiment.h"

typedef enum mbs_stage_flags : uint32_t {
    MBS_STAGE_DEFAULT = 1 << 0,         // runs unless experiment.stages says otherwise
    MBS_STAGE_NEEDS_PARTITION = 1 << 1, // of any outcome
    MBS_STAGE_NEEDS_BLANKET = 1 << 2,   // a partition with internal and external particles
    MBS_STAGE_NEEDS_SOUP = 1 << 3,
    MBS_STAGE_NEEDS_EDGES = 1 << 4, // a partitioned graph with at least one edge
    MBS_STAGE_EXPLICIT = 1 << 8,    // runs only if it is named, and not under `all`
} mbs_stage_flags;

typedef struct mbs_stage_context {
    mbs_experiment *experiment; // the input, and the results of earlier stages
    const mbs_experiment_hooks *hooks;
    const mbs_progress *progress;
    // For stages that run further experiments, which belong to a later layer.
    mbs_status (*run_experiment)(const mbs_setup *setup, uint64_t seed, const mbs_progress *progress,
                                 mbs_experiment **experiment, mbs_error *error);
    void (*destroy_experiment)(mbs_experiment *experiment);
} mbs_stage_context;

constexpr size_t MBS_MAX_STAGE_ARRAYS = 16;

// Only `name`, `json_key`, `run` and `to_json` are required.
typedef struct mbs_stage_descriptor {
    const char *name;     // in experiment.stages
    const char *json_key; // in result.json
    uint32_t flags;       // mbs_stage_flags
    // `run` gets a zeroed result of this size. 0 if the result is a field of mbs_experiment.
    size_t result_size;
    // The number of most recent frames that `run` reads.
    size_t (*count_frames)(const mbs_setup *setup);
    // MBS_NOT_APPLICABLE skips the stage, with the error's message as the reason.
    mbs_status (*run)(const mbs_stage_context *context, void *result, mbs_error *error);
    json_t *(*to_json)(const mbs_experiment *experiment);
    // Returns the number of arrays written.
    size_t (*list_arrays)(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]);
    // Also called after `run` has failed.
    void (*free_result)(void *result);
    // The version of the definitions behind `to_json`; 1 if nullptr. Increase it for every setup whose
    // existing fields change value, so that a sweep never mixes two definitions in one column.
    uint32_t (*get_version)(const mbs_setup *setup);
    // Adds further top-level fields to result.json, after every stage's own.
    void (*add_fields)(const mbs_experiment *experiment, json_t *result);
} mbs_stage_descriptor;

// The settings of a stage in stages.def, as its mbs_NAME_config.
#define MBS_STAGE_CONFIG(setup, name) ((const mbs_##name##_config *)(setup)->name.bytes)

extern const mbs_stage_descriptor mbs_simulate_stage, mbs_blanket_stage, mbs_decode_stage, mbs_lesion_stage;
#define MBS_STAGE(ID, name, input)                                                                                     \
    extern const mbs_stage_descriptor mbs_##name##_stage;                                                              \
    extern const mbs_param mbs_##name##_params[];
#include "mbsoup/stages.def"

// Graph separation and conditional independence for a history.
#include "analysis/independence/independence.h"

#include "analysis/common/selection.h"
#include "analysis/stage.h"

#define INT(field) MBS_PARAM_FIELD(INT, mbs_independence_config, field)

const mbs_param mbs_independence_params[] = {
    {"independence.frames", INT(frames), 1024, 1, 32768,
     "Number of most recent frames tested for conditional independence"},
    {"independence.modes", INT(modes), 4, 1, 32,
     "Number of principal modes tested, of the internal and of the external states"},
    {"independence.states", MBS_PARAM_FIELD(CHOICE, mbs_independence_config, states), MBS_STATES_CHEMISTRY, 0, 0,
     "States of each particle that are tested", mbs_states_names},
    {},
};

// The external limit is low so that the external modes describe the particles adjacent to the
// blanket, where a dependence would appear.
constexpr mbs_sizes MAX_STATES = {{2048, 256, 64}};

mbs_status mbs_independence_run(const mbs_history *history, const mbs_blanket *blanket,
                                const mbs_independence_config *config, mbs_independence *independence,
                                mbs_error *error) {
    MBS_TRY(mbs_params_check((const mbs_param_group[]){{mbs_independence_params, 0}, {}}, config, error));
    const mbs_partition *partition = &blanket->partition;
    *independence = (mbs_independence){.window = blanket->frame_count,
                                       .window_separation = mbs_separation_find(&blanket->graph, partition)};
    if (mbs_history_get_count(history) == 0) {
        independence->overall_separation = independence->window_separation;
        MBS_TRY(mbs_dependence_test(&(mbs_samples){}, 1, false, &independence->marginal, error));
        independence->given_blanket = independence->marginal;
        return MBS_OK;
    }
    mbs_graph graph;
    MBS_TRY(
        mbs_graph_create_from_history(history, mbs_history_get_count(history), (size_t)config->frames, &graph, error));
    independence->overall_separation = mbs_separation_find(&graph, partition);
    mbs_graph_free(&graph);

    [[gnu::cleanup(mbs_selection_free)]] mbs_selection selection = {};
    MBS_TRY(mbs_selection_create(blanket, mbs_history_get_last_frame(history), config->states, MAX_STATES, &selection,
                                 error));
    independence->states = selection.states;
    independence->particles = selection.particle_counts;
    const bool blanket_complete = selection.particle_counts.by_part[MBS_PART_BLANKET] ==
                                  partition->count[MBS_ROLE_ACTIVE] + partition->count[MBS_ROLE_SENSORY];
    [[gnu::cleanup(mbs_samples_free)]] mbs_samples samples = {};
    MBS_TRY(mbs_samples_read_history(history, mbs_history_get_count(history), (size_t)config->frames, &selection,
                                     &samples, error));
    independence->frame_count = samples.frame_count;
    const uint32_t modes = (uint32_t)config->modes;
    MBS_TRY(mbs_dependence_test(&samples, modes, false, &independence->marginal, error));
    // Conditioning on a subset of the blanket leaves a dependence, so that test is not run.
    samples.frame_count = blanket_complete ? samples.frame_count : 0;
    MBS_TRY(mbs_dependence_test(&samples, modes, true, &independence->given_blanket, error));
    independence->given_blanket.outcome =
        blanket_complete ? independence->given_blanket.outcome : MBS_DEPENDENCE_TOO_WIDE;
    return MBS_OK;
}

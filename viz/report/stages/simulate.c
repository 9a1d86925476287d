// Prose of the stage `simulate`.
#include "report/stage.h"

#include <inttypes.h>

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_soup_state *state = &experiment->state;
    mbs_finding_set_headline(finding, MBS_VERDICT_NONE, "Simulated %u particle%s for %" PRId64 " frame%s.",
                             state->particle_count, state->particle_count == 1 ? "" : "s", state->frame,
                             state->frame == 1 ? "" : "s");
}

const mbs_stage_report mbs_simulate_report = {"Simulation", "Simulation", write_finding};

// Figures and prose of the stage `cells`.
#include "analysis/cells/cells.h"
#include "report/stage.h"

#include <math.h>

static void add_lives_panel(mbs_figure *figure, const mbs_lineage *lineage, mbs_plot_axis time_axis) {
    static const char *const labels[] = {"alive", "fused", "dissolved"};
    static const mbs_colour colours[] = {MBS_COLOUR_GREEN, MBS_COLOUR_PURPLE, MBS_COLOUR_MUTED};
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){"Lifespans",
                                                   time_axis,
                                                   {"cell id", .integer_ticks = true},
                                                   .note = lineage->tracks.count == 0 ? "No cells" : nullptr});
    for (size_t id = 0; id < lineage->tracks.count; id++) {
        const mbs_cell_track *track = mbs_lineage_get_track(lineage, id);
        mbs_plot(panel, &(mbs_layer){MBS_SEGMENTS, labels[track->fate], 1, mbs_constant((double)track->first_frame - 1),
                                     mbs_constant((double)id), mbs_constant((double)track->last_frame),
                                     mbs_constant((double)id), .colour = colours[track->fate], .width = 3});
    }
}

static void add_details(mbs_report *report, const mbs_experiment *experiment) {
    const mbs_cell_statistics *result = experiment->stage[MBS_STAGE_CELLS].result;
    const size_t count = result->series.sample_count;
    const mbs_plot_axis time_axis = {"frame", result->frame[0] - experiment->setup.blanket.window,
                                     result->frame[count - 1]};
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.columns = 2, .height = 280});
    mbs_plot(
        mbs_figure_panel(figure, &(mbs_panel_spec){"Population", time_axis, {"cells", 0, NAN, .integer_ticks = true}}),
        &(mbs_layer){MBS_LINE, nullptr, count, mbs_doubles(result->frame), mbs_doubles(result->count), .name = "cells",
                     .colour = MBS_COLOUR_BLUE});
    add_lives_panel(figure, &result->series.lineage, time_axis);
    mbs_report_figure(report, figure, "cells", "Cells over time",
                      "The detector reads the influence graph of the %d-frame window that ends at each frame. A cell "
                      "keeps its id while it shares most of its members with its previous detection.",
                      experiment->setup.blanket.window);
}

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_cell_statistics *result = experiment->stage[MBS_STAGE_CELLS].result;
    const double count = result->count[result->series.sample_count - 1];
    mbs_finding_set_headline(finding, count > 0 ? MBS_VERDICT_DETECTED : MBS_VERDICT_NONE,
                             "The final window has %.0f cell%s with internal, active and sensory particles.", count,
                             count == 1 ? "" : "s");
    if (result->early_count > 0) {
        mbs_finding_append_detail(finding,
                                  "Of the %u that formed in the first eleventh of the run, %u lasted ten times as "
                                  "long as they took to form. ",
                                  result->early_count, result->long_lived_count);
    }
    if (!isnan(result->role_agreement)) {
        mbs_finding_append_detail(finding,
                                  "Detected roles match the model's layers for %.0f%% of the cells' particles. ",
                                  100 * result->role_agreement);
    }
    if (!isnan(result->exposure)) {
        mbs_finding_append_detail(finding,
                                  "In the frames after detection, %.1f%% of internal particles are in contact with the "
                                  "outside. Fusions: %u; divisions: %u.",
                                  100 * result->exposure, result->fusion_count, result->division_count);
    }
}

const mbs_stage_report mbs_cells_report = {"Cells", "Cells", write_finding, add_details};

// Figures and prose of the stage `behaviour`.
#include "analysis/behaviour/behaviour.h"
#include "report/soup_figures.h"
#include "report/stage.h"

#include <math.h>

static void add_decoding_figure(mbs_report *report, const mbs_nutrient_decoding *decoding) {
    static const char *const sources[] = {"Internal", "External", "External, smoothed"};
    const size_t first = decoding->training_count;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.columns = 3, .height = 270, .shared_y = true});
    for (size_t source = 0; source < MBS_NUTRIENT_SOURCE_COUNT; source++) {
        const char *title = mbs_figure_format_text(figure, "%s, r = %.2f", sources[source], decoding->r[source]);
        mbs_plot(mbs_figure_panel(figure, &(mbs_panel_spec){title, {"nutrient at the cell"}, {"decoded nutrient"}}),
                 &(mbs_layer){MBS_POINTS, nullptr, decoding->row_count - first, mbs_doubles(decoding->nutrient + first),
                              mbs_doubles(decoding->predicted[source] + first), .name = sources[source],
                              .colour = source == MBS_SOURCE_INSIDE ? MBS_COLOUR_INTERNAL : MBS_COLOUR_EXTERNAL,
                              .width = 2, .opacity = 0.7});
    }
    mbs_report_figure(
        report, figure, "nutrient", "Held-out decoding of the nutrient",
        "Each point is one cell at one time. The decoder is a line fitted to earlier frames. Its input is "
        "the mean first state of the internal particles, of as many external particles nearest to the "
        "cell, or of those averaged over %zu frames.",
        MBS_SMOOTHING_FRAMES);
}

static void add_lesion_figure(mbs_report *report, const mbs_behaviour *behaviour, double frame_count) {
    static const char *const labels[] = {"internal lesion", "active lesion", "sensory lesion", "sham", "intact"};
    const mbs_assay_result *assays = behaviour->assays;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 300});
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){nullptr, {"frames after the lesion"}, {"chemotaxis index", NAN, 1}});
    for (size_t assay = 0; assay <= MBS_ASSAY_INTACT; assay++) {
        mbs_plot(panel, &(mbs_layer){MBS_LINE, labels[assay], MBS_ASSAY_SAMPLE_COUNT + 1,
                                     mbs_linear_sequence(0, frame_count / MBS_ASSAY_SAMPLE_COUNT),
                                     mbs_doubles(assays[assay].index_series),
                                     .colour = assay < MBS_ASSAY_INTACT ? mbs_role_get_colour((mbs_role)assay)
                                                                        : MBS_COLOUR_FOREGROUND,
                                     .width = 2, .dashed = assay == MBS_ASSAY_SHAM});
    }
    mbs_report_figure(report, figure, "chemotaxis", "Chemotaxis after each lesion",
                      "The index is 0 for cells placed at random and 1 for cells at the source. All runs start from "
                      "the final state and share their noise. The lesions close %u internal, %u active and %u sensory "
                      "particles, and the sham closes %u external ones.",
                      assays[MBS_ROLE_INTERNAL].closed_count, assays[MBS_ROLE_ACTIVE].closed_count,
                      assays[MBS_ROLE_SENSORY].closed_count, assays[MBS_ASSAY_SHAM].closed_count);
}

static void add_details(mbs_report *report, const mbs_experiment *experiment) {
    const mbs_behaviour *behaviour = experiment->stage[MBS_STAGE_BEHAVIOUR].result;
    const int32_t lesion_frames = MBS_STAGE_CONFIG(&experiment->setup, behaviour)->lesion_frames;
    if (!isnan(behaviour->decoding.r[MBS_SOURCE_INSIDE])) {
        add_decoding_figure(report, &behaviour->decoding);
    }
    if (lesion_frames > 0) {
        add_lesion_figure(report, behaviour, lesion_frames);
    }
}

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_behaviour *behaviour = experiment->stage[MBS_STAGE_BEHAVIOUR].result;
    const mbs_assay_result *assays = behaviour->assays;
    const double *r = behaviour->decoding.r;
    mbs_finding_set_headline(finding, behaviour->chemotaxis_index >= 0.5 ? MBS_VERDICT_DETECTED : MBS_VERDICT_NONE,
                             "The chemotaxis index is %.2f, where 0 is no preference and 1 is at the source.",
                             behaviour->chemotaxis_index);
    if (!isnan(r[MBS_SOURCE_INSIDE])) {
        mbs_finding_append_detail(finding,
                                  "The nutrient is decoded from the inside with held-out r = %.2f, and from as many "
                                  "external neighbours with r = %.2f (%.2f if averaged over time). The inside predicts "
                                  "their motion with r = %.2f.",
                                  r[MBS_SOURCE_INSIDE], r[MBS_SOURCE_NEIGHBOURS], r[MBS_SOURCE_SMOOTHED_NEIGHBOURS],
                                  behaviour->decoding.motion_r);
    }
    if (!isnan(assays[MBS_ASSAY_INTACT].chemotaxis_index)) {
        mbs_finding_append_detail(
            finding,
            " The index is %.2f after an internal lesion, %.2f after a sensory one and %.2f after "
            "an active one, against %.2f intact and %.2f after a sham.",
            assays[MBS_ROLE_INTERNAL].chemotaxis_index, assays[MBS_ROLE_SENSORY].chemotaxis_index,
            assays[MBS_ROLE_ACTIVE].chemotaxis_index, assays[MBS_ASSAY_INTACT].chemotaxis_index,
            assays[MBS_ASSAY_SHAM].chemotaxis_index);
    }
    if (!isnan(assays[MBS_ASSAY_CUT].repaired_fraction)) {
        mbs_finding_append_detail(
            finding,
            " A cut through a third of the blanket closes in %.0f of %u cells, and in %.0f with an "
            "active lesion.",
            assays[MBS_ASSAY_CUT].repaired_fraction * behaviour->cell_count, behaviour->cell_count,
            assays[MBS_ASSAY_CUT_WITH_LESION].repaired_fraction * behaviour->cell_count);
    }
    g_strchug(finding->detail);
}

const mbs_stage_report mbs_behaviour_report = {"Behaviour", "Estimation, chemotaxis and repair", write_finding,
                                               add_details};

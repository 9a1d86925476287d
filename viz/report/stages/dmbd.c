// Figures and prose of the stage `dmbd`.
#include "analysis/dmbd/dmbd.h"
#include "report/discovery_figures.h"
#include "report/soup_figures.h"
#include "report/stage.h"

constexpr size_t MAX_SHOWN_FRAMES = 600;
constexpr size_t MAX_SHOWN_ELEMENTS = 300;
constexpr size_t MAX_LABELLED_ELEMENTS = 32;

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_dmbd *dmbd = experiment->stage[MBS_STAGE_DMBD].result;
    mbs_finding_set_headline(finding,
                             dmbd->outcome == MBS_DMBD_FOUND       ? MBS_VERDICT_DETECTED
                             : dmbd->outcome == MBS_DMBD_TOO_SHORT ? MBS_VERDICT_UNTESTED
                                                                   : MBS_VERDICT_NONE,
                             "%s", mbs_dmbd_outcome_get_description(dmbd->outcome));
    if (dmbd->outcome == MBS_DMBD_TOO_SHORT) {
        mbs_finding_append_detail(finding, "There are %zu frames, and the minimum is %d.", dmbd->frame_count,
                                  MBS_DMBD_MIN_FRAMES);
        return;
    }
    mbs_finding_append_detail(
        finding,
        "This method is exploratory: it fits a model, and does not show that the elements interact."
        "\nAgainst %zu time-shifted copies, p = %.2g and the gain is %.3f nats per element and frame; %g is required.",
        dmbd->null_count, dmbd->p, dmbd->gain, MBS_DMBD_MIN_GAIN);
    if (mbs_dmbd_has_roles(dmbd)) {
        mbs_finding_append_detail(
            finding,
            "\nThe evidence lower bound is %.1f nats %s than with direct coupling."
            "\nOf %u elements, on average %.0f%% are internal, %.0f%% blanket and %.0f%% external. The model "
            "cannot tell inside from outside, so the smaller side is called internal.",
            fabs(dmbd->bound - dmbd->unmasked_bound), dmbd->bound >= dmbd->unmasked_bound ? "higher" : "lower",
            dmbd->element_count, 100 * dmbd->occupancy[MBS_DMBD_INTERNAL], 100 * dmbd->occupancy[MBS_DMBD_BLANKET],
            100 * dmbd->occupancy[MBS_DMBD_EXTERNAL]);
    }
}

// Long or large recordings are subsampled at a constant stride.
static mbs_figure *create_roles_figure(const mbs_dmbd *dmbd, const char *const *names) {
    const size_t frame_step = (dmbd->frame_count - 1) / MAX_SHOWN_FRAMES + 1;
    const size_t element_step = (dmbd->element_count - 1) / MAX_SHOWN_ELEMENTS + 1;
    const size_t columns = (dmbd->frame_count - 1) / frame_step + 1,
                 rows = (dmbd->element_count - 1) / element_step + 1;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 500});
    double *colours = mbs_figure_alloc_doubles(figure, rows * columns);
    for (size_t k = 0; k < rows * columns; k++) {
        const size_t index = k % columns * frame_step * dmbd->element_count + k / columns * element_step;
        colours[k] = mbs_role_get_colour(mbs_dmbd_get_role(dmbd->blocks[index]));
    }
    g_auto(GStrv) labels = rows <= MAX_LABELLED_ELEMENTS ? g_new0(char *, rows + 1) : nullptr;
    for (uint32_t i = 0; labels != nullptr && i < rows; i++) {
        labels[i] = mbs_format_variable_name(names, i);
    }
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){nullptr,
                                  {"frame index"},
                                  {"element", .reversed = true, .categories = (const char *const *)labels},
                                  {.map = MBS_MAP_PALETTE}});
    mbs_plot(panel, &(mbs_layer){MBS_HEATMAP, nullptr, rows * columns, mbs_linear_sequence(0, (double)frame_step),
                                 mbs_linear_sequence(0, (double)element_step), .value = mbs_doubles(colours),
                                 .columns = columns});
    for (mbs_dmbd_block block = 0; block < MBS_DMBD_BLOCK_COUNT; block++) {
        mbs_plot(panel, &(mbs_layer){MBS_BARS, mbs_dmbd_block_names[block],
                                     .colour = mbs_role_get_colour(mbs_dmbd_get_role(block))});
    }
    return figure;
}

static mbs_figure *create_bound_figure(const mbs_dmbd *dmbd) {
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 280});
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){nullptr, {"iteration", .integer_ticks = true}, {"evidence lower bound, nats"}});
    mbs_plot(panel, &(mbs_layer){MBS_LINE, "with a blanket", dmbd->iteration_count, mbs_linear_sequence(1, 1),
                                 mbs_doubles(dmbd->bounds), .colour = MBS_COLOUR_BLUE});
    mbs_plot(panel, &(mbs_layer){MBS_RULE, "with direct coupling", 1, .y = mbs_constant(dmbd->unmasked_bound),
                                 .colour = MBS_COLOUR_MUTED, .dashed = true});
    return figure;
}

static void add_details(mbs_report *report, const mbs_experiment *experiment) {
    const mbs_dmbd *dmbd = experiment->stage[MBS_STAGE_DMBD].result;
    if (dmbd->outcome == MBS_DMBD_TOO_SHORT) {
        return;
    }
    mbs_report_add_text(report,
                        "Dynamic Markov blanket detection (Beck and Ramstead, 2025) fits a latent linear system "
                        "with three blocks, in which the internal and external blocks interact only through the "
                        "blanket. At each frame, each element observes one block. It may change role, but not "
                        "directly between internal and external.");
    if (mbs_dmbd_has_roles(dmbd)) {
        mbs_report_figure(
            report, create_roles_figure(dmbd, experiment->names), "dynamic-roles", "Roles over time",
            "The most probable role of each element. Exchanging internal and external gives an equivalent model.");
        mbs_report_figure(report, create_bound_figure(dmbd), "dmbd-bound", "Model comparison",
                          "The bound of the selected fit, and its final value when direct coupling is allowed. The "
                          "other two choices of blanket are %.0f and %.0f nats lower.",
                          dmbd->candidate_bounds[0] - dmbd->candidate_bounds[1],
                          dmbd->candidate_bounds[0] - dmbd->candidate_bounds[2]);
    }
    mbs_report_figure(
        report,
        mbs_create_null_figure(dmbd->null_statistics, dmbd->null_count, dmbd->statistic, "evidence lower bound, nats",
                               "time-shifted copies"),
        "dmbd-null", "Null distribution",
        "The bound after one short fit to the data, and after the same fit to copies in which each element "
        "is shifted circularly in time. The model assigns confident roles even to independent noise, so "
        "roles are reported only if the data fit clearly better.");
}

const mbs_stage_report mbs_dmbd_report = {"Dynamic", "Dynamic blanket detection", write_finding, add_details};

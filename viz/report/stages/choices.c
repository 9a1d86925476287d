// Figures and prose of the stage `choices`.
#include "analysis/choices/choices.h"
#include "report/role_chart.h"
#include "report/soup_figures.h"
#include "report/stage.h"

// The last index at which scan->value is at most `value`.
static size_t find_scan_index(const mbs_choice_scan *scan, size_t value) {
    size_t index = 0;
    while (index + 1 < scan->count && scan->value[index + 1] <= value) {
        index++;
    }
    return index;
}

static void plot_configured_value(mbs_panel *panel, double x) {
    mbs_plot(panel, &(mbs_layer){MBS_RULE, "configured value", 1, mbs_constant(x), .dashed = true});
}

static void add_size_panel(mbs_figure *figure, const mbs_experiment *experiment, uint32_t configured) {
    const mbs_choices *choices = experiment->stage[MBS_STAGE_CHOICES].result;
    const mbs_choice_scan *scan = &choices->sizes;
    const double step = scan->count > 0 ? scan->value[0] : 1;
    const mbs_role_chart chart = {"Roles by internal set size",
                                  {"internal set size", .integer_ticks = true},
                                  choices->particle_count,
                                  scan->count,
                                  step,
                                  step,
                                  scan->role,
                                  find_scan_index(scan, configured),
                                  experiment->names};
    plot_configured_value(mbs_add_role_chart_panel(figure, &chart), configured);
}

static void add_window_panel(mbs_figure *figure, const mbs_experiment *experiment) {
    const mbs_choices *choices = experiment->stage[MBS_STAGE_CHOICES].result;
    const mbs_choice_scan *scan = &choices->windows;
    const size_t configured = find_scan_index(scan, experiment->blanket.frame_count);
    g_autofree const char **labels = g_new0(const char *, scan->count + 1);
    for (size_t i = 0; i < scan->count; i++) {
        labels[i] = i % 2 == configured % 2 ? mbs_figure_format_text(figure, "%u", scan->value[i]) : "";
    }
    const mbs_role_chart chart = {"Roles by window length",
                                  {"window length (frames)", .categories = labels},
                                  choices->particle_count,
                                  scan->count,
                                  0,
                                  1,
                                  scan->role,
                                  configured,
                                  experiment->names};
    plot_configured_value(mbs_add_role_chart_panel(figure, &chart), (double)configured);
}

static void add_score_panel(mbs_figure *figure, const mbs_choices *choices, uint32_t configured) {
    const double step = choices->sizes.value[0];
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){"Eigenvector scores", {"rank", .integer_ticks = true}, {"relative score", 0, 1.05}});
    if (choices->suggested_internal > 0) {
        mbs_plot(panel, &(mbs_layer){MBS_BOXES, "largest gap", 1, mbs_constant(choices->suggested_internal),
                                     .x2 = mbs_constant(choices->suggested_internal + 1), .colour = MBS_COLOUR_GREEN,
                                     .opacity = 0.4});
    }
    mbs_plot(panel, &(mbs_layer){MBS_POINTS, nullptr, choices->sizes.count, mbs_linear_sequence(step, step),
                                 mbs_doubles(choices->score), .name = "score", .width = 2});
    plot_configured_value(panel, configured);
}

static gint compare_stability(gconstpointer a, gconstpointer b, gpointer stability) {
    const double left = ((const double *)stability)[*(const uint32_t *)a];
    const double right = ((const double *)stability)[*(const uint32_t *)b];
    return (left < right) - (left > right);
}

static void add_stability_panel(mbs_figure *figure, const mbs_experiment *experiment) {
    const mbs_partition *partition = &experiment->blanket.partition;
    const mbs_choices *choices = experiment->stage[MBS_STAGE_CHOICES].result;
    double *stability = choices->confidence;
    mbs_panel *panel = mbs_figure_panel(figure, &(mbs_panel_spec){"Role stability",
                                                                  {"cluster member", .integer_ticks = true},
                                                                  {"fraction of settings", 0, 1.05}});
    for (mbs_role role = 0; role < MBS_ROLE_EXTERNAL; role++) {
        const uint32_t count = partition->count[role];
        g_autofree uint32_t *members = g_memdup2(partition->members[role], count * sizeof(uint32_t));
        g_qsort_with_data(members, (gint)count, sizeof *members, compare_stability, stability);
        g_autofree double *heights = g_new(double, count + 1);
        g_autofree const char **ids = g_new(const char *, count + 1);
        for (uint32_t i = 0; i < count; i++) {
            heights[i] = stability[members[i]];
            ids[i] = experiment->names != nullptr ? experiment->names[members[i]]
                                                  : mbs_figure_format_text(figure, "%u", members[i]);
        }
        const double start = (double)(partition->members[role] - partition->order) + 1;
        mbs_plot(panel, &(mbs_layer){MBS_BARS, mbs_role_name(role), count, mbs_linear_sequence(start, 1),
                                     mbs_doubles(heights), .texts = ids, .colour = mbs_role_get_colour(role)});
    }
}

static void add_details(mbs_report *report, const mbs_experiment *experiment) {
    const mbs_choices *choices = experiment->stage[MBS_STAGE_CHOICES].result;
    const uint32_t configured = (uint32_t)experiment->setup.blanket.internal;
    const bool has_windows = choices->windows.count > 1;
    mbs_figure *figure = mbs_figure_new(
        &(mbs_figure_spec){.columns = has_windows ? 2 : 3, .height = has_windows ? 520 : 290, .shared_legend = true});
    add_size_panel(figure, experiment, configured);
    if (has_windows) {
        add_window_panel(figure, experiment);
    }
    add_score_panel(figure, choices, configured);
    add_stability_panel(figure, experiment);
    mbs_report_figure(report, figure, "choices", "Sensitivity of the partition to its parameters",
                      "In the role charts, each row is a particle, blank where it is external. A score is a "
                      "particle's component of the principal eigenvector, relative to the maximum; a distinct "
                      "internal set appears as a gap, and the largest gap here is %.0f%% of the maximum. Role "
                      "stability is the fraction of %u alternative settings, each within a factor of two of the "
                      "configured values, under which a particle retains its role.",
                      100 * choices->score_gap, choices->alternative_count);
}

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_choices *choices = experiment->stage[MBS_STAGE_CHOICES].result;
    if (choices->gap_is_dominant) {
        mbs_finding_set_headline(finding, MBS_VERDICT_DETECTED,
                                 "A gap in the eigenvector scores identifies an internal set of %u particle%s.",
                                 choices->suggested_internal, choices->suggested_internal == 1 ? "" : "s");
    } else {
        mbs_finding_set_headline(finding, MBS_VERDICT_NONE,
                                 "The eigenvector scores do not identify an internal set size.");
    }
    const mbs_partition *partition = &experiment->blanket.partition;
    const uint32_t member_count = partition->particle_count - partition->count[MBS_ROLE_EXTERNAL];
    double sum = 0;
    for (uint32_t i = 0; i < member_count; i++) {
        sum += choices->confidence[partition->order[i]];
    }
    if (partition->outcome == MBS_BLANKET_FOUND) {
        mbs_finding_append_detail(finding,
                                  "When the internal set size%s varies by up to a factor of two, cluster members "
                                  "retain their roles in %.0f%% of cases. ",
                                  choices->windows.count > 1 ? " or window length" : "", 100 * sum / member_count);
    }
    if (choices->open_internal_count < partition->count[MBS_ROLE_INTERNAL]) {
        mbs_finding_append_detail(finding,
                                  "Without the edges of closed particles (blanket.ranking=open), %u of the %u internal "
                                  "particles remain internal. ",
                                  choices->open_internal_count, partition->count[MBS_ROLE_INTERNAL]);
    }
    if (choices->gap_needs_closed) {
        mbs_finding_append_detail(finding,
                                  "The gap in the scores after rank %u depends on the edges of closed particles.",
                                  choices->suggested_internal);
    } else if (choices->suggested_internal > 0 && !choices->gap_is_dominant) {
        mbs_finding_append_detail(finding,
                                  "The largest gap in the scores, after rank %u, is only %.0f%% of the maximum.",
                                  choices->suggested_internal, 100 * choices->score_gap);
    } else if (choices->gap_is_dominant &&
               choices->suggested_internal != (uint32_t)experiment->setup.blanket.internal) {
        mbs_finding_append_detail(finding, "To select that set, use --set blanket.internal=%u.",
                                  choices->suggested_internal);
    }
}

const mbs_stage_report mbs_choices_report = {"Sensitivity", "Sensitivity analysis", write_finding, add_details};

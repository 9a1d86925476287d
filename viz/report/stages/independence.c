// Figures and prose of the stage `independence`.
#include "analysis/independence/independence.h"
#include "report/stage.h"

#include <math.h>

static void add_edge_table(mbs_report *report, const mbs_independence *result) {
    static const char *const annotations[] = {"", " (bypasses the blanket)", " (violates the roles)"};
    g_autofree char *heading =
        result->frame_count > 0 ? g_strdup_printf("Edges in %zu frames", result->frame_count) : g_strdup("Edges");
    mbs_report_add_table(
        report, nullptr,
        (const char *const[]){heading, "to internal", "to active", "to sensory", "to external", nullptr});
    for (mbs_role source = 0; source <= MBS_ROLE_EXTERNAL; source++) {
        mbs_report_add_cell(report, "from %s", mbs_role_name(source));
        for (mbs_role target = 0; target <= MBS_ROLE_EXTERNAL; target++) {
            const size_t count = result->overall_separation.influence_counts[source][target];
            mbs_report_add_cell(report, "%zu%s", count,
                                count > 0 ? annotations[mbs_classify_violation(source, target)] : "");
        }
    }
}

static void add_particle_cell(mbs_report *report, const mbs_experiment *experiment, uint32_t particle) {
    const char *role = mbs_role_name(experiment->blanket.partition.role[particle]);
    if (experiment->names != nullptr) {
        mbs_report_add_cell(report, "%s (%s)", experiment->names[particle], role);
    } else {
        mbs_report_add_cell(report, "%u (%s)", particle, role);
    }
}

static void add_violation_table(mbs_report *report, const mbs_experiment *experiment) {
    const mbs_independence *result = experiment->stage[MBS_STAGE_INDEPENDENCE].result;
    const mbs_separation *overall = &result->overall_separation;
    if (overall->example_count > 0) {
        const bool is_complete = overall->example_count == overall->direct_count + overall->pattern_count;
        mbs_report_add_table(report, is_complete ? "Violating edges" : "First violating edges",
                             (const char *const[]){"Source", "Target", nullptr});
    }
    for (uint32_t i = 0; i < overall->example_count; i++) {
        add_particle_cell(report, experiment, overall->examples[i].source);
        add_particle_cell(report, experiment, overall->examples[i].target);
    }
}

static void add_dependence_panel(mbs_figure *figure, const char *name, const mbs_dependence *dependence) {
    if (dependence->outcome != MBS_DEPENDENCE_TESTED) {
        mbs_figure_panel(figure, &(mbs_panel_spec){name, .note = "Not tested."});
        return;
    }
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){mbs_figure_format_text(figure, "%s: p = %.2g", name, dependence->p),
                                                   {"test statistic (nats)", 0, NAN},
                                                   {"count"}});
    const double high = fmax(dependence->statistic, dependence->null[MBS_DEPENDENCE_NULL_COUNT * 99 / 100]);
    mbs_plot_histogram(panel,
                       &(mbs_layer){.label = "null distribution",
                                    .count = MBS_DEPENDENCE_NULL_COUNT,
                                    .x = mbs_floats(dependence->null),
                                    .colour = MBS_COLOUR_SLATE},
                       32, 0, high);
    mbs_plot(panel, &(mbs_layer){MBS_RULE, "95th percentile", 1, mbs_constant(dependence->threshold), .dashed = true});
    mbs_plot(panel, &(mbs_layer){MBS_RULE, "observed", 1, mbs_constant(dependence->statistic),
                                 .colour = MBS_COLOUR_BLUE, .width = 2.5});
}

static void add_details(mbs_report *report, const mbs_experiment *experiment) {
    const mbs_independence *result = experiment->stage[MBS_STAGE_INDEPENDENCE].result;
    const mbs_dependence *conditional = &result->given_blanket;
    mbs_report_add_text(report, "Separation in the interaction graph does not imply conditional independence of "
                                "the states, so the two are checked separately. The graph should have no edges "
                                "between internal and external particles, from internal to sensory particles, or "
                                "from external to active particles. These conditions hold by construction in the "
                                "window that defines the roles, so the check includes frames outside that window.");
    add_edge_table(report, result);
    add_violation_table(report, experiment);
    if (conditional->outcome != MBS_DEPENDENCE_TESTED && result->marginal.outcome != MBS_DEPENDENCE_TESTED) {
        return;
    }
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.columns = 2, .height = 270, .shared_legend = true});
    add_dependence_panel(figure, "Marginal", &result->marginal);
    add_dependence_panel(figure, "Conditional on the blanket", conditional);
    mbs_report_figure(
        report, figure, "independence", "Test of conditional independence between internal and external states",
        "Under a Markov blanket, simultaneous internal and external states are conditionally "
        "independent given the blanket states, so the observed statistic in the right panel would "
        "lie within the null distribution. The test uses %u internal modes and %u modes of the %u "
        "external particles nearest to the blanket, which explain %.0f%% and %.0f%% of the "
        "respective variances (states: %s), and detects only linear dependence. A non-significant "
        "result does not establish independence: dependence below the dashed line is undetectable. "
        "The statistic is half the sum of squared (partial) correlations, which approximates the "
        "mutual information when they are small.",
        result->marginal.modes.by_part[MBS_PART_INTERNAL], result->marginal.modes.by_part[MBS_PART_EXTERNAL],
        result->particles.by_part[MBS_PART_EXTERNAL], 100 * result->marginal.variance_fraction[MBS_PART_INTERNAL],
        100 * result->marginal.variance_fraction[MBS_PART_EXTERNAL], mbs_states_names[result->states]);
}

static void describe_dependence(const mbs_independence *result, mbs_finding *finding) {
    const mbs_dependence *conditional = &result->given_blanket;
    if (conditional->outcome == MBS_DEPENDENCE_TOO_SHORT) {
        mbs_finding_append_detail(finding,
                                  "This number of states requires at least %zu frames, but only %zu are "
                                  "available (see independence.frames).",
                                  conditional->min_frame_count, result->frame_count);
    } else if (conditional->outcome == MBS_DEPENDENCE_TOO_WIDE) {
        mbs_finding_append_detail(finding, "The blanket exceeds the test's limit of 2,048 states.");
    } else if (conditional->outcome == MBS_DEPENDENCE_CONSTANT) {
        mbs_finding_append_detail(finding, "The internal or the external states are constant.");
    } else {
        mbs_finding_append_detail(finding,
                                  "For %s, the marginal mutual information is %.2f nats and the conditional "
                                  "mutual information is %.2f nats; both estimates are biased upwards",
                                  result->states == MBS_STATES_BOTH ? "chemistry and motion"
                                                                    : mbs_states_names[result->states],
                                  result->marginal.information, conditional->information);
        if (conditional->outcome == MBS_DEPENDENCE_TESTED) {
            mbs_finding_append_detail(finding, ", and the 95th percentile of the null distribution is %.2f (p = %.2g).",
                                      conditional->threshold, conditional->p);
        } else {
            mbs_finding_append_detail(finding, ". The states are too autocorrelated or periodic to test in %zu frames.",
                                      result->frame_count);
        }
    }
}

static void describe_violations(const mbs_independence *result, mbs_finding *finding) {
    const mbs_separation *overall = &result->overall_separation;
    mbs_finding_append_detail(finding, " In the interaction graph");
    if (result->frame_count > 0) {
        mbs_finding_append_detail(finding, " of those %zu frames", result->frame_count);
    }
    if (overall->direct_count + overall->pattern_count == 0) {
        mbs_finding_append_detail(finding, ", no edge bypasses the blanket or violates the sensory and active roles.");
    } else {
        mbs_finding_append_detail(finding, ", %zu edge%s the blanket, and %zu violate%s the sensory and active roles.",
                                  overall->direct_count, overall->direct_count == 1 ? " bypasses" : "s bypass",
                                  overall->pattern_count, overall->pattern_count == 1 ? "s" : "");
    }
}

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_independence *result = experiment->stage[MBS_STAGE_INDEPENDENCE].result;
    const mbs_dependence *conditional = &result->given_blanket;
    if (conditional->outcome != MBS_DEPENDENCE_TESTED) {
        mbs_finding_set_headline(finding, MBS_VERDICT_UNTESTED, "Conditional independence was not tested.");
    } else if (conditional->p <= MBS_INDEPENDENCE_LEVEL) {
        mbs_finding_set_headline(finding, MBS_VERDICT_DETECTED,
                                 "Internal and external states are conditionally dependent given the blanket.");
    } else {
        mbs_finding_set_headline(finding, MBS_VERDICT_NONE,
                                 "No dependence between internal and external states was detected given the blanket.");
    }
    describe_dependence(result, finding);
    describe_violations(result, finding);
}

const mbs_stage_report mbs_independence_report = {"Independence", "Conditional independence", write_finding,
                                                  add_details};

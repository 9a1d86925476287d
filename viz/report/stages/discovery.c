// Figures and prose of the stage `discovery`.
#include "analysis/discovery/discovery.h"
#include "analysis/stage.h"
#include "report/discovery_figures.h"
#include "report/stage.h"

constexpr size_t MAX_PRINTED_NAMES = 12;
constexpr size_t MAX_PRINTED_LEAKS = 6;
constexpr size_t MAX_TABLE_ROWS = 2000;

static void append_name(mbs_finding *finding, const mbs_experiment *experiment, uint32_t variable) {
    g_autofree char *name = mbs_format_variable_name(experiment->names, variable);
    mbs_finding_append_detail(finding, "%s", name);
}

static void describe_rejection(const mbs_experiment *experiment, const mbs_discovery *discovery, mbs_finding *finding) {
    static const char *const changes[] = {
        // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one sentence on two lines
        [MBS_NONSTATIONARITY_UNIT_ROOT] = "The slowest mode does not decay within the recording, as in a random walk. "
                                          "Record for longer, or analyse the differences between samples.",
        [MBS_NONSTATIONARITY_MEAN] = " has a trend or a step in its mean. Remove it, or split the recording there.",
        [MBS_NONSTATIONARITY_VARIANCE] = " has a noise level that changes over time. Analyse each period separately.",
        [MBS_NONSTATIONARITY_COUPLING] =
            "The coupling changes over time, or between recordings. Analyse each period separately.",
    };
    if (discovery->offending_variable != MBS_INVALID_INDEX) {
        mbs_finding_append_detail(finding, "Variable ");
        append_name(finding, experiment, discovery->offending_variable);
    }
    if (discovery->outcome == MBS_DISCOVERY_TOO_SHORT) {
        mbs_finding_append_detail(finding, "There are %zu samples, and these %u series require at least %zu.",
                                  discovery->sample_count, discovery->variable_count * discovery->state_count,
                                  discovery->required_sample_count);
    } else if (discovery->outcome == MBS_DISCOVERY_UNDERSAMPLED) {
        mbs_finding_append_detail(finding,
                                  "Some mode decays or reverses between consecutive samples, so direct and "
                                  "indirect influences cannot be distinguished. Sample faster. If the data are "
                                  "the steps of a discrete-time system, set discovery.model=discrete.");
    } else if (discovery->outcome == MBS_DISCOVERY_COLLINEAR) {
        mbs_finding_append_detail(finding, " is determined by the others, as with a duplicate column, a total or an "
                                           "average reference. Remove one of the variables involved.");
    } else {
        mbs_finding_append_detail(finding, "%s", changes[discovery->nonstationarity]);
    }
}

static void describe_roles(const mbs_experiment *experiment, const mbs_discovery *discovery, mbs_finding *finding) {
    const mbs_partition *partition = &discovery->blanket.partition;
    for (mbs_role role = 0; role <= MBS_ROLE_EXTERNAL; role++) {
        const uint32_t count = partition->count[role];
        mbs_finding_append_detail(finding, "\n%u %s", count, mbs_role_name(role));
        double stability = 0;
        for (uint32_t i = 0; i < count; i++) {
            stability += discovery->stability[partition->members[role][i]] / count;
        }
        if (count > 0 && !isnan(stability)) {
            mbs_finding_append_detail(finding, " (stability %.0f%%)", 100 * stability);
        }
        for (uint32_t i = 0; i < count && i < MAX_PRINTED_NAMES; i++) {
            mbs_finding_append_detail(finding, "%s", i > 0 ? ", " : ": ");
            append_name(finding, experiment, partition->members[role][i]);
        }
        mbs_finding_append_detail(finding, "%s", count > MAX_PRINTED_NAMES ? ", ..." : "");
    }
}

static void describe_hypothesis(const mbs_experiment *experiment, const mbs_discovery *discovery,
                                mbs_finding *finding) {
    const mbs_partition_test *test = mbs_discovery_get_main_test(discovery);
    const bool is_dynamic = test == &discovery->dynamic_test;
    if (test->pair_count == 0) {
        mbs_finding_append_detail(finding, "\nThe given partition was not tested.");
        return;
    }
    mbs_finding_append_detail(
        finding,
        "\nThe given partition is %s (p = %.2g): %zu of %zu %s between internal and external variables %s significant",
        test->leak_count > 0 ? "rejected" : "not rejected", fmax(test->p, 1e-300), test->leak_count, test->pair_count,
        is_dynamic ? "direct influences" : "equal-time partial correlations", test->leak_count == 1 ? "is" : "are");
    for (size_t i = 0; i < test->leak_count && i < MAX_PRINTED_LEAKS; i++) {
        mbs_finding_append_detail(finding, "%s", i > 0 ? ", " : ": ");
        append_name(finding, experiment, test->leaks[i].source);
        mbs_finding_append_detail(finding, "%s", is_dynamic ? " → " : " – ");
        append_name(finding, experiment, test->leaks[i].target);
    }
    mbs_finding_append_detail(finding, "%s", test->leak_count > MAX_PRINTED_LEAKS ? ", ..." : ".");
}

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_discovery *discovery = experiment->stage[MBS_STAGE_DISCOVERY].result;
    const mbs_blanket_outcome blanket_outcome = discovery->blanket.partition.outcome;
    mbs_finding_set_headline(finding,
                             discovery->outcome == MBS_DISCOVERY_FOUND ? MBS_VERDICT_DETECTED
                             : mbs_discovery_has_graph(discovery)      ? MBS_VERDICT_NONE
                                                                       : MBS_VERDICT_UNTESTED,
                             "%s",
                             discovery->outcome == MBS_DISCOVERY_GIVEN && blanket_outcome != MBS_BLANKET_FOUND
                                 ? mbs_blanket_outcome_get_description(blanket_outcome)
                                 : mbs_discovery_outcome_get_description(discovery->outcome));
    if (!mbs_discovery_has_graph(discovery)) {
        describe_rejection(experiment, discovery, finding);
    } else {
        mbs_finding_append_detail(
            finding,
            "%zu samples of %u variables give %zu edges at a family-wise error rate of %g%%, under a %s-time model.",
            discovery->sample_count, discovery->variable_count, discovery->blanket.graph.edge_count,
            100 * MBS_STAGE_CONFIG(&experiment->setup, discovery)->alpha, mbs_discovery_model_names[discovery->model]);
    }
    if (discovery->null_count > 0) {
        mbs_finding_append_detail(finding, " Against %zu rewired graphs, p = %.2g.", discovery->null_count,
                                  discovery->p);
    }
    if (discovery->spike_count > 0) {
        mbs_finding_append_detail(finding, " Isolated spikes replaced by interpolation: %zu.", discovery->spike_count);
    }
    if (discovery->residuals_autocorrelated) {
        mbs_finding_append_detail(finding,
                                  " The residuals are autocorrelated, which indicates measurement noise, filtering or "
                                  "hidden variables; some edges may be indirect.");
    }
    if (discovery->has_hypothesis) {
        describe_hypothesis(experiment, discovery, finding);
    }
    if (discovery->outcome <= MBS_DISCOVERY_GIVEN) {
        describe_roles(experiment, discovery, finding);
    }
}

static void add_name_cell(mbs_report *report, const mbs_experiment *experiment, uint32_t variable) {
    g_autofree char *name = mbs_format_variable_name(experiment->names, variable);
    mbs_report_add_cell(report, "%s", name);
}

static void add_fraction_cell(mbs_report *report, double fraction) {
    if (isnan(fraction)) {
        mbs_report_add_cell(report, "–");
    } else {
        mbs_report_add_cell(report, "%.0f%%", 100 * fraction);
    }
}

static void add_leaks(mbs_report *report, const mbs_experiment *experiment, const mbs_partition_test *test) {
    mbs_report_add_table(report, nullptr, (const char *const[]){"Leak from", "To", "z", "Family-wise p", nullptr});
    for (const mbs_edge_estimate *leak = test->leaks; leak < test->leaks + MIN(test->leak_count, MAX_TABLE_ROWS);
         leak++) {
        add_name_cell(report, experiment, leak->source);
        add_name_cell(report, experiment, leak->target);
        mbs_report_add_cell(report, "%.1f", leak->z);
        mbs_report_add_cell(report, "%.2g", leak->p);
    }
}

static void add_tables(mbs_report *report, const mbs_experiment *experiment, const mbs_discovery *discovery) {
    const mbs_partition *partition = &discovery->blanket.partition;
    if (discovery->outcome <= MBS_DISCOVERY_GIVEN) {
        mbs_report_add_table(report, "Roles, and the fraction of resamples that agree",
                             (const char *const[]){"Variable", "Role", "Stability", nullptr});
        for (const uint32_t *variable = partition->order; variable < partition->order + partition->particle_count;
             variable++) {
            add_name_cell(report, experiment, *variable);
            mbs_report_add_cell(report, "%s", mbs_role_name(partition->role[*variable]));
            add_fraction_cell(report, discovery->stability[*variable]);
        }
    }
    const size_t edge_count = discovery->blanket.graph.edge_count;
    mbs_report_add_table(
        report,
        edge_count > MAX_TABLE_ROWS ? "The first edges; result.json has all of them"
                                    : "Edges, with their drift coefficients",
        (const char *const[]){"Source", "Target", "Strength", "Standard error", "Family-wise p", "Stability", nullptr});
    for (const mbs_edge_estimate *edge = discovery->edges; edge < discovery->edges + MIN(edge_count, MAX_TABLE_ROWS);
         edge++) {
        add_name_cell(report, experiment, edge->source);
        add_name_cell(report, experiment, edge->target);
        mbs_report_add_cell(report, "%.3g", edge->drift);
        mbs_report_add_cell(report, "%.2g", edge->standard_error);
        mbs_report_add_cell(report, "%.2g", edge->p);
        add_fraction_cell(report, edge->stability);
    }
}

static void add_details(mbs_report *report, const mbs_experiment *experiment) {
    const mbs_discovery *discovery = experiment->stage[MBS_STAGE_DISCOVERY].result;
    if (mbs_discovery_get_main_test(discovery)->leak_count > 0) {
        add_leaks(report, experiment, mbs_discovery_get_main_test(discovery));
    }
    if (discovery->blanket.graph.edge_count == 0) {
        return;
    }
    mbs_report_add_text(report, "Each sample is regressed on its predecessor, which gives the drift matrix of a linear "
                                "stochastic model. Its entries that pass Holm's test are the edges. The partition "
                                "minimises |B| / (|I| |E|), the size of the blanket relative to the two sides that it "
                                "separates. Unless it is given, the smaller side is called internal.");
    const bool has_roles = discovery->outcome <= MBS_DISCOVERY_GIVEN;
    mbs_report_figure(report, mbs_create_influence_figure(discovery, experiment->names), "influence-graph",
                      "Influence graph", "An arrow leads from a variable to one whose rate of change depends on it.%s",
                      has_roles ? " Internal variables are on the left, the blanket is in the middle, and external "
                                  "variables are on the right."
                                : "");
    mbs_report_figure(
        report, mbs_create_drift_figure(discovery, experiment->names), "drift-matrix", "Drift matrix",
        "The significant coefficients of the standardised variables%s",
        has_roles
            ? ", sorted by role. The green blocks would hold direct coupling between internal and external variables."
            : ".");
    if (discovery->null_count > 0) {
        mbs_report_figure(
            report,
            mbs_create_null_figure(discovery->null_scores, discovery->null_count, discovery->score, "|B| / (|I| |E|)",
                                   "rewired graphs"),
            "discovery-null", "Null distribution",
            "The same score for %zu random graphs in which each variable retains its numbers of incoming, "
            "outgoing and reciprocal edges. Lower is better; graphs with no partition are omitted.",
            discovery->null_count);
    }
    add_tables(report, experiment, discovery);
}

const mbs_stage_report mbs_discovery_report = {"Discovery", "Blanket discovery", write_finding, add_details};

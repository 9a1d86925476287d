#include "report/sweep.h"

#include "report/experiment.h"
#include "report/sweep_figures.h"
#include "report/sweep_text.h"

#include <inttypes.h>

constexpr int MAX_TABLE_CONDITIONS = 200;
constexpr int MAX_SIDE_BY_SIDE = 4;

static void add_findings(mbs_report *report, const mbs_sweep_summary *summary) {
    g_autofree char *headline = mbs_sweep_format_headline(summary);
    const bool is_complete = summary->finished_count == summary->plan->row_count && summary->diverged_count == 0;
    mbs_report_add_finding(report, is_complete ? MBS_TONE_NEUTRAL : MBS_TONE_CAUTION, headline,
                           "results.csv has a row for each experiment, and summary.csv has every "
                           "measure in every condition. Intervals are pointwise 95%% confidence intervals over the "
                           "seeds: Student's for a mean, and Wilson's for a proportion. Missing values are excluded.");
    for (size_t m = 0; m < summary->measure_count; m++) {
        if (summary->measures[m].total.count == 0) {
            g_autofree char *message = mbs_sweep_format_missing_measure(&summary->measures[m]);
            mbs_report_add_text(report, "%s", message);
        }
    }
}

// Frees `text`.
static void add_owned_cell(mbs_report *report, char *text) {
    mbs_report_add_cell(report, "%s", text);
    g_free(text);
}

static void add_side_by_side(mbs_report *report, const mbs_sweep_summary *summary) {
    const size_t condition_count = summary->plan->condition_count;
    g_auto(GStrv) headings = g_new0(char *, condition_count + 2);
    headings[0] = g_strdup("Measure");
    for (size_t condition = 0; condition < condition_count; condition++) {
        headings[condition + 1] = condition_count > 1 ? mbs_sweep_plan_format_condition(summary->plan, condition, 0)
                                                      : g_strdup("Mean or proportion (95% CI)");
    }
    mbs_report_add_table(report, nullptr, (const char *const *)headings);
    for (size_t m = 0; m < summary->measure_count; m++) {
        mbs_report_add_cell(report, "%s", summary->measures[m].label);
        for (size_t condition = 0; condition < condition_count; condition++) {
            add_owned_cell(report, mbs_sweep_format_statistic(summary, &summary->measures[m], condition));
        }
    }
}

static void add_statistics(mbs_report *report, const mbs_sweep_summary *summary) {
    const size_t condition_count = summary->plan->condition_count;
    if (summary->measure_count == 0 || condition_count > MAX_TABLE_CONDITIONS) {
        return;
    }
    mbs_report_add_section(report, "Summary statistics");
    if (condition_count <= MAX_SIDE_BY_SIDE) {
        add_side_by_side(report, summary);
        return;
    }
    for (size_t m = 0; m < summary->measure_count; m++) {
        const mbs_sweep_measure *measure = &summary->measures[m];
        mbs_report_add_table(report, measure->label, (const char *const[]){"Condition", measure->name, nullptr});
        for (size_t condition = 0; condition < condition_count; condition++) {
            if (measure->statistics[condition].count > 0) {
                add_owned_cell(report, mbs_sweep_plan_format_condition(summary->plan, condition, 0));
                add_owned_cell(report, mbs_sweep_format_statistic(summary, measure, condition));
            }
        }
    }
}

static void add_reproduction(mbs_report *report, const mbs_sweep_plan *plan) {
    mbs_report_add_section(report, "Reproducing an experiment");
    g_autofree char *command = mbs_sweep_plan_format_command(plan, 0);
    mbs_report_add_text(report,
                        "conditions.csv has the command for each condition; add a row's seed. The first "
                        "row is: %s --seed %" PRIu64,
                        command, mbs_sweep_plan_get_seed(plan, 0));
    mbs_report_add_text(report, "These are the settings of that first condition.");
    const mbs_sweep_config config = mbs_sweep_plan_create_config(plan, 0);
    mbs_report_add_settings(report, config.table, config.values);
    g_free(config.values);
}

mbs_status mbs_sweep_write_report(const mbs_sweep_summary *summary, const char *directory, mbs_error *error) {
    const json_t *metadata = summary->plan->metadata;
    g_autofree char *title = g_strconcat("Sweep: ", mbs_sweep_get_string(metadata, "name"), nullptr);
    mbs_report *report = mbs_report_new(title, json_string_value(json_object_get(metadata, "summary")));
    mbs_report_set_pdf_output(report, true);
    add_findings(report, summary);
    mbs_sweep_add_figures(report, summary);
    add_statistics(report, summary);
    add_reproduction(report, summary->plan);
    const mbs_status status = mbs_report_write(report, directory, error);
    mbs_report_free(report);
    return status;
}

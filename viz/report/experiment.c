#include "report/experiment.h"

#include "mbsoup/discover.h"
#include "report/stage.h"
#include "report/stages/blanket.h"

static void add_finding(mbs_report *report, const mbs_finding *finding) {
    g_autoptr(GString) detail = g_string_new(finding->detail);
    g_string_replace(detail, "\n", "\n• ", 0);
    mbs_report_add_finding(report, finding->verdict == MBS_VERDICT_DETECTED ? MBS_TONE_POSITIVE : MBS_TONE_NEUTRAL,
                           finding->headline, "%s", detail->str);
}

static void add_overview(mbs_report *report, const mbs_experiment *experiment) {
    mbs_report_add_table(report, nullptr, (const char *const[]){"Analysis", "Result", nullptr});
    for (mbs_stage stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        mbs_finding finding;
        if (mbs_stage_write_finding(experiment, stage, &finding)) {
            mbs_report_add_cell(report, "%s", mbs_stage_reports[stage]->heading);
            mbs_report_add_cell(report, "%s", finding.headline);
        }
    }
}

static void add_omitted_stages(mbs_report *report, const mbs_experiment *experiment) {
    g_autoptr(GString) names = g_string_new(nullptr);
    for (mbs_stage stage = MBS_STAGE_BLANKET; stage < MBS_STAGE_COUNT; stage++) {
        if (!experiment->stage[stage].ran && experiment->stage[stage].skipped[0] == '\0') {
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", mbs_stage_get_name(stage));
        }
    }
    if (names->len > 0 && mbs_experiment_get_params(experiment) != mbs_setup_params_for_recordings) {
        mbs_report_add_text(report, "Stages not selected in experiment.stages: %s.", names->str);
    }
}

void mbs_report_add_settings(mbs_report *report, const mbs_param_group *table, const void *values) {
    mbs_report_add_table(report, "All settings", (const char *const[]){"Key", "Value", "Description", nullptr});
    mbs_param param;
    for (size_t i = 0; mbs_params_get_active_row(table, values, i, &param); i++) {
        char value[MBS_PARAM_TEXT_SIZE];
        mbs_param_format(&param, values, value);
        mbs_report_add_cell(report, "%s", param.key);
        mbs_report_add_cell(report, "%s", value);
        mbs_report_add_cell(report, "%s", param.help);
    }
}

static mbs_report *create_report(const mbs_experiment *experiment) {
    const mbs_setup *setup = &experiment->setup;
    g_autoptr(GString) title = g_string_new(setup->name[0] != '\0' ? setup->name : "Experiment");
    if (experiment->state.particle_count > 0) {
        g_string_append_printf(title, ", seed %" G_GUINT64_FORMAT, experiment->seed);
    }
    const bool needs_separator = setup->about.summary[0] != '\0' && setup->about.credit[0] != '\0';
    g_autofree char *subtitle =
        g_strconcat(setup->about.summary, needs_separator ? " — " : "", setup->about.credit, nullptr);
    return mbs_report_new(title->str, subtitle);
}

mbs_status mbs_experiment_report_write(const mbs_experiment *experiment, const char *directory, mbs_error *error) {
    mbs_report *report = create_report(experiment);
    mbs_report_set_pdf_output(report, experiment->setup.pdf == MBS_DECODE_ON);
    add_overview(report, experiment);
    if (mbs_find_partition(experiment) == nullptr) {
        mbs_report_add_soup(report, experiment);
    }
    for (mbs_stage stage = MBS_STAGE_BLANKET; stage < MBS_STAGE_COUNT; stage++) {
        mbs_finding finding;
        if (mbs_stage_write_finding(experiment, stage, &finding)) {
            mbs_report_add_section(report, mbs_stage_reports[stage]->heading);
            add_finding(report, &finding);
            if (experiment->stage[stage].ran && mbs_stage_reports[stage]->add_details != nullptr) {
                mbs_stage_reports[stage]->add_details(report, experiment);
            }
        }
    }
    mbs_report_add_section(report, "Configuration");
    add_omitted_stages(report, experiment);
    mbs_report_add_settings(report, mbs_experiment_get_params(experiment), &experiment->setup);
    const mbs_status status = mbs_report_write(report, directory, error);
    mbs_report_free(report);
    return status;
}

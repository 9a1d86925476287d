#include "cli/results.h"

#include "cli/help.h"
#include "cli/progress.h"
#include "experiment/result.h"
#include "io/json_file.h"
#include "report/experiment.h"
#include "report/finding.h"

#include <inttypes.h>

constexpr int INDENT = 13;

void cli_print_finding(const char *title, const mbs_finding *finding) {
    printf("\n%-*s", INDENT, title);
    cli_print_wrapped(finding->headline, INDENT);
    g_auto(GStrv) items = g_strsplit(finding->detail, "\n", -1);
    for (char **item = items; *item != nullptr; item++) {
        cli_print_wrapped(*item, printf("%*s%s", INDENT, "", item == items ? "" : "- "));
    }
}

void cli_print_stage_findings(const mbs_experiment *experiment, mbs_stage first_stage) {
    for (mbs_stage stage = first_stage; stage < MBS_STAGE_COUNT; stage++) {
        mbs_finding finding;
        if (mbs_stage_write_finding(experiment, stage, &finding)) {
            cli_print_finding(mbs_stage_get_title(stage), &finding);
        }
    }
}

void cli_print_report_path(const char *directory) {
    g_autofree char *path = g_build_filename(directory, "report.html", nullptr);
    printf("\nOpen %s for the figures.\n", path);
}

mbs_status cli_save_result(const json_t *result, const char *directory, mbs_error *error) {
    g_autofree char *path = g_build_filename(directory, MBS_RESULT_FILE_NAME, nullptr);
    return mbs_json_save(path, result, error);
}

void cli_print_experiment(const cli_args *args, const mbs_experiment *experiment, const char *directory) {
    cli_clear_progress();
    if (args->json) {
        json_auto_t *result = mbs_experiment_to_json(experiment);
        mbs_json_print(stdout, result);
        return;
    }
    const mbs_setup *setup = &experiment->setup;
    printf("%s", setup->name);
    if (experiment->state.particle_count > 0) {
        printf(", seed %" PRIu64, experiment->seed);
    }
    printf("%s%s\n", setup->about.credit[0] != '\0' ? ": " : "", setup->about.credit);
    cli_print_stage_findings(experiment, MBS_STAGE_SIMULATE);
    cli_print_report_path(directory);
}

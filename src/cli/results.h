// Reports and summaries of finished experiments.
#pragma once

#include "cli/command.h"
#include "mbsoup/run_file.h"
#include "report/finding.h"

#include <jansson.h>

// The entries of an output directory, apart from the run file.
#define CLI_RESULT_FILES MBS_RESULT_FILE_NAME, "report.html", "figures"

// Prints a finding under a title of up to 12 characters.
void cli_print_finding(const char *title, const mbs_finding *finding);

// Prints the findings of the stages from `first_stage` onwards.
void cli_print_stage_findings(const mbs_experiment *experiment, mbs_stage first_stage);

void cli_print_report_path(const char *directory);

// Writes result.json.
mbs_status cli_save_result(const json_t *result, const char *directory, mbs_error *error);

// Prints the summary or, with --json, the result.
void cli_print_experiment(const cli_args *args, const mbs_experiment *experiment, const char *directory);

// The report of one experiment.
#pragma once

#include "mbsoup/experiment.h"
#include "plot/document.h"

// Writes report.html and figures/ into `directory`.
mbs_status mbs_experiment_report_write(const mbs_experiment *experiment, const char *directory, mbs_error *error);

// Adds a collapsed table of every setting, with its value and description.
void mbs_report_add_settings(mbs_report *report, const mbs_param_group *table, const void *values);

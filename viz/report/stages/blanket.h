// The parts of the blanket stage's report that other sections use.
#pragma once

#include "mbsoup/blanket.h"
#include "mbsoup/experiment.h"
#include "plot/document.h"

// Returns nullptr if the blanket stage did not run.
const mbs_partition *mbs_find_partition(const mbs_experiment *experiment);

// Adds a figure of the final frame, coloured by role if there is a partition.
void mbs_report_add_soup(mbs_report *report, const mbs_experiment *experiment);

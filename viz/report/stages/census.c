// Prose of the stage `census`.
#include "analysis/census/census.h"
#include "report/stage.h"

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_census *census = experiment->stage[MBS_STAGE_CENSUS].result;
    if (isfinite(census->radius_drift + census->speed_drift + census->position_memory + census->chemistry_memory)) {
        mbs_finding_set_headline(finding, MBS_VERDICT_NONE,
                                 "Between the last two quarters of the run, the median radius changes "
                                 "by %+.1f%% and the median speed by %+.1f%%.",
                                 100 * census->radius_drift, 100 * census->speed_drift);
        mbs_finding_append_detail(finding,
                                  "Dependence on initial conditions (difference between runs relative to the "
                                  "difference between quarters of one run; 1 is none): %.1f for radial "
                                  "position and %.1f for chemistry. ",
                                  census->position_memory, census->chemistry_memory);
    } else {
        mbs_finding_set_headline(finding, MBS_VERDICT_UNTESTED, "The states vary too little to assess stationarity.");
    }
    if (census->closed_count > 0) {
        mbs_finding_append_detail(finding, "Of %u closed particles, %.0f%% lie beyond the median radius. ",
                                  census->closed_count, 100 * census->closed_outer);
    }
    if (!isnan(census->internal_retained)) {
        mbs_finding_append_detail(finding,
                                  "Of the previous window's internal particles, %.0f%% remain internal and "
                                  "%.0f%% remain separated from that window's external particles.",
                                  100 * census->internal_retained, 100 * census->internal_screened);
    }
}

const mbs_stage_report mbs_census_report = {"Stationarity", "Stationarity", write_finding};

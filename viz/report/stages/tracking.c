// Figures and prose of the stage `tracking`.
#include "report/stages/tracking.h"

#include "report/role_chart.h"
#include "report/stage.h"

#include <inttypes.h>

mbs_panel *mbs_add_tracking_panel(mbs_figure *figure, const char *title, const mbs_tracking *tracking,
                                  const char *const *names) {
    const size_t sample_count = tracking->sample_count;
    const double start = sample_count > 0 ? (double)tracking->frame[0] : 0;
    const double step = sample_count > 1 ? (double)tracking->frame[1] - start : 1;
    const mbs_role_chart chart = {title,
                                  {"frame", .integer_ticks = true},
                                  tracking->particle_count,
                                  sample_count,
                                  start,
                                  step,
                                  tracking->role,
                                  sample_count - 1,
                                  names};
    mbs_panel *panel = mbs_add_role_chart_panel(figure, &chart);
    for (size_t i = 0; i < tracking->lifespan_count; i++) {
        if (tracking->lifespans[i].first > 0) {
            const double onset = (double)tracking->frame[tracking->lifespans[i].first] - step / 2;
            mbs_plot(panel, &(mbs_layer){MBS_RULE, "cluster onset", 1, mbs_constant(onset)});
        }
    }
    return panel;
}

static void add_details(mbs_report *report, const mbs_experiment *experiment) {
    const mbs_tracking *tracking = experiment->stage[MBS_STAGE_TRACKING].result;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 360});
    mbs_add_tracking_panel(figure, nullptr, tracking, experiment->names);
    mbs_report_figure(report, figure, "tracking", "Roles over time",
                      "Each row is a particle, blank while it is external; members of the final cluster come "
                      "first. Each column is the partition of the %zu-frame window that ends there. The final "
                      "cluster is tracked backwards while most of its internal particles overlap its members one "
                      "window later; before an onset line the chart shows a different cluster.",
                      tracking->window);
}

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_tracking *tracking = experiment->stage[MBS_STAGE_TRACKING].result;
    if (!tracking->alive) {
        mbs_finding_set_headline(finding, MBS_VERDICT_NONE, "The final window contains no cluster to track.");
        return;
    }
    const mbs_lifespan *lifetime = tracking->lifespans;
    if (isnan(tracking->member_turnover)) {
        mbs_finding_set_headline(finding, lifetime->first == 0 ? MBS_VERDICT_UNTESTED : MBS_VERDICT_NONE,
                                 lifetime->first == 0 ? "The run is too short to assess the persistence of the cluster."
                                                      : "The cluster is recent or transient.");
        mbs_finding_append_detail(finding,
                                  "It can be tracked back for %" PRId64
                                  " frames. Window overlap alone gives any set of particles an apparent "
                                  "lifetime of up to %zu frames.",
                                  lifetime->duration, tracking->window);
        return;
    }
    mbs_finding_set_headline(finding, MBS_VERDICT_DETECTED, "The cluster has persisted for %s%" PRId64 " frames.",
                             lifetime->first == 0 ? "at least " : "", lifetime->duration);
    mbs_finding_append_detail(finding,
                              "Turnover between consecutive windows is %.0f%% for its members and %.0f%% for "
                              "its internal particles.",
                              100 * tracking->member_turnover, 100 * tracking->internal_turnover);
}

const mbs_stage_report mbs_tracking_report = {"Tracking", "Persistence and turnover", write_finding, add_details};

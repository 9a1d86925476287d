// Figures and prose of the stage `inference`.
#include "report/stages/inference.h"

#include "report/stage.h"

static void add_manifold_panel(mbs_figure *figure, const mbs_manifold *manifold, bool observed) {
    constexpr int POINT_COUNT = 64;
    const mbs_variates *variates = observed ? &manifold->heldout : &manifold->expected;
    const char *title =
        observed ? mbs_figure_format_text(figure, "Observed states, held out: r = %.2f", manifold->heldout_r)
                 : mbs_figure_format_text(figure, "Conditional expectations: r = %.2f", manifold->expected_r);
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){title, {"internal canonical variate"}, {"external canonical variate"}});
    mbs_plot(panel, &(mbs_layer){MBS_POINTS, "frame", variates->count, mbs_doubles(variates->internal),
                                 mbs_doubles(variates->external), .colour = MBS_COLOUR_BLUE, .opacity = 0.4,
                                 .width = 1.7, .shape = MBS_SHAPE_SQUARE});
    const double step = (manifold->internal_max - manifold->internal_min) / (POINT_COUNT - 1);
    double curve[POINT_COUNT];
    for (int i = 0; i < POINT_COUNT; i++) {
        curve[i] = mbs_manifold_evaluate(manifold, manifold->internal_min + i * step);
    }
    mbs_plot(panel,
             &(mbs_layer){MBS_LINE, "fitted manifold", POINT_COUNT, mbs_linear_sequence(manifold->internal_min, step),
                          mbs_doubles(curve), .colour = MBS_COLOUR_RED, .width = 2, .decoration = observed});
}

static void add_manifold_figure(mbs_report *report, const mbs_inference *inference) {
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.columns = 2, .shared_legend = true, .shared_y = true});
    add_manifold_panel(figure, &inference->manifold, false);
    add_manifold_panel(figure, &inference->manifold, true);
    mbs_report_figure(report, figure, "manifold", "Synchronisation manifold",
                      "Left: the expected external state against the expected internal state, both conditioned "
                      "on the blanket state of each frame and projected onto the first pair of canonical "
                      "directions. Both are functions of the same blanket state, so they can be correlated in "
                      "any system. Right: the observed states on held-out frames, in the same projection. The "
                      "internal states carry information about the external states only if these points follow "
                      "the curve. The linear synchronisation map σ, over all modes, has held-out r = %.2f.",
                      inference->map_r);
}

static void add_evoked_figure(mbs_report *report, const mbs_evoked_response *evoked) {
    constexpr size_t LAG_COUNT = G_N_ELEMENTS(evoked->internal);
    double low[LAG_COUNT];
    double high[LAG_COUNT];
    for (size_t i = 0; i < LAG_COUNT; i++) {
        low[i] = evoked->internal[i] - evoked->internal_standard_error[i];
        high[i] = evoked->internal[i] + evoked->internal_standard_error[i];
    }
    const mbs_values lags = mbs_linear_sequence(-MBS_EVOKED_MAX_LAG, 1);
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 260});
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){.x = {"time from external peak (frames)"}, .y = {"response (SD)"}});
    mbs_plot(panel,
             &(mbs_layer){MBS_RULE, nullptr, 1, mbs_constant(0), .colour = MBS_COLOUR_FAINT, .decoration = true});
    mbs_plot(panel, &(mbs_layer){MBS_LINE, "external", LAG_COUNT, lags, mbs_doubles(evoked->external),
                                 .colour = MBS_COLOUR_EXTERNAL, .width = 2});
    mbs_plot(panel, &(mbs_layer){MBS_LINE, "internal", LAG_COUNT, lags, mbs_doubles(evoked->internal),
                                 .colour = MBS_COLOUR_INTERNAL, .width = 2});
    mbs_plot(panel, &(mbs_layer){MBS_BAND, "standard error", LAG_COUNT, lags, mbs_doubles(low), .y2 = mbs_doubles(high),
                                 .colour = MBS_COLOUR_INTERNAL});
    mbs_report_figure(report, figure, "evoked", "Simulated evoked response",
                      "Event-related average of the internal canonical variate, time-locked to %u "
                      "peaks of the external variate in the held-out frames. If internal and "
                      "external states were independent, the average would tend to a constant.",
                      evoked->peak_count);
}

void mbs_plot_energy(mbs_panel *panel, const mbs_energy_series *series, double first_frame) {
    const size_t stride = sizeof(mbs_energy) / sizeof(double);
    mbs_layer line = {MBS_LINE,
                      "free energy",
                      series->frame_count,
                      mbs_linear_sequence(first_frame, 1),
                      mbs_strided_doubles(&series->energy->free_energy, stride),
                      .colour = MBS_COLOUR_PURPLE,
                      .width = 1.1};
    mbs_plot(panel, &line);
    line.label = "surprisal";
    line.y = mbs_strided_doubles(&series->energy->surprisal, stride);
    line.colour = MBS_COLOUR_FOREGROUND;
    mbs_plot(panel, &line);
}

static bool needs_log_scale(const mbs_energy_series *const *series, size_t count) {
    double low = INFINITY;
    double high = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t t = 0; t < series[i]->frame_count; t++) {
            low = fmin(low, series[i]->energy[t].surprisal);
            high = fmax(high, series[i]->energy[t].free_energy);
        }
    }
    return low > 0 && high > 20 * low;
}

static void add_energy_figure(mbs_report *report, const mbs_inference *inference) {
    static const char *const titles[] = {"Intact", "Internal lesion", "Active lesion", "Sensory lesion"};
    const bool has_lesions = inference->intact.frame_count > 0;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){has_lesions ? 2 : 1, .height = has_lesions ? 480 : 280,
                                                           .shared_legend = true, .shared_y = true});
    const mbs_energy_series *const series[] = {has_lesions ? &inference->intact : &inference->heldout,
                                               &inference->lesioned[0], &inference->lesioned[1],
                                               &inference->lesioned[2]};
    const bool log_scale = needs_log_scale(series, G_N_ELEMENTS(series));
    for (size_t i = 0; i < (has_lesions ? G_N_ELEMENTS(series) : 1); i++) {
        const bool is_empty = series[i]->frame_count == 0;
        mbs_panel *panel =
            mbs_figure_panel(figure, &(mbs_panel_spec){has_lesions ? titles[i] : "Held-out frames",
                                                       {"time (frames)"},
                                                       {"free energy, surprisal (nats)", .log = log_scale},
                                                       .note = is_empty ? "No open particle has this role." : nullptr});
        if (!is_empty) {
            mbs_plot_energy(panel, series[i], 1);
        }
    }
    mbs_report_figure(report, figure, "free-energy", "Variational free energy and surprisal",
                      "Surprisal is the negative log density of the cluster's state under a Gaussian model "
                      "fitted to its past. Variational free energy adds the Kullback–Leibler divergence of the "
                      "variational density, which the internal states encode, from the posterior over external "
                      "states, and is therefore an upper bound on surprisal.%s",
                      has_lesions ? " Each panel continues from the final frame with the same noise realisation "
                                    "and the same model; a lesion that drives the cluster to improbable states "
                                    "increases both quantities. These are single runs, not a statistical test."
                                  : "");
}

static void add_details(mbs_report *report, const mbs_experiment *experiment) {
    const mbs_inference *inference = experiment->stage[MBS_STAGE_INFERENCE].result;
    const mbs_sizes modes = inference->reduction.modes;
    mbs_report_add_text(report,
                        "If blanket states are informative about external states, and internal states "
                        "depend on blanket states, then the internal states can be interpreted as "
                        "parameterising a belief about the external states. To assess this, a Gaussian "
                        "model of %u internal, %u blanket and %u neighbouring external modes is fitted "
                        "to %zu frames and evaluated on the following %zu.",
                        modes.by_part[MBS_PART_INTERNAL], modes.by_part[MBS_PART_BLANKET],
                        modes.by_part[MBS_PART_EXTERNAL], inference->train_frame_count, inference->heldout.frame_count);
    add_manifold_figure(report, inference);
    if (inference->evoked.peak_count > 0) {
        add_evoked_figure(report, &inference->evoked);
    }
    add_energy_figure(report, inference);
}

static void describe_energy(const char *name, const char *suffix, const mbs_energy_series *series,
                            mbs_finding *finding) {
    if (series->frame_count > 0) {
        mbs_finding_append_detail(finding, "\n%s%s: %.1f and %.1f", name, suffix, series->median.free_energy,
                                  series->median.surprisal);
    }
}

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_inference *inference = experiment->stage[MBS_STAGE_INFERENCE].result;
    if (isnan(inference->manifold.heldout_r)) {
        mbs_finding_set_headline(finding, MBS_VERDICT_UNTESTED, "The states are constant over the held-out frames.");
    } else {
        mbs_finding_set_headline(finding, MBS_VERDICT_NONE,
                                 "The held-out canonical correlation between internal and external states is r = %.2f.",
                                 inference->manifold.heldout_r);
    }
    mbs_finding_append_detail(finding,
                              "It refers to the neighbouring external particles (states: %s) and is "
                              "descriptive: short or autocorrelated series can give a high r by chance. "
                              "Median free energy and surprisal, in nats:",
                              mbs_states_names[inference->selection.states]);
    describe_energy("held-out frames", "", &inference->heldout, finding);
    describe_energy("intact continuation", "", &inference->intact, finding);
    for (mbs_role role = 0; role < MBS_ROLE_EXTERNAL; role++) {
        describe_energy(mbs_role_name(role), " lesion", &inference->lesioned[role], finding);
    }
}

const mbs_stage_report mbs_inference_report = {"Inference", "Synchronisation and free energy", write_finding,
                                               add_details};

// Figures and prose of the stage `decode`.
#include "report/stages/decode.h"

#include "report/soup_figures.h"
#include "report/stage.h"
#include "report/stages/blanket.h"

static const char *const probe_labels[MBS_PROBE_COUNT] = {
    [MBS_PROBE_PAST] = "past lags only",
    [MBS_PROBE_FUTURE] = "future lags only",
    [MBS_PROBE_DISTANT] = "target: distant particles",
    [MBS_PROBE_NONLINEAR] = "nonlinear decoder",
    [MBS_PROBE_RANDOM] = "source: random external",
    [MBS_PROBE_FROM_MOTION] = "source: internal motion",
    [MBS_PROBE_FROM_BLANKET] = "source: blanket states",
    [MBS_PROBE_OF_CHEMISTRY] = "target: external chemistry",
    [MBS_PROBE_OF_BLANKET] = "target: blanket states",
};

static const char *get_signal_name(mbs_figure *figure, const mbs_decoding_report_input *decoded, uint32_t id) {
    return decoded->names != nullptr ? decoded->names[id] : mbs_figure_format_text(figure, "particle %u", id);
}

static void add_prediction_figure(mbs_report *report, const mbs_decoding_report_input *decoded) {
    constexpr size_t MAX_FRAMES = 1000;
    const mbs_heldout *heldout = &decoded->decoding->heldout;
    const mbs_signal *signal = &heldout->truth.signals[heldout->best_index];
    const uint32_t panel_count = MIN(signal->width, 3);
    const size_t frame_count = MIN(heldout->truth.frame_count, MAX_FRAMES);
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 90 + 125 * panel_count, .shared_legend = true});
    for (uint32_t i = 0; i < panel_count; i++) {
        const char *label = signal->is_position ? mbs_figure_format_text(figure, "displacement in %c", 'x' + (int)i)
                            : panel_count > 1   ? mbs_figure_format_text(figure, "state %u", i + 1)
                                                : "target value";
        mbs_add_prediction_panel(
            figure,
            &(mbs_panel_spec){.x = {i + 1 == panel_count ? "frame" : nullptr, .integer_ticks = true}, .y = {label}},
            frame_count, mbs_linear_sequence((double)heldout->truth.first_frame, 1),
            mbs_doubles(mbs_series_get_column(&heldout->truth, signal->first_column + i)),
            mbs_doubles(mbs_series_get_column(&heldout->predicted, signal->first_column + i)));
    }
    mbs_report_figure(report, figure, "prediction", "Observed and predicted time series",
                      "Held-out frames, predicted by a decoder trained on %zu earlier frames. The target shown "
                      "is %s, which had the highest training score; its held-out correlation is r = %.2f. An "
                      "uninformative decoder predicts a nearly constant value.",
                      heldout->train_frames, get_signal_name(figure, decoded, signal->id),
                      heldout->signals[heldout->best_index].r);
}

// Plots the target particles, and marks those that are significant after correction.
static void plot_scores(mbs_panel *panel, const mbs_heldout *heldout, const float *positions, double radius) {
    const size_t count = heldout->signal_count;
    g_autofree float *rows = g_new(float, 3 * count + 3);        // x, y, r
    g_autofree float *significant = g_new(float, 2 * count + 2); // x, y
    size_t significant_count = 0;
    for (size_t i = 0; i < count; i++) {
        const mbs_signal_score *score = &heldout->signals[i];
        const float *position = positions + 2 * (size_t)score->id;
        memcpy(rows + 3 * i, position, 2 * sizeof *position);
        rows[3 * i + 2] = (float)score->r;
        if (score->p <= MBS_DECODE_ALPHA) {
            memcpy(significant + 2 * significant_count++, position, 2 * sizeof *position);
        }
    }
    const mbs_values x = mbs_strided_floats(rows, 3);
    const mbs_values y = mbs_strided_floats(rows + 1, 3);
    // Outlines make pale markers visible, but hide them in a dense plot.
    mbs_plot(panel, &(mbs_layer){MBS_POINTS, nullptr, count <= 1000 ? count : 0, x, y, .colour = MBS_COLOUR_SLATE,
                                 .width = radius + 0.7, .decoration = true});
    mbs_plot(panel, &(mbs_layer){MBS_POINTS, nullptr, count, x, y, .value = mbs_strided_floats(rows + 2, 3),
                                 .name = "held-out r", .width = radius});
    if (significant_count > 0) {
        mbs_plot(panel, &(mbs_layer){MBS_POINTS, "significant", significant_count, mbs_strided_floats(significant, 2),
                                     mbs_strided_floats(significant + 1, 2), .width = 0.3 * radius});
    }
}

static void plot_cluster(mbs_panel *panel, const mbs_partition *partition, const float *positions, double radius) {
    for (mbs_role role = 0; role < MBS_ROLE_EXTERNAL; role++) {
        g_autofree float *data = mbs_gather_positions(positions, partition->members[role], partition->count[role]);
        const bool internal = role == MBS_ROLE_INTERNAL;
        mbs_plot(panel, &(mbs_layer){MBS_POINTS, mbs_role_name(role), partition->count[role],
                                     mbs_strided_floats(data, 2), mbs_strided_floats(data + 1, 2),
                                     .colour = internal ? MBS_COLOUR_FOREGROUND : MBS_COLOUR_FAINT,
                                     .shape = mbs_role_get_shape(role), .width = radius, .decoration = true});
    }
}

static void add_map_figure(mbs_report *report, const mbs_decoding_report_input *decoded) {
    const mbs_heldout *heldout = &decoded->decoding->heldout;
    const uint32_t count = decoded->frame->particle_count;
    g_autofree float *positions = mbs_frame_project_positions(decoded->frame);
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.width = 520, .height = 460});
    mbs_panel_spec spec = mbs_bounds_make_panel_spec(mbs_compute_bounds(positions, count), nullptr);
    spec.colours = (mbs_colour_scale){"held-out r", -1, 1, MBS_MAP_DIVERGING};
    mbs_panel *panel = mbs_figure_panel(figure, &spec);
    const double radius = mbs_choose_marker_radius(count, 460);
    plot_cluster(panel, decoded->partition, positions, 0.75 * radius);
    plot_scores(panel, heldout, positions, radius);
    mbs_report_figure(
        report, figure, "predictability", "Spatial distribution of decoding accuracy",
        "Each circle is a target particle at its final position, coloured by the held-out "
        "correlation between its predicted and observed values.%s",
        heldout->outcome != MBS_DECODE_DONE
            ? ""
            : mbs_figure_format_text(figure,
                                     " Of %u targets, %u are significant after correction for multiple comparisons%s.",
                                     heldout->signal_count, heldout->significant_count,
                                     heldout->significant_count > 0 ? " (black dots)" : ""));
}

static void add_null_figure(mbs_report *report, const mbs_heldout *heldout) {
    const bool across_soups = heldout->null == MBS_NULL_SOUPS;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 260});
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){.x = {across_soups ? "held-out r, averaged over targets"
                                                     : "held-out r of the target's autoregressive residuals"},
                                  .y = {"count", .integer_ticks = true}});
    double low = heldout->statistic;
    double high = heldout->statistic;
    for (size_t i = 0; i < heldout->null_count; i++) {
        low = fmin(low, heldout->null_scores[i]);
        high = fmax(high, heldout->null_scores[i]);
    }
    const mbs_layer null_layer = {MBS_POINTS, across_soups ? "independent simulations" : "time-shifted surrogates",
                                  heldout->null_count, mbs_doubles(heldout->null_scores), .colour = MBS_COLOUR_SLATE};
    mbs_plot_histogram(panel, &null_layer, heldout->null_count > 100 ? 48 : 24, low, high);
    mbs_plot(panel,
             &(mbs_layer){MBS_POINTS, nullptr, null_layer.count, null_layer.x, .name = "null score", .csv_only = true});
    mbs_plot(panel, &(mbs_layer){MBS_RULE, mbs_figure_format_text(figure, "observed: %.2g", heldout->statistic), 1,
                                 mbs_constant(heldout->statistic), .name = "observed", .colour = MBS_COLOUR_BLUE,
                                 .width = 2.5});
    mbs_report_figure(
        report, figure, "null", "Null distribution",
        "The histogram shows %zu scores under the null hypothesis, obtained by %s. The blue line "
        "is the observed score; dependence places it in the upper tail.%s",
        heldout->null_count,
        across_soups ? "predicting the external states of one simulation from the internal states of another"
                     : "shifting the source and target series relative to each other in time",
        isnan(heldout->p) ? "" : mbs_figure_format_text(figure, " This is the primary test: p = %.2g.", heldout->p));
}

void mbs_report_add_heldout(mbs_report *report, const mbs_decoding_report_input *decoded) {
    const mbs_heldout *heldout = &decoded->decoding->heldout;
    if (heldout->signals == nullptr) {
        return;
    }
    mbs_report_add_text(report,
                        "A decoder is trained on an earlier interval and evaluated on a later, held-out interval. "
                        "Its score, r, is the correlation between predicted and observed values. Because r can be "
                        "positive by chance, its significance is assessed against a null distribution.");
    add_prediction_figure(report, decoded);
    if (decoded->frame != nullptr) {
        add_map_figure(report, decoded);
    }
    if (heldout->null_count > 0) {
        add_null_figure(report, heldout);
    }
}

static void add_series_table(mbs_report *report, const mbs_heldout *heldout, const char *const *names) {
    constexpr uint32_t MAX_EXPANDED_ROWS = 12;
    mbs_report_add_text(report,
                        "Results for individual series. Shared trends can inflate r, so each p-value is computed "
                        "from the series' autoregressive residuals and is corrected for multiple comparisons.");
    mbs_report_add_table(report, heldout->signal_count > MAX_EXPANDED_ROWS ? "All series" : nullptr,
                         (const char *const[]){"Series", "Held-out r", "p", nullptr});
    for (uint32_t s = 0; s < heldout->signal_count; s++) {
        const mbs_signal_score *signal = &heldout->signals[s];
        mbs_report_add_cell(report, "%s", names[signal->id]);
        mbs_report_add_cell(report, "%.2f", signal->r);
        mbs_report_add_cell(report, "%.2g", signal->p);
    }
}

static void plot_zero_line(mbs_panel *panel, bool vertical) {
    mbs_layer rule = {MBS_RULE, nullptr, 1, .colour = MBS_COLOUR_SLATE, .width = 1, .dashed = true};
    *(vertical ? &rule.x : &rule.y) = mbs_constant(0);
    mbs_plot(panel, &rule);
}

static void add_curve_panel(mbs_figure *figure, const char *x_label, const mbs_decode_point *points, uint32_t count) {
    mbs_panel *panel = mbs_figure_panel(figure, &(mbs_panel_spec){nullptr, {x_label}, {"held-out r"}});
    mbs_layer layer = {MBS_LINE,
                       nullptr,
                       count,
                       mbs_strided_doubles(&points->x, 2),
                       mbs_strided_doubles(&points->r, 2),
                       .colour = MBS_COLOUR_BLUE,
                       .decoration = true};
    plot_zero_line(panel, false);
    mbs_plot(panel, &layer);
    layer.mark = MBS_POINTS;
    layer.decoration = false;
    mbs_plot(panel, &layer);
}

static void add_lag_figure(mbs_report *report, const mbs_decoding *decoding) {
    const bool has_distances = decoding->distance_count > 0;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){has_distances ? 2 : 1, .height = 270, .shared_y = true});
    add_curve_panel(figure, "lead of internal states (frames)", decoding->by_lag, decoding->lag_count);
    if (has_distances) {
        add_curve_panel(figure, "distance from internal centroid", decoding->by_distance, decoding->distance_count);
    }
    mbs_report_figure(report, figure, "lead",
                      has_distances ? "Decoding accuracy by lag and distance" : "Decoding accuracy by lag",
                      "Each point of the lag curve is a decoder that uses a single frame of the "
                      "internal states. A peak at a positive lead indicates temporal precedence of "
                      "the internal states, which does not imply causation.%s",
                      has_distances ? " Each point of the distance curve is the mean over one "
                                      "quintile of the target particles."
                                    : "");
}

typedef struct probe_rows {
    bool shows_excess; // over the null, which is what the p-values test
    size_t count;
    const char *labels[MBS_PROBE_COUNT + 2];
    double r[MBS_PROBE_COUNT + 1], low[MBS_PROBE_COUNT + 1], high[MBS_PROBE_COUNT + 1];
} probe_rows;

static void append_probe_row(probe_rows *rows, mbs_figure *figure, const char *label, mbs_probe probe) {
    const mbs_score score = rows->shows_excess ? probe.excess : probe.score;
    if (!isnan(score.r)) {
        rows->labels[rows->count] =
            !rows->shows_excess ? label : mbs_figure_format_text(figure, "%s (p = %.2g)", label, probe.p);
        rows->r[rows->count] = score.r;
        rows->low[rows->count] = score.low;
        rows->high[rows->count++] = score.high;
    }
}

static void add_probe_figure(mbs_report *report, const mbs_decoding *decoding) {
    double probe_count = 0;
    for (size_t kind = 0; kind < MBS_PROBE_COUNT; kind++) {
        probe_count += isnan(decoding->probes[kind].score.r) ? 0 : 1;
    }
    if (probe_count == 0) {
        return;
    }
    const mbs_heldout *heldout = &decoding->heldout;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 100 + 26 * probe_count});
    probe_rows rows = {.shows_excess = !isnan(heldout->excess.r)};
    append_probe_row(&rows, figure, "primary test",
                     (mbs_probe){heldout->outcome, heldout->score, heldout->p, heldout->excess});
    for (mbs_probe_kind kind = 0; (int)kind < MBS_PROBE_COUNT; kind++) {
        append_probe_row(&rows, figure, probe_labels[kind], decoding->probes[kind]);
    }
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){nullptr,
                                                   {rows.shows_excess ? "excess of r over the null" : "held-out r"},
                                                   {.reversed = true, .categories = rows.labels}});
    plot_zero_line(panel, true);
    mbs_plot(panel, &(mbs_layer){MBS_ERROR_BARS, nullptr, rows.count, mbs_doubles(rows.low), mbs_linear_sequence(0, 1),
                                 mbs_doubles(rows.high), .name = rows.shows_excess ? "90% CI" : "95% CI",
                                 .colour = MBS_COLOUR_BLUE});
    mbs_plot(panel, &(mbs_layer){MBS_POINTS, nullptr, rows.count, mbs_doubles(rows.r), mbs_linear_sequence(0, 1),
                                 .name = "r", .colour = MBS_COLOUR_BLUE});
    mbs_report_figure(report, figure, "probes", "Control analyses",
                      "Variants of the primary test, each differing in one respect, with "
                      "confidence intervals. The p-values are not corrected for multiple "
                      "comparisons and do not affect the primary result.");
}

void mbs_report_add_probes(mbs_report *report, const mbs_decoding_report_input *decoded) {
    const mbs_decoding *decoding = decoded->decoding;
    const mbs_heldout *heldout = &decoding->heldout;
    if (decoded->frame == nullptr && heldout->outcome == MBS_DECODE_DONE && heldout->signal_count > 1) {
        add_series_table(report, heldout, decoded->names);
    }
    if (decoding->lag_count > 0) {
        add_lag_figure(report, decoding);
    }
    add_probe_figure(report, decoding);
    const mbs_added_value *added = &decoding->added_value;
    if (added->outcome == MBS_DECODE_UNTESTED) {
        mbs_report_add_text(report,
                            "The blanket's chemical states and motion alone give r = %.3f, and adding the internal "
                            "states gives r = %.3f. The internal states predict the residuals of the blanket-only "
                            "decoder with r = %.2f (95%% CI %.2f to %.2f). This correlation would be zero for an "
                            "exact Markov blanket and an optimal decoder.",
                            added->blanket_r, added->both_r, added->partial.r, added->partial.low, added->partial.high);
    }
}

static void add_modes_figure(mbs_report *report, const mbs_series *modes) {
    constexpr uint32_t MAX_MODES = 4;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.columns = 2, .height = 290, .shared_y = true});
    for (uint32_t i = 0; i < MIN(modes->column_count, MAX_MODES); i++) {
        mbs_panel *panel =
            mbs_figure_panel(figure, &(mbs_panel_spec){mbs_figure_format_text(figure, "Eigenvariate %u", i + 1),
                                                       {i >= 2 ? "frame" : nullptr, .integer_ticks = true},
                                                       {i % 2 == 0 ? "amplitude" : nullptr}});
        mbs_plot(panel, &(mbs_layer){
                            MBS_LINE, nullptr, modes->frame_count, mbs_linear_sequence((double)modes->first_frame, 1),
                            mbs_doubles(mbs_series_get_column(modes, i)), .colour = MBS_COLOUR_INTERNAL, .width = 1.1});
    }
    mbs_report_figure(report, figure, "modes", "Internal eigenvariates",
                      "The published procedure reduces the time-lagged internal states to %u eigenvariates "
                      "(modes) and regresses external motion on them. The leading eigenvariates are shown.",
                      modes->column_count);
}

static void add_chi2_panel(mbs_figure *figure, const mbs_published *published) {
    double high = 0;
    double threshold = 0;
    for (uint32_t i = 0; i < published->signal_count; i++) {
        threshold = fmax(threshold, published->chi2_reversed[i]);
        high = fmax(fmax(high, threshold), published->chi2[i]);
    }
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){"SPM statistic (not calibrated)", {"χ²"}, {"count", .integer_ticks = true}});
    mbs_plot_histogram(panel,
                       &(mbs_layer){MBS_BARS, "time-reversed", published->signal_count,
                                    mbs_doubles(published->chi2_reversed), .colour = MBS_COLOUR_FAINT},
                       48, 0, high);
    mbs_plot_histogram(panel,
                       &(mbs_layer){MBS_BARS, "original order", published->signal_count, mbs_doubles(published->chi2),
                                    .colour = MBS_COLOUR_BLUE, .hollow = true},
                       48, 0, high);
    mbs_plot(panel, &(mbs_layer){MBS_RULE, "maximum time-reversed χ²", 1, mbs_constant(threshold), .dashed = true});
}

static void add_fit_figure(mbs_report *report, const mbs_decoding_report_input *decoded) {
    const mbs_published *published = &decoded->decoding->published;
    const mbs_series *motion = &published->motion;
    const mbs_values frames = mbs_linear_sequence((double)motion->first_frame, 1);
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 420});
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){"Best in-sample fit", {"frame", .integer_ticks = true}, {"normalised motion"}});
    mbs_plot(panel, &(mbs_layer){MBS_LINE, "observed", motion->frame_count, frames,
                                 mbs_doubles(mbs_series_get_column(motion, 0)), .colour = MBS_COLOUR_EXTERNAL});
    mbs_plot(panel, &(mbs_layer){MBS_LINE, "fitted", motion->frame_count, frames,
                                 mbs_doubles(mbs_series_get_column(motion, 1)), .colour = MBS_COLOUR_INTERNAL});
    add_chi2_panel(figure, published);
    mbs_report_figure(report, figure, "published", "Canonical variates analysis (published procedure)",
                      "Top: the motion of %s, the best fit among %u targets. The fit is in-sample, and this "
                      "number of regressors can also fit an unrelated series. Bottom: the distribution of χ² "
                      "over targets, for the original and the time-reversed motion. The procedure counts the "
                      "targets that exceed the maximum time-reversed χ² (dashed line): here %u.",
                      get_signal_name(figure, decoded, published->id[published->best_index]), published->signal_count,
                      published->exceed_count);
}

void mbs_report_add_published(mbs_report *report, const mbs_decoding_report_input *decoded) {
    const mbs_published *published = &decoded->decoding->published;
    if (published->outcome == MBS_DECODE_SKIPPED) {
        return;
    }
    if (published->outcome != MBS_DECODE_DONE) {
        mbs_report_add_finding(report, MBS_TONE_NEUTRAL, "The published procedure was not applicable.", "%s",
                               mbs_decode_outcome_describe(published->outcome));
        return;
    }
    mbs_report_add_finding(report, MBS_TONE_CAUTION, "For comparison only: the SPM statistic, which is not calibrated.",
                           "The procedure of Friston (2013) finds %u of %u fits above its threshold "
                           "(nominal p = %.2g). Its false-positive rate exceeds the nominal level, so "
                           "it does not contribute to the primary result.",
                           published->exceed_count, published->signal_count, published->p);
    add_modes_figure(report, &published->modes);
    add_fit_figure(report, decoded);
}

void mbs_report_add_variants(mbs_report *report, const mbs_decoding_report_input *decoded) {
    const mbs_published *const variants[] = {&decoded->decoding->published, &decoded->decoding->paper};
    if (variants[1]->outcome != MBS_DECODE_DONE) {
        return;
    }
    mbs_report_add_text(report, "The procedure described in Friston (2013) differs from the SPM implementation. "
                                "Each is also fitted to two thirds of its frames and evaluated on the remainder.");
    mbs_report_add_table(report, nullptr,
                         (const char *const[]){"Procedure", "Above threshold", "p (not calibrated)", "In-sample r",
                                               "Held-out r", nullptr});
    for (size_t i = 0; i < 2; i++) {
        if (variants[i]->outcome == MBS_DECODE_DONE) {
            mbs_report_add_cell(report, "%s", i == 0 ? "SPM implementation" : "As described in the paper");
            mbs_report_add_cell(report, "%u of %u", variants[i]->exceed_count, variants[i]->signal_count);
            mbs_report_add_cell(report, "%.2g", variants[i]->p);
            mbs_report_add_cell(report, "%.2f", variants[i]->fitted_r);
            mbs_report_add_cell(report, "%.2f", variants[i]->heldout_r);
        }
    }
}

static void add_details(mbs_report *report, const mbs_experiment *experiment) {
    const bool has_frames = mbs_history_get_count(experiment->history) > 0;
    const mbs_decoding_report_input decoded = {&experiment->decoding, experiment->names,
                                               has_frames ? mbs_history_get_last_frame(experiment->history) : nullptr,
                                               mbs_find_partition(experiment)};
    mbs_report_add_heldout(report, &decoded);
    mbs_report_add_probes(report, &decoded);
    mbs_report_add_published(report, &decoded);
    mbs_report_add_variants(report, &decoded);
}

static void describe_heldout(const mbs_heldout *heldout, const char *unit, mbs_finding *finding) {
    mbs_finding_append_detail(finding, "The held-out correlation is r = %.2f", heldout->score.r);
    if (heldout->outcome != MBS_DECODE_DONE) {
        mbs_finding_append_detail(finding, " (95%% CI %.2f to %.2f). ", heldout->score.low, heldout->score.high);
    } else {
        if (heldout->null == MBS_NULL_SOUPS) {
            mbs_finding_append_detail(finding, ". Against %zu pairs of independent simulations, ", heldout->null_count);
        } else {
            mbs_finding_append_detail(
                finding,
                ". Trends can inflate r, so the test uses autoregressive residuals, for which r = "
                "%.2f. Against %zu time-shifted surrogates, ",
                heldout->statistic, heldout->null_count);
        }
        if (!isnan(heldout->excess.r)) {
            mbs_finding_append_detail(finding, "the excess is %.2f (90%% CI %.2f to %.2f), and one-sided ",
                                      heldout->excess.r, heldout->excess.low, heldout->excess.high);
        }
        mbs_finding_append_detail(finding, "p = %.2g. ", heldout->p);
    }
    if (heldout->signal_count > 1 && !isnan(heldout->signals[0].p)) {
        mbs_finding_append_detail(finding, "Individually, %u of %u %s are significant after correction. ",
                                  heldout->significant_count, heldout->signal_count, unit);
    }
}

static void describe_published(const mbs_published *published, const char *unit, mbs_finding *finding) {
    if (published->outcome == MBS_DECODE_DONE) {
        mbs_finding_append_detail(finding,
                                  "For comparison, the published test, which is not calibrated, finds %u of "
                                  "%u %s predictable (nominal p = %.2g).",
                                  published->exceed_count, published->signal_count, unit, published->p);
    } else if (published->outcome != MBS_DECODE_SKIPPED) {
        mbs_finding_append_detail(finding, "The published test was skipped. %s",
                                  mbs_decode_outcome_describe(published->outcome));
    }
}

static void describe_probes(const mbs_decoding *decoding, mbs_finding *finding) {
    for (mbs_probe_kind kind = 0; (int)kind < MBS_PROBE_COUNT; kind++) {
        const mbs_probe *probe = &decoding->probes[kind];
        if (!isnan(probe->score.r)) {
            mbs_finding_append_detail(finding, "\nControl (%s): r = %.2f", probe_labels[kind], probe->score.r);
        }
        if (probe->outcome == MBS_DECODE_DONE) {
            mbs_finding_append_detail(finding, ", p = %.2g", probe->p);
        }
    }
    if (decoding->added_value.outcome == MBS_DECODE_UNTESTED) {
        mbs_finding_append_detail(finding, "\nBlanket states alone: r = %.2f; with internal states: r = %.2f",
                                  decoding->added_value.blanket_r, decoding->added_value.both_r);
    }
}

void mbs_write_decoding_finding(const mbs_decoding *decoding, const char *unit, mbs_finding *finding) {
    const mbs_heldout *heldout = &decoding->heldout;
    const mbs_verdict tested = heldout->detected ? MBS_VERDICT_DETECTED : MBS_VERDICT_NONE;
    mbs_finding_set_headline(finding, heldout->outcome == MBS_DECODE_DONE ? tested : MBS_VERDICT_UNTESTED, "%s",
                             mbs_heldout_summarise(heldout));
    if (heldout->signals != nullptr) {
        describe_heldout(heldout, unit, finding);
    }
    if (decoding->published.outcome != heldout->outcome || heldout->outcome == MBS_DECODE_DONE) {
        describe_published(&decoding->published, unit, finding);
    }
    g_strchomp(finding->detail);
    describe_probes(decoding, finding);
}

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    mbs_write_decoding_finding(&experiment->decoding, "particles", finding);
}

const mbs_stage_report mbs_decode_report = {"Decoding", "Decoding analysis", write_finding, add_details};
